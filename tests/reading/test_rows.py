"""Labels, totals, and choosing rows."""

import numpy as np
import pytest

from ermodel.reading import read_league, read_survey, read_votes

HOSPITALS = "hospital,deaths,cases\nA,10,100\nB,20,250\nC,5,90\n"


@pytest.fixture
def league(write):
    return lambda text, **options: read_league(
        write(text), events="deaths", size="cases", best="low", **options
    )


def test_labels_are_kept_as_typed_with_a_note_on_lookalikes(write):
    survey = read_survey(write("site,count\n007,1\n7,2\n1e3,3\nNA,4\n=1+1,5\n<b>,6\n"))
    assert set(survey.units.names) == {"007", "7", "1e3", "NA", "=1+1", "<b>"}
    assert survey.account.notes == (
        "In column 'site', these labels were kept apart: '007' and '7'.",
    )


@pytest.mark.parametrize("variant", ["müller ", "Mül ler"])
def test_labels_that_differ_in_case_or_spacing_are_refused(write, long_votes, variant, refused):
    table = write(long_votes.replace("P2,Müller", f"P2,{variant}"))
    refused(["row 5", "row 2", "'Müller'"], read_votes, table, best="high")


def test_a_typeset_apostrophe_does_not_make_a_second_site(write, refused):
    refused("St Mary’s", read_survey, write("site,count\nSt Mary's,1\nSt Mary’s,2\nb,5"))


def test_data_without_a_label_is_refused(league, refused):
    refused(["row 5, column 'hospital'", "merged"], league, HOSPITALS + ",3,30\n")


def test_a_remark_beside_the_table_is_left_out(league):
    table = "hospital,deaths,cases,note\nA,1,10,\nB,2,10,\n,,,checked in May\n"
    assert "row 4" in league(table).account.left_out[0]


@pytest.mark.parametrize("label", ["Total", "TOTAL:", "Grand total", "Subtotal"])
def test_a_row_labelled_total_is_left_out_with_a_note(league, label):
    table = league(f"{HOSPITALS}{label},35,440\n")
    assert table.units.names == ["A", "B", "C"]
    assert f"row 5: '{label}'" in table.account.left_out[0]


def test_a_totals_row_under_long_votes_is_left_out(write, long_votes):
    for row in ("Total,,31\n", ",Total,31\n"):
        assert len(read_votes(write(long_votes + row), best="high").grade) == 8


@pytest.mark.parametrize(
    "row", ["England,35,440", "Average,12,147", "ALL,1,9", "Total North,30,350"]
)
def test_a_row_that_may_be_a_summary_is_for_the_user_to_settle(league, row, refused):
    table, label = HOSPITALS + row, row.split(",")[0]
    refused(["row 5", f"'{label}'", "drop (--drop)", "keep (--keep)"], league, table)
    assert len(league(table, drop=label).units) == 3
    assert len(league(table, keep=label).units) == 4


def test_a_unit_that_is_the_sum_of_only_some_others_is_ranked(league):
    table = league(HOSPITALS + "D,30,350\n")
    assert (len(table.units), table.account.left_out) == (4, ())


def test_a_small_count_that_equals_the_rest_is_ranked_with_a_note(write):
    survey = read_survey(write("site,count\na,0\nb,1\nc,2\nd,3\n"))
    assert len(survey.units) == 4
    assert "'d' equals the sum" in survey.account.notes[0]


def test_a_total_under_visits_or_individuals_is_noticed(write, refused):
    visits = write("site,y1,y2,y3\na,1,2,3\nb,4,5,7\nc,9,9,1\nCounty,14,16,11\n")
    refused("'County' is the sum", read_survey, visits, count="y*")
    people = write("unit,estimate\na,11\na,12\nb,11\nb,10\nEngland,44")
    refused("'England' is the sum", read_league, people, best="low")


def test_a_total_of_rounded_efforts_is_noticed(write, refused):
    table = write("site,count,effort\na,10,1.33\nb,20,2.33\nc,7,1.33\nRegion,37,5.0\n")
    refused("'Region' is the sum", read_survey, table)


YEARS = "hospital,year,kind,deaths,cases\n" + "".join(
    f"{unit},{year},{kind},{deaths},50\n"
    for deaths, (unit, year, kind) in enumerate(
        (u, y, k) for u in "AB" for y in (2023, 2024) for k in ("hip", "knee")
    )
)


def test_a_unit_twice_in_a_table_of_totals_is_refused_with_what_differs(league, refused):
    refused(["rows 2, 3, 4, 5", "'year', 'kind'", "where (--where)", "year=2023"], league, YEARS)


@pytest.mark.parametrize("where", [["year=2024", "Kind = HIP"], {"year": 2024.0, "kind": ["hip"]}])
def test_where_keeps_the_rows_that_meet_every_condition(league, where):
    table = league(YEARS, where=where)
    assert table.observed.tolist() == [2, 6]
    assert table.account.left_out[0] == "Left out 4 rows where 'year' is not '2024'."


def test_a_choice_that_matches_nothing_is_refused(league, refused):
    refused(["'2025'", "'2023', '2024'"], league, YEARS, where="year=2025")
    refused(["no column 'yr'", "--where"], league, YEARS, where="yr=2024")
    refused(["no 'Z'", "--drop"], league, HOSPITALS, drop="Z")
    refused("leave no rows", league, HOSPITALS, drop=list("ABC"))


def test_dropped_rows_are_not_validated(league):
    assert len(league(HOSPITALS + "D,<5,20\n", drop="D").units) == 3


def test_drop_takes_a_proposal_in_a_panel_or_an_assessor(workbook, long_votes, refused):
    book = workbook({"a": long_votes, "b": long_votes})
    options = {"best": "high", "assessor_labels": "shared"}
    refused(["'a/P1', 'b/P1'"], read_votes, book, drop="P1", **options)
    votes = read_votes(book, drop=["b/P1", "Li"], **options)
    assert votes.units.names == ["a/P1", "a/P2", "a/P10", "b/P2", "b/P10"]
    assert votes.assessors == ("Müller", "Zoë")


def regions(seed, count, first=False):
    """Hospitals in regions, each of which has a row of sums."""
    rng, rows = np.random.default_rng(seed), []
    for region in range(count):
        cases = rng.integers(50, 400, rng.integers(3, 9))
        deaths = rng.binomial(cases, 0.1)
        own = [f"H{region}-{i},{deaths[i]},{cases[i]}\n" for i in range(len(cases))]
        own.insert(0 if first else len(own), f"R{region},{deaths.sum()},{cases.sum()}\n")
        rows += own
    return "hospital,deaths,cases\n" + "".join(rows)


@pytest.mark.parametrize("first", [False, True])
@pytest.mark.parametrize("count", [2, 8])
def test_subtotals_under_ordinary_names_are_for_the_user_to_settle(league, count, first, refused):
    table, names = regions(count, count, first), [f"R{region}" for region in range(count)]
    refused([*(f"'{name}'" for name in names), "--drop", "--keep"], league, table)
    assert len(league(table, keep=names).units) == len(league(table, drop=names).units) + count


def test_large_tables_without_subtotals_are_not_questioned(league):
    for seed in range(20):
        rows = [row for row in regions(seed, 200).splitlines() if not row.startswith("R")]
        assert len(league("\n".join(rows)).units) == len(rows) - 1
