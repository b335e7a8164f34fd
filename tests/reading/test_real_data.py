import numpy as np
import pytest

from ermodel.reading import read_league, read_survey, read_votes


@pytest.fixture
def data(shared):
    return shared / "data"


def test_the_snsf_workbook_holds_the_votes_of_the_long_file(data):
    long = read_votes(data / "snsf_mint_2020.csv", separate_panels=True)
    wide = read_votes(
        data / "snsf_mint_2020_wide.xlsx", assessor_columns="voter*", separate_panels=True
    )
    assert wide.describe() == "2,838 votes on 353 proposals by 9 assessors in 4 panels."

    def listed(votes):
        labels = votes.units.labels.iloc[votes.proposal]
        proposals = labels["proposal"].str.partition("_")[0]
        return sorted(zip(labels["panel"], proposals, votes.assessor, votes.grade, strict=True))

    assert listed(wide) == listed(long)


def test_the_pooled_snsf_votes_need_an_answer_about_assessors(data, refused):
    refused("--assessor-labels", read_votes, data / "snsf_mint_2020.csv")
    assert len(read_votes(data / "snsf_mint_2020.csv", assessor_labels="per-panel").assessors) == 36


@pytest.mark.parametrize(
    ("file", "counts", "top"),
    [("aibs_reviews.csv", (216, 72, 26), 6), ("nih_reviews.csv", (5802, 2076, 4555), 9)],
)
def test_review_scores(data, file, counts, top):
    votes = read_votes(data / file, proposal="ID", assessor="RevID", grade="Score", best="low")
    assert (len(votes.grade), len(votes.units), len(votes.assessors)) == counts
    assert votes.scale.high == top


def test_pupils_give_the_published_spread_within_schools(data):
    league = read_league(data / "exam_pupils.csv", unit="school", estimate="normexam", best="high")
    np.testing.assert_allclose(league.se * np.sqrt(league.size), 0.9207, atol=1e-4)


@pytest.mark.parametrize(
    ("file", "columns", "units"),
    [
        (
            "pisa2022_math.csv",
            {"unit": "jurisdiction", "estimate": "math_score", "se": "math_se"},
            37,
        ),
        ("contraception.csv", {"events": "use"}, 60),
        ("exam_intake.csv", {"estimate": "normexam"}, 65),
        ("surgical.csv", {"events": "r", "size": "n"}, 12),
        ("bristol_1991.csv", {"events": "Deaths", "size": "Operations"}, 12),
        ("bowel_cancer.csv", {"events": "n", "size": "d"}, 379),
        ("heart_transplants.csv", {"events": "deaths", "expected": "exposure"}, 94),
    ],
)
def test_hospitals_and_districts(data, file, columns, units):
    assert len(read_league(data / file, best="low", **columns).units) == units


def test_mock_panels(data):
    assert len(read_votes(data / "mock_panels.csv", best="high", separate_panels=True).units) == 45


def test_fishing_sites(data):
    assert len(read_survey(data / "fishing.csv", count="totabund", effort="sweptarea").units) == 147
