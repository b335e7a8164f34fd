import numpy as np
import pandas as pd
import pytest

from ermodel.reading import read_league


@pytest.fixture
def read(write, read_twice):
    return lambda text, **options: read_twice(read_league, write(text), **{"best": "low"} | options)


def test_estimates_come_with_their_errors_and_perhaps_sizes(read):
    table = "unit,y,err,n\nb,2,0.5,10\na,-1,0.25,40\nc,,,\n"
    league = read(table, estimate="y", se="err")
    assert (league.likelihood, league.best, league.size) == ("normal", "low", None)
    assert (league.observed.tolist(), league.se.tolist()) == ([-1, 2], [0.25, 0.5])
    assert league.account.not_ranked == ("c",)
    assert read(table, estimate="y", se="err", size="n").size.tolist() == [40, 10]


def test_individuals_and_their_means_give_the_same_pooled_errors(read):
    people = read("unit,y\na,1\na,3\nb,2\nb,4\nb,9\nc,7\nc,NA\n", estimate="y")
    means = read(
        f"unit,y,sd,n\na,2,{2**0.5},2\nb,5,{13**0.5},3\nc,7,,1\n", estimate="y", sd="sd", size="n"
    )
    assert people.observed.tolist() == [2, 5, 7]
    assert people.size.tolist() == [2, 3, 1]
    np.testing.assert_allclose(people.se, np.sqrt((2 + 26) / 3 / people.size))
    assert people.sha256() == means.sha256()


def test_the_order_of_individuals_changes_no_digit():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"unit": rng.integers(0, 5, 500), "estimate": rng.normal(size=500)})
    one, other = (
        read_league(t, best="high") for t in (table, table.sample(frac=1, random_state=1))
    )
    assert (one.observed.tolist(), one.se.tolist()) == (other.observed.tolist(), other.se.tolist())


def test_events_out_of_a_size_may_be_none_or_all(read):
    league = read("unit,events,size\na,0,47\nb,47,47\nc,0,0\n")
    assert (league.likelihood, league.se, league.expected) == ("binomial", None, None)
    assert (league.observed.tolist(), league.size.tolist()) == ([0, 47], [47, 47])
    assert league.account.not_ranked == ("c",)


@pytest.mark.parametrize(("yes", "no"), [(1, 0), ("Yes", "no"), (True, False)])
def test_patient_rows_give_the_table_of_totals(read, yes, no):
    patients = pd.DataFrame({"unit": list("aaabb"), "died": [yes, no, yes, no, no]})
    totals = read("unit,events,size\na,2,3\nb,0,2\n")
    assert read_league(patients, events="died", best="low").sha256() == totals.sha256()


def test_patients_risks_add_up_to_the_expected_number(read):
    table = "unit,died,risk,pct\na,1,0.5,50\na,0,0.25,25\nb,0,0.5,50\nb,0,0,0\n"
    league = read(table, events="died", expected="risk")
    assert (league.likelihood, league.observed.tolist()) == ("poisson", [1, 0])
    assert league.expected.tolist() == league.size.tolist() == [0.75, 0.5]
    assert read(table, events="died", expected_percent="pct").sha256() == league.sha256()


RISKS = "unit,deaths,cases,risk,exposure\na,30,1000,2.5,5000\nb,45,2000,2,9000\nc,9,400,3,700\n"


def test_an_expected_percentage_is_taken_of_the_size(read):
    league = read(RISKS, events="deaths", size="cases", expected_percent="risk")
    assert (league.expected.tolist(), league.size.tolist()) == ([25, 40, 12], [1000, 2000, 400])
    assert not league.is_exposure


def test_a_percentage_passed_as_a_count_is_refused_with_both_totals(read, refused):
    words = ["84", "7.5", "expected_percent (--expected-percent)", "exposure (--exposure)"]
    refused(words, read, RISKS, events="deaths", expected="risk")


def test_a_percentage_is_known_by_its_sign_when_the_totals_happen_to_agree(read, refused):
    table = "unit,deaths,risk\na,3,2.5%\nb,2,3%\n"
    refused("--expected-percent", read, table, events="deaths", expected="risk")


def test_few_events_may_be_far_from_expected_by_chance(read):
    assert read("unit,events,expected\na,0,1\nb,1,1.5\n").observed.tolist() == [0, 1]


@pytest.mark.parametrize("options", [{"exposure": "cases"}, {"expected": "exposure"}])
def test_an_exposure_may_be_on_any_scale(read, options):
    league = read(RISKS, events="deaths", **options)
    assert (league.likelihood, league.is_exposure) == ("poisson", True)
    assert league.size.tolist() == league.expected.tolist()


