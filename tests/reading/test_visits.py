"""Surveys with a row for each detection or species."""

import pytest

from ermodel.reading import read_survey


@pytest.fixture
def read(write, read_twice):
    def visits(text, **options):
        survey = read_twice(read_survey, write(text), **options)
        names = [survey.units.names[site] for site in survey.site]
        return list(zip(names, survey.count, survey.effort, strict=True))

    return visits


DETECTIONS = "site,effort,count\na,4,1\na,4,2\na,4,1\nb,2,3\n"


def test_a_repeated_effort_may_be_the_sites_or_each_rows(read, refused):
    refused(["rows 2, 3, 4", "effort_per (--effort-per)"], read, DETECTIONS)
    assert read(DETECTIONS, effort_per="site") == [("a", 4, 4), ("b", 3, 2)]
    assert read(DETECTIONS, effort_per="row")[:3] == [("a", 1, 4), ("a", 1, 4), ("a", 2, 4)]


def test_a_sites_effort_is_given_once_or_alike(read, refused):
    assert read(DETECTIONS + "b,,5\n", effort_per="site")[1] == ("b", 8, 2)
    refused(["row 5, column 'effort'", "differs"], read, DETECTIONS + "b,3,5\n", effort_per="site")


def test_dated_rows_are_visits_unless_a_date_repeats(read, refused):
    table = "site,date,effort,count\na,May,4,1\na,June,4,2\nb,May,2,3\n"
    assert len(read(table)) == 3
    refused("--effort-per", read, table + "a,May,4,5\n")
    assert read(table + "a,May,4,5\n", effort_per="visit")[:2] == [("a", 2, 4), ("a", 6, 4)]


SPECIES = (
    "site,year,species,count\n"
    "a,1,crow,3\na,1,lark,4\na,2,crow,3\na,2,lark,5\n"
    "b,1,crow,2\nb,2,crow,1\nb,2,lark,9\nb,3,crow,\nc,1,crow,6\n"
)


def test_visits_that_a_condition_makes_vanish_may_be_zeros(read, refused):
    lark = {"where": "species=lark"}
    refused(["'b', 'c'", "absent (--absent)"], read, SPECIES, **lark)
    assert read(SPECIES, absent="skip", **lark) == [("a", 4, 1), ("a", 5, 1), ("b", 9, 1)]
    assert read(SPECIES, absent="zero", **lark)[2:] == [("b", 0, 1), ("b", 9, 1), ("c", 0, 1)]


def test_other_conditions_still_choose_visits(read):
    where = {"species": "lark", "year": 1}
    assert read(SPECIES, where=where, absent="zero") == [("a", 4, 1), ("b", 0, 1), ("c", 0, 1)]
    assert len(read(SPECIES, where="year=2")) == 4
    both = read(SPECIES, where={"species": ["lark", "crow"]}, absent="zero", drop="c")
    assert [count for _, count, _ in both] == [7, 8, 2, 10]


def test_visits_under_an_unknown_name_must_be_named(read, refused):
    table, lark = SPECIES.replace("year", "Jahr").replace("c,1,crow,6\n", ""), "species=lark"
    refused("--absent", read, table, where=lark)
    refused(["'Jahr'", "visit (--visit)"], read, table, where=lark, absent="zero")
    assert ("b", 0, 1) in read(table, where=lark, absent="zero", visit="Jahr")


def test_a_code_for_a_count_or_an_effort_is_no_visit(read):
    table = "site,count,effort\na,1,1\na,-9,2\nb,3,lost\nb,4,2\n"
    assert read(table, missing=[-9, "lost"]) == [("a", 1, 1), ("b", 4, 2)]


def test_a_species_is_no_choice_of_visits_even_where_each_visit_found_one(read, refused):
    table = "site,year,species,count\na,1,lark,4\na,2,crow,3\nb,1,lark,2\n"
    refused("--absent", read, table, where="species=lark")
