import io

import pandas as pd
import pytest

from ermodel.errors import InputError
from ermodel.reading import read_survey, read_votes

FIRST = "proposal,assessor,grade,amount\nP1,Ana,4,10\nP1,Bo,5,10\nP2,Ana,2,20\nP3,Bo,3,30\n"
SECOND = "Application,Reviewer,Score\nP2,Cy,3\nP3,Ana,1\nP3,Cy,COI\nP1,Cy,\n"


def frame(text):
    return pd.read_csv(io.StringIO(text))


@pytest.fixture
def whole(write):
    rows = "P1,Ana,4\nP1,Bo,5\nP2,Ana,2\nP3,Bo,3\nP2,Cy,3\nP3,Ana,1\n"
    return read_votes(write(f"proposal,assessor,grade\n{rows}"), best="high").sha256()


def test_rounds_give_the_votes_of_one_table(write, workbook, whole, read_twice):
    named, unnamed = {"Round 1": FIRST, "round_2": SECOND}, {"May": FIRST, "June": SECOND}
    for source, options in [
        ([write(FIRST, "a.csv"), write(SECOND, "b.csv")], {}),
        ((frame(SECOND), frame(FIRST)), {}),
        ([workbook({"Votes": FIRST}, "a.xlsx"), write(SECOND, "b.csv")], {}),
        (workbook(named, "named.xlsx"), {}),
        (workbook(unnamed, "unnamed.xlsx"), {"rounds": True}),
    ]:
        votes = read_twice(read_votes, source, best="high", **options)
        assert votes.sha256() == whole
        assert votes.units.costs("amount").tolist() == [10, 20, 30]
        assert votes.account.declined == (("P3", "Cy"),)
        assert "were read as rounds of one call" in " ".join(votes.account.notes)


def test_sheets_named_as_rounds_can_be_kept_as_panels(workbook, read_twice):
    book = workbook({"Round 1": FIRST, "Round 2": SECOND})
    votes = read_twice(read_votes, book, best="high", rounds=False, assessor_labels="shared")
    assert votes.panels == ("Round 1", "Round 2")


def test_a_wide_round_goes_with_a_long_one(write, whole, refused):
    files = [write("proposal,Ana,Bo\nP1,4,5\nP2,2,\nP3,,3\n", "a.csv"), write(SECOND, "b.csv")]
    assert read_votes(files, best="high", assessor_columns="*").sha256() == whole
    refused("'Cy', who would not", read_votes, files, best="high", assessor_columns="Ana,Bo")


def test_a_sheet_for_each_panel_goes_with_a_round_that_names_them(write, workbook, refused):
    book, options = workbook({"bio": FIRST, "art": FIRST.replace("4", "6")}), {"best": "high"}
    more = write("panel,proposal,assessor,grade\nart,P2,Cy,3\n", "b.csv")
    votes = read_votes([book, more], assessor_labels="per-panel", **options)
    assert (len(votes.units), len(votes.grade)) == (6, 9)
    lacking = workbook({"Reviews": SECOND}, "c.xlsx")
    refused(["c.xlsx", "which panel"], read_votes, [book, lacking], **options)


def test_a_mistake_names_its_own_file(write, refused):
    first, options = write(FIRST, "a.csv"), {"best": "high"}
    slip, again = write(SECOND.replace("3\n", "x\n"), "b.csv"), write(FIRST, "c.csv")
    refused("b.csv, row 2", read_votes, [first, slip], **options)
    refused(["row 2 of a.csv", "row 2 of c.csv"], read_votes, [first, again], **options)
    refused("is empty", read_votes, [], **options)


def test_a_condition_does_not_lose_a_round_unseen(refused):
    rounds = [frame(FIRST).assign(year=2024), frame(SECOND)]
    refused("no. 2", read_votes, rounds, best="high", where="year=2024")


def test_the_rounds_of_a_survey_are_one_table(write):
    first, second = "site,count,effort\nA,3,1\nB,9,2\nC,1,1\n", "B,5,1\nB,7,3\n"
    files = [write(first, "a.csv"), write(f"Site,Count,Effort\n{second}", "b.csv")]
    assert read_survey(files).sha256() == read_survey(write(first + second, "c.csv")).sha256()
    with pytest.raises(InputError, match="is a copy of"):
        read_survey([files[0], files[0]])
    with pytest.raises(InputError, match=r"Only one of a\.csv and d\.csv has 'effort'"):
        read_survey([files[0], write("site,count\nB,5\n", "d.csv")])


def test_a_second_round_of_totals_does_not_lose_their_effort(write):
    file = write("site,total,visits\nA,30,10\nB,9,2\nC,4,1\nB,15,3\n")
    with pytest.raises(InputError, match="could count the visits behind each row"):
        read_survey(file)
    assert read_survey(file, effort="visits").effort.sum() == 16
    assert read_survey(file, count="total", visit="visits").effort.sum() == 4
