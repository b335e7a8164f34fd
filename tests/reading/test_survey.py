import json

import pandas as pd
import pytest

from ermodel.reading import read_survey


@pytest.fixture
def read(write):
    return lambda text, **options: read_survey(write(text), **options)


def test_totals_give_one_row_for_each_site(read):
    survey = read("Site,Total,Visits\nb,9,3\na,0,2\n")
    assert survey.units.labels.to_dict("list") == {"site": ["a", "b"]}
    assert (survey.site.tolist(), survey.count.tolist(), survey.effort.tolist()) == (
        [0, 1],
        [0, 9],
        [2, 3],
    )


def test_a_column_for_each_visit_gives_the_row_for_each_visit(read):
    wide = read(
        "site,year,y1,y2,y3,y_total\na,2024,4,0,NA,4\nb,2024,,2,7,9\nc,2024,,,,0\n", count="y*"
    )
    assert (wide.site.tolist(), wide.count.tolist()) == ([0, 0, 1, 1], [0, 4, 2, 7])
    assert wide.sha256() == read("site,count\nb,7\na,4\na,0\nb,2\n").sha256()
    assert wide.account.not_ranked == ("c",)
    assert "'year', 'y_total'" in wide.account.left_out[0]
    assert wide.account.left_out[1] == "No visit in 5 cells: 4 blank, 1 'NA'."


def test_a_total_of_unequal_visits_is_not_taken_for_one_count(read, refused):
    table = "site,Visit 1,Visit 2,Visit 3,Total\na,4,3,5,12\nb,7,,,7\nc,1,2,,3\n"
    refused(["'Total' is the sum of 'Visit 1'", "--count"], read, table)
    assert read(table, count="Visit*").site.tolist() == [0, 0, 0, 1, 2, 2]
    assert read(table, count="Total").count.tolist() == [12, 7, 3]
    assert read("site,y1,y2,total\na,4,3,7\nb,7,1,8\n").count.tolist() == [7, 8]


def test_visits_take_one_effort_for_the_row_or_one_each(read, refused):
    table = "site,y1,y2,h2,h1,area,made\na,1,2,20,10,5,2\nb,3,,,30,6,1\n"
    assert read(table, count="y*", effort="area").effort.tolist() == [5, 5, 6]
    assert read(table, count="y*", effort="h*").effort.tolist() == [10, 20, 30]
    refused("number of visits", read, table, count="y*", effort="made")
    refused("one for each visit", read, table, count="y*", effort="h*,area")


def test_a_constant_effort_may_happen_to_equal_the_number_of_visits(read):
    table = "site,y1,y2,hours\na,1,2,2\nb,3,5,2\n"
    assert read(table, count="y*", effort="hours").effort.tolist() == [2] * 4


def test_a_column_that_may_be_the_effort_is_pointed_out(read):
    assert "'Hours'" in read("site,count,Hours\na,1,2\nb,3,4\n").account.notes[0]


@pytest.mark.parametrize(
    ("row", "column"),
    [
        ("-1,1", "count"),
        ("2.5,1", "count"),
        ("3,0", "effort"),
        ("3,", "effort"),
        ("0,-1", "effort"),
    ],
)
def test_an_impossible_visit_is_named(read, row, column, refused):
    refused(f"row 3, column '{column}'", read, f"site,count,effort\na,1,1\nb,{row}\nc,1,1\n")


def test_a_site_with_no_effort_and_no_count_is_not_ranked(read):
    assert read("site,count,effort\na,1,1\nb,0,0\nc,5,2\n").account.not_ranked == ("b",)


def test_the_kept_options_read_the_same_survey_again(read):
    table = "plot,y1,y2\na,1,2\nb,3,4\nc,5,9\n"
    survey = read(table, site="plot", count="y*", drop="c")
    assert read(table, **json.loads(json.dumps(survey.account.options))).sha256() == survey.sha256()


def test_a_coordinate_is_not_a_visit():
    table = pd.DataFrame({"site": ["A", "B"], "y1": [1, 5], "y2": [3, 4], "y": [4410, 4400]})
    with pytest.raises(ValueError, match="'y' is not numbered like the others"):
        read_survey(table, count="y*")