@pytest.mark.parametrize(
    ("header", "row", "column"),
    [
        ("events,size", "11,10", "events"),
        ("events,size", "-1,10", "events"),
        ("events,size", "1.5,10", "events"),
        ("events,size", "1,10.5", "size"),
        ("events,size", "1,", "size"),
        ("events,size", "1,0", "size"),
        ("events,expected", "1,0", "expected"),
        ("events,expected", "0,-1", "expected"),
        ("estimate,se", "1,0", "se"),
        ("estimate,se", "1,-2", "se"),
        ("estimate,se", "1,NA", "se"),
    ],
)
def test_an_impossible_row_is_named(read, header, row, column, refused):
    refused(f"row 3, column '{column}'", read, f"unit,{header}\na,2,3\nb,{row}\nc,4,5\n")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"estimate": "risk"}, "se (--se)"),
        ({"estimate": "risk", "size": "cases"}, "se (--se)"),
        ({"estimate": "risk", "sd": "deaths"}, "size (--size)"),
        ({"events": "deaths"}, "size (--size)"),
        ({"events": "deaths", "expected_percent": "risk"}, "size (--size)"),
        ({"events": "deaths", "size": "cases", "best": None}, "which end is best"),
        ({"events": "deaths", "se": "risk"}, "does not go with"),
        ({"events": "deaths", "expected": "risk", "exposure": "cases"}, "not both"),
        ({"events": "deaths", "estimate": "risk"}, "either estimate"),
        ({}, "either estimate"),
    ],
)
def test_columns_that_do_not_make_a_league_are_refused(read, options, words, refused):
    refused(words, read, RISKS, **options)


def test_means_with_one_unit_twice_do_not_pass_for_individuals(read, refused):
    refused(["rows 2, 5", "--se"], read, "unit,estimate\na,1\nb,2\nc,3\na,1.1\n")


def test_individuals_who_never_differ_give_no_error_to_pool(read, refused):
    refused("no variation", read, "unit,estimate\n" + "a,0.1\nb,0.7\n" * 3)


def test_codes_for_withheld_values_leave_their_units_unranked(read, refused):
    table = "unit,events,size\na,12,80\nb,Too few,\nc,30,150\nd,SUPP,SUPP\ne,9,supp\nf,-1,20\n"
    refused(["'Too few'", "missing (--missing)"], read, table)
    league = read(table, missing=["Too few", "SUPP", -1])
    assert (league.units.names, league.account.not_ranked) == (["a", "c"], tuple("bdef"))
    assert "1 'Too few'" in " ".join(league.account.left_out)


LIMITS = {"estimate": "y", "lower": "lo", "upper": "hi"}


@pytest.mark.parametrize(("level", "z"), [(None, 1.959964), (0.9, 1.644854), ("99%", 2.575829)])
def test_an_interval_gives_the_standard_error(read, level, z):
    league = read("unit,y,lo,hi\na,14,11,17\nb,5,4,6\nc,,,\n", confidence=level, **LIMITS)
    np.testing.assert_allclose(league.se, [3 / z, 1 / z], rtol=1e-6)


def test_limits_that_are_no_normal_interval_are_refused(read, refused):
    refused("row 3", read, "unit,y,lo,hi\na,14,11,17\nb,5,6,4\n", **LIMITS)
    ratios = "unit,y,lo,hi\na,2,0.8,5\nb,1,0.5,2\n"
    refused(["lopsided", "logarithms"], read, ratios, **LIMITS)
    refused("needs both", read, ratios, estimate="y", lower="lo")
    refused("--confidence", read, ratios, confidence=1, **LIMITS)


STRATA = "unit,age,events,expected,n\na,young,1,4.2,40\na,old,19,20.1,60\nb,young,7,4.2,50\n"
STRATA += "b,old,25,30.1,70\n"


def test_a_units_rows_are_added_up_on_request(read, refused):
    refused(["rows 2, 3", "add_rows (--add-rows)"], read, STRATA)
    league = read(STRATA, add_rows=True, size="n")
    assert (league.observed.tolist(), league.size.tolist()) == ([20, 32], [100, 120])
    np.testing.assert_allclose(league.expected, [24.3, 34.3])
    assert read(STRATA, add_rows=True, events="events", size="n").size.tolist() == [100, 120]
    refused("do not add up", read, STRATA, estimate="expected", add_rows=True)


def test_a_sum_that_lacks_a_part_or_counts_one_twice_is_not_ranked(read, refused):
    table = STRATA + "c,young,*,3.0,30\nc,old,12,11.0,40\n"
    assert read(table, add_rows=True, missing="*").account.not_ranked == ("c",)
    refused(["row 6", "sum"], read, STRATA + "b,any,32,34.3,120\n", add_rows=True)
