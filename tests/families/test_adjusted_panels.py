"""Panels with `adjust`."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ermodel
from ermodel.errors import InputError
from ermodel.reading import read_votes
from ermodel.tables.people import People


def call(proposals=150, seed=0):
    """A tie to the applicant adds 0.5, and the better proposals have more reviewers with one."""
    rng = np.random.default_rng(seed)
    merit, leniency = rng.normal(size=proposals), rng.normal(0, 0.4, 12)
    proposal = np.repeat(np.arange(proposals), 4)
    assessor = np.concatenate([rng.choice(12, 4, replace=False) for _ in merit])
    tie = rng.random(len(proposal)) < 1 / (1 + np.exp(-2 * merit[proposal]))
    stage = rng.choice(["early", "late"], len(proposal))
    grade = 5 + merit[proposal] + leniency[assessor] + 0.5 * tie - 0.3 * (stage == "late")
    grade += rng.normal(0, 0.8, len(grade))
    own = {"proposal": proposal, "assessor": [f"r{j}" for j in assessor], "grade": grade.round(2)}
    return pd.DataFrame(own | {"tie": np.where(tie, "yes", "no"), "stage": stage})


@pytest.fixture(scope="module")
def ranking():
    return ermodel.fit_panel(call(), best="high", scale="0-12", adjust="tie,stage", quiet=True)


def test_coefficients_are_contrasts_within_proposals(ranking):
    votes = call()
    terms = {"tie": votes["tie"] == "yes", "stage[late]": votes["stage"] == "late"}
    dummies = [pd.get_dummies(votes[name]) for name in ("proposal", "assessor")]
    x = np.column_stack([*terms.values(), *dummies]).astype(float)
    within = np.linalg.lstsq(x, votes["grade"], rcond=None)[0][:2]
    found = ranking.coefficients
    assert list(found.index) == list(terms)
    error = (found["value_high"] - found["value_low"]) / 3.29
    assert (abs(found["value"] - within) < error / 3).all()


def test_merit_keeps_what_goes_with_a_column_between_proposals(ranking):
    votes, found = call(), ranking.coefficients["value"]
    fixed = found["tie"] * (votes["tie"] == "yes") + found.iloc[1] * (votes["stage"] == "late")
    means = pd.DataFrame({"rest": votes["grade"] - fixed, "ties": votes["tie"] == "yes"})
    means = means.groupby(votes["proposal"].astype(str)).mean()
    effect = ranking.table.set_index("proposal")["effect"][means.index]
    slopes = [np.polyfit(means["ties"], own, 1)[0] for own in (effect, means["rest"])]
    assert slopes[0] == pytest.approx(slopes[1], rel=0.05)


def test_low_as_best_gives_coefficients_in_the_direction_of_the_grades(ranking):
    votes = call().assign(grade=lambda own: 12 - own["grade"])
    turned = ermodel.fit_panel(votes, best="low", scale="0-12", adjust=["tie", "stage"], quiet=True)
    assert np.allclose(turned.coefficients["value"], -ranking.coefficients["value"], atol=0.02)
    assert np.allclose(turned.table["er"], ranking.table["er"], atol=0.1)


def test_a_saved_fit_keeps_its_columns(ranking, tmp_path):
    ranking.save(tmp_path / "fit.nc")
    loaded = ermodel.load(tmp_path / "fit.nc")
    assert loaded.data.sha256() == ranking.data.sha256()
    pd.testing.assert_frame_equal(loaded.coefficients, ranking.coefficients)


def test_the_hash_covers_adjusted_columns_alone():
    def hashed(votes, **options):
        return read_votes(votes, best="high", scale="0-12", **options).sha256()

    votes = call(20)
    changed = votes.assign(stage=votes["stage"].to_numpy()[::-1])
    assert hashed(votes) == hashed(changed) == hashed(votes.iloc[:, :3])
    assert hashed(votes, adjust="stage") == hashed(votes[::-1], adjust="stage")
    assert hashed(votes, adjust="stage") != hashed(changed, adjust="stage")


def test_a_column_that_names_assessors_cannot_be_anonymised():
    votes = call(20).assign(chair=lambda own: np.where(own["tie"] == "yes", "r1", "r2"))
    read = read_votes(votes, best="high", scale="0-12", adjust="chair")
    with pytest.raises(InputError, match="names an assessor"):
        People(read).anonymous(dict.fromkeys(read.assessors, "Assessor"))


@pytest.mark.slow
@pytest.mark.parametrize("sparse", [False, True])
def test_the_fast_forms_agree_with_the_textbook_model(sparse, textbook, monkeypatch):
    monkeypatch.setattr("ermodel.families.panel.spec.MOST_DENSE", 0 if sparse else 48)
    fast = ermodel.fit_panel(call(40), best="high", scale="0-12", adjust="tie", quiet=True)
    ours, theirs = (fit.table.set_index("proposal").sort_index() for fit in (fast, textbook))
    assert np.allclose(ours["er"], theirs["er"], atol=0.5)
    drawn = textbook.idata["posterior"]["coefficient"].to_numpy()
    assert np.allclose(
        fast.coefficients.loc["tie"], np.quantile(drawn, [0.5, 0.05, 0.95]), atol=0.04
    )


@pytest.fixture(scope="module")
def textbook():
    model = Path(__file__).parents[2] / "models" / "panel_adjusted.py"
    return ermodel.fit_panel(call(40), best="high", scale="0-12", model=model, quiet=True)


def test_the_next_round_s_sheet_asks_for_the_adjusted_columns(ranking):
    sheet = ranking.next_reviews(30, reviews=5).sheet
    assert list(sheet) == ["proposal", "assessor", "grade", "tie", "stage"]


@pytest.mark.slow
def test_an_ordinal_coefficient_is_not_passed_off_as_grades():
    votes = call(60).assign(grade=lambda table: table["grade"].round().clip(3, 7))
    quick = {"draws": 200, "tune": 200, "chains": 2, "min_ess": 0, "rhat_threshold": 2}
    fit = ermodel.fit_panel(votes, best="high", likelihood="ordinal", adjust="tie", **quick)
    width = re.search(r"not in grades\. There, a grade is about ([\d.]+) wide", fit.summary())
    _, low, high = fit.coefficients.loc["tie"] / float(width[1])
    assert low < 0.5 < high < 1.2
