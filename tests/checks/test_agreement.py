import numpy as np
import pandas as pd
import pytest

from ermodel.checks.agreement import against_colleagues, intraclass_correlation, of_average
from ermodel.families.panel.pairs import Pairs
from ermodel.reading import read_votes
from ermodel.studies.call import simulate_call

# Six targets and four judges: Shrout and Fleiss (1979), table 2.
RATINGS = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]


def long(grades):
    rows = [(f"p{i}", f"v{j}", g) for i, own in enumerate(grades) for j, g in enumerate(own)]
    return pd.DataFrame(rows, columns=["proposal", "assessor", "grade"])


def design(table, **options):
    return Pairs(read_votes(table, **{"best": "high", "scale": "1-10", **options}))


@pytest.mark.parametrize(
    ("labels", "single", "of_four"), [("shared", 0.29, 0.62), ("per-proposal", 0.17, 0.44)]
)
def test_the_icc_is_shrout_and_fleiss_s(labels, single, of_four):
    icc = intraclass_correlation(design(long(RATINGS), assessor_labels=labels))
    assert (round(icc, 2), round(of_average(icc, 4), 2)) == (single, of_four)


def test_the_icc_of_a_sparse_call_leaves_out_the_gaps_between_panels():
    call = simulate_call(4000, 200, 3, panels=4, panel_sd=3, whole_grades=False)
    icc = intraclass_correlation(design(call.table.eval("grade = grade + 20"), scale="1-50"))
    assert icc == pytest.approx(0.9**2 / (0.9**2 + 0.4**2 + 0.7**2), abs=0.03)


def test_repeated_votes_count_once():
    twice = design(pd.concat([long(RATINGS)] * 2), repeated_votes=True)
    assert intraclass_correlation(twice) == pytest.approx(0.29, abs=0.005)


@pytest.mark.parametrize("grades", [[[3.3, 3.3]] * 7, [[1], [2], [5]]])
def test_there_is_no_icc_without_variation_or_second_readers(grades):
    assert np.isnan(intraclass_correlation(design(long(grades))))


def test_exact_agreement_and_opposite_orders_are_the_ends_of_the_icc():
    assert intraclass_correlation(design(long([[1, 1], [2, 2], [5, 5]]))) == pytest.approx(1)
    assert intraclass_correlation(design(long([[1, 5], [3, 3], [5, 1]]))) == 0


def test_gaps_are_to_the_other_readers_mean():
    grades = np.array(RATINGS, dtype=float)
    gaps = np.array([grades[:, j] - np.delete(grades, j, 1).mean(1) for j in range(4)])
    found = against_colleagues(design(long([*RATINGS, [1]])))  # the last has nobody to differ from
    assert found["gap"] == pytest.approx(gaps.mean(1))
    assert found["straying"] == pytest.approx(gaps.std(1, ddof=1))


def test_the_aibs_reviews_agree_as_a_plain_analysis_of_variance_finds(shared):
    table = pd.read_csv(shared / "data" / "aibs_reviews.csv")
    scores = table.groupby("ID")["Score"]
    between, within = 3 * scores.mean().var(), scores.var().mean()
    columns = {"proposal": "ID", "assessor": "RevID", "grade": "Score"}
    icc = intraclass_correlation(design(table, best="low", scale="1-5", **columns))
    assert icc == pytest.approx((between - within) / (between + 2 * within), abs=0.02)
