"""Votes as forms, rubrics and conference systems export them."""

import numpy as np
import pandas as pd
import pytest

from ermodel.reading import read_votes
from ermodel.tables import Scale


@pytest.fixture
def read(write, read_twice):
    return lambda text, **options: read_twice(read_votes, write(text), **{"best": "high"} | options)


@pytest.mark.parametrize("other", ["Score", "Points", "Total score"])
def test_a_column_called_grade_may_be_a_school_year(read, other, refused):
    table = f"Project,Grade,Judge,{other}\na,3,x,80\nb,5,x,70\n"
    refused([f"'Grade', '{other}'", "grade (--grade)"], read, table)
    assert read(table, grade=other).grade.tolist() == [80, 70]


RUBRIC = "project,judge,Idea,Build\na,x,5,30\na,y,4,25\nb,x,1,40\nb,y,2,45\n"


@pytest.mark.parametrize("scale", ["Idea=0-5,Build=0-50", {"build": (0, 50), "idea": "0-5"}])
def test_criteria_count_as_shares_of_their_own_scales(read, scale):
    votes = read(RUBRIC, criteria="Idea=0.6,Build=0.4", scale=scale)
    np.testing.assert_allclose(votes.grade, [0.84, 0.68, 0.44, 0.6])
    assert votes.scale == Scale(0, 1, "high")


def test_criteria_that_plainly_differ_need_a_scale_each(read, refused):
    words, both = ["'Build' reaches 45", "'Idea' reaches 5", "--scale"], "Idea=1,Build=1"
    refused(words, read, RUBRIC, criteria=both)
    refused(words, read, RUBRIC, criteria=both, scale="0-50")
    refused("one for each", read, RUBRIC, criteria=both, scale="Idea=0-5")
    refused(
        "'45' is off the scale 0 to 40", read, RUBRIC, criteria=both, scale="Idea=0-5,Build=0-40"
    )
    assert read(RUBRIC, criteria=both, scale="Idea=0-50,Build=0-50").grade[0] == 17.5
    stated = "project,judge,A (out of 20),B (out of 25)\na,x,15,16\nb,x,18,17\n"
    refused("different scales", read, stated, criteria="A (out of 20)=1,B (out of 25)=1")


def test_minus_zero_and_plus_zero_are_two_grades(graded, read_twice, refused):
    table = graded(["+1", "+0", "+0", "-0", "-0", "-1"])
    assert read_twice(read_votes, table, scale="-1,-0,+0,+1").grade.tolist() == [4, 3, 3, 2, 2, 1]
    refused(["-0 and +0", "--scale"], read_votes, table, best="high")


def test_a_number_may_have_its_meaning_after_it(graded, refused):
    grades = ["8: good", "10: top 5%, superb", "6 - fair", "3 (weak)", "1 = poor", "0: not read"]
    votes = read_votes(graded(grades), best="high", scale="1-10", no_vote=0)
    assert votes.grade.tolist() == [8, 10, 6, 3, 1]
    for unclear in ("4 (or 5)", "4 - 5", "4:30", "4 or five"):
        refused(f"'{unclear}' is not a grade", read_votes, graded([1, 2, 3, unclear]), best="high")


def test_a_calculated_grade_does_not_change_the_scale(graded):
    votes = read_votes(graded([1, 2, 3, 4, 5, 6.000000000000001]), best="high")
    assert (votes.scale.high, votes.grade.max()) == (6, 6)


def resubmitted(first, second):
    return f"when,judge,project,score\n{second},x,a,5\n{first},x,a,55\n{first},x,b,4\n,y,b,3\n"


@pytest.mark.parametrize(
    "times",
    [
        ("2024-05-01 09:59", "2024-05-01 10:02"),
        ("5/31/2024 9:00:00", "6/1/2024 8:00:00"),
        ("31.05.2024 09:00", "01.06.2024 08:00"),
        ("5/1/2024 9:00", "5/1/2024 10:00"),
        ("2024/05/01 11:00:00 AM GMT+2", "2024/05/01 1:00:00 PM GMT+2"),
        ("9", "10"),
    ],
)
def test_the_last_submission_goes_by_its_time_and_not_its_row(read, times):
    votes = read(resubmitted(*times), last_vote_by="when")
    assert votes.grade.tolist() == [5, 4, 3]
    assert votes.account.left_out == ("Replaced by a later vote: 1 cell.",)


def test_a_last_submission_is_never_guessed(read, refused):
    refused(["rows 2, 3", "--last-vote-by"], read, resubmitted(1, 2), scale="0-99")
    refused("rows 2, 3", read, resubmitted(1, 1), scale="0-99", last_vote_by="when")
    for times in (("1/2/2024", "2/1/2024"), ("soon", "later"), ("", "2024-05-01")):
        refused("which vote is the last", read, resubmitted(*times), last_vote_by="when")


FORM = "Timestamp,Judge,Overall [T1],Overall [T2],Overall [T10]\n1,Ann,5,4,2\n2,Bo,4,,3\n"
LONG = "proposal,assessor,grade\nT1,Ann,5\nT2,Ann,4\nT10,Ann,2\nT1,Bo,4\nT10,Bo,3\n"


@pytest.mark.parametrize("table", [FORM, FORM.replace("Overall [", "").replace("]", "")])
def test_judges_as_rows_give_the_long_table(read, table, refused):
    refused("--proposal-columns", read, table)
    assert read(table, proposal_columns="*").sha256() == read(LONG).sha256()
    assert read(table, proposal_columns="*", drop="T2").units.names == ["T1", "T10"]


def test_judges_as_rows_may_submit_again_and_a_refusal_names_the_cell(read, refused):
    options = {"proposal_columns": "Overall*", "last_vote_by": "Timestamp"}
    assert read(FORM + "3,Bo,1,,\n", **options).grade.tolist() == [5, 1, 4, 2, 3]
    refused("row 4, column 'Overall [T2]': '4?'", read, FORM + "3,Cy,1,4?,2\n", **options)
    refused("not both", read, FORM, proposal_columns="*", assessor_columns="*")


def test_a_proposal_is_not_left_out_for_a_word_in_its_title(read, refused):
    table = "judge,Moss,Ferns,The cost of care\nAnn,5,4,2\nBo,4,1,3\n"
    refused("could be a title", read, table, proposal_columns="*")
    assert len(read(table, proposal_columns="*,The cost of care").units) == 3


def test_the_account_knows_every_assessor_and_has_sentences_that_name_none(read, long_votes):
    account = read(long_votes + "P1,Kim,COI\n", drop="Li").account
    assert set(account.people) == {"Müller", "Zoë", "Li", "Kim"}
    assert account.nameless == ("Left out: 3 rows and 0 columns.", "No vote in 1 cell.")
    wide = pd.DataFrame({"proposal": ["a", "b"], "Ann": [1, 2], "Bo": [3, 4], "Cy": None})
    votes = read_votes(wide, best="high", assessor_columns="*", drop="Bo")
    assert (votes.assessors, votes.account.people) == (("Ann",), ("Ann", "Bo", "Cy"))
