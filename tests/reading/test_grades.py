import pandas as pd
import pytest

from ermodel.reading import read_votes
from ermodel.tables import Scale

SNSF = ("D", "C", "BC", "B", "AB", "A")


def test_snsf_letters_need_no_scale_or_direction_in_any_case(graded):
    votes = read_votes(graded(["A", "ab", " B", "Bc", "C", "d"]))
    assert votes.grade.tolist() == [6, 5, 4, 3, 2, 1]
    assert votes.scale == Scale(1, 6, "high", SNSF)


@pytest.mark.parametrize("letters", ["ABCDEA", "ABCDAB"])
def test_other_letters_need_a_scale(graded, letters, refused):
    refused(["scale (--scale)", "worst to best"], read_votes, graded(letters))


@pytest.mark.parametrize("scale", ["E,D,C,B,A", "e, d, c, b, a", list("EDCBA")])
def test_declared_letters_count_from_the_worst(graded, scale):
    assert read_votes(graded("ABCDEA"), scale=scale).grade.tolist() == [5, 4, 3, 2, 1, 5]


def test_a_scale_that_starts_with_a_is_pointed_out(graded):
    assert "WORST" in read_votes(graded("ABCABC"), scale="A,B,C").account.notes[0]


def test_letters_cannot_also_be_reversed(graded, refused):
    refused("--best", read_votes, graded("ABCABC"), scale="C,B,A", best="low")


def test_a_declared_word_is_a_grade_though_it_could_mean_no_vote(graded):
    votes = read_votes(graded(["none", "some", "much"] * 2), scale="none,some,much")
    assert votes.grade.tolist() == [1, 2, 3] * 2


def test_numeric_grades_need_a_direction(graded, refused):
    refused(["which end is best", "best (--best)"], read_votes, graded([1, 2, 3, 4]))


@pytest.mark.parametrize(
    ("grades", "low", "high"),
    [([2, 3, 4, 5], 1, 6), ([2, 7, 8, 5], 1, 9), ([20, 35, 80, 0], 0, 80), ([50] * 6, 50, 50)],
)
def test_an_undeclared_scale_is_a_usual_one_or_the_observed_range(graded, grades, low, high):
    assert read_votes(graded(grades), best="low").scale == Scale(low, high, "low")


@pytest.mark.parametrize("scale", ["-3-3", "-3 to 3", "-3..3", "−3–3", (-3, 3), range(-3, 4)])
def test_a_range_is_declared_in_any_natural_form(graded, scale):
    assert read_votes(graded([1, 2, 0, -1]), best="high", scale=scale).scale == Scale(-3, 3, "high")


@pytest.mark.parametrize("slip", [0, 7, 55, 99])
def test_one_grade_outside_the_usual_scale_is_questioned(graded, slip, refused):
    table = graded([1, 2, 3, 4, slip, 6])
    words = [f"row 4, column 'grade': '{slip}'", "scale (--scale)", "no_vote (--no-vote)"]
    refused(words, read_votes, table, best="high")
    assert len(read_votes(table, best="high", no_vote=slip).grade) == 5
    assert len(read_votes(table, best="high", scale="0-99").grade) == 6


def test_up_to_two_percent_outside_a_usual_scale_is_questioned(graded, refused):
    refused("'11' stands apart", read_votes, graded([8, 10] * 49 + [11] * 2), best="high")
    assert read_votes(graded([8, 10] * 48 + [11] * 3), best="high").scale.high == 11


@pytest.mark.parametrize(
    ("grades", "options"),
    [
        (["A", "AB", "B", "AB+"], {}),
        ([1, 2, 3, "4?"], {"best": "high"}),
        ([1, 2, 3, "inf"], {"best": "high"}),
        ([1, 2, 3, 6], {"best": "high", "scale": "1-5"}),
        (["A", "B", "C", "F"], {"scale": "C,B,A"}),
    ],
)
def test_an_unreadable_or_off_scale_grade_is_named(graded, grades, options, refused):
    refused(f"row 3, column 'grade': '{grades[3]}'", read_votes, graded(grades), **options)


def test_absences_are_no_votes_and_are_counted(graded):
    votes = read_votes(
        graded([5, "", "NA", 4, "-", "COI", 3, "Abstain", "0.0"]), best="high", no_vote="0"
    )
    assert votes.grade.tolist() == [5, 4, 3]
    assert votes.account.left_out == (
        "No vote in 6 cells: 1 blank, 1 '-', 1 '0.0', 1 'Abstain', 1 'COI', 1 'NA'.",
    )


@pytest.fixture
def reviews():
    rows = [
        ["P1", "x", 1, 2, 3],
        ["P1", "y", 2, 3, None],
        ["P2", "x", 3, 1, 1],
        ["P2", "y", "", "", "COI"],
    ]
    return pd.DataFrame(rows, columns=["proposal", "assessor", "A", "B", "C"])


@pytest.mark.parametrize("criteria", ["A=0.75,B=0.25", {"b": 1, "a": 3}, ["A=75%", "B=25%"]])
def test_criteria_give_a_weighted_mean(reviews, criteria):
    votes = read_votes(reviews, criteria=criteria, best="high")
    assert votes.grade.tolist() == [1.25, 2.25, 2.5]
    assert votes.weighted


def test_equal_weighted_means_tie_exactly():
    rows = [["P1", "x", 4, 1, 3], ["P2", "x", 2, 2, 3]]
    table = pd.DataFrame(rows, columns=["proposal", "assessor", "A", "B", "C"])
    assert read_votes(table, criteria="A=0.1,B=0.2,C=0.7", best="low").grade.tolist() == [2.7, 2.7]


def test_a_review_with_only_some_criteria_is_refused(reviews, refused):
    refused(
        ["row 1, column 'C'", "--criteria"], read_votes, reviews, criteria="A=1,C=1", best="low"
    )
