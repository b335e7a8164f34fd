"""Finding units, joining `info`, and costs."""

import dataclasses
import json

import numpy as np
import pandas as pd
import pytest

from ermodel.reading import read_league, read_survey, read_votes


@pytest.fixture
def costed(write):
    """The units of a call whose two votes on each proposal carry these amounts."""

    def units(*amounts):
        rows = [f'P{i // 2},{"xy"[i % 2]},3,"{amount}"\n' for i, amount in enumerate(amounts)]
        return read_votes(
            write("proposal,assessor,grade,Amount\n" + "".join(rows)), best="high"
        ).units

    return units


@pytest.fixture
def panels(workbook, long_votes):
    amounts = "panel,proposal,cost\n" + "".join(
        f"{panel},P{i},{i}{zeros}\n"
        for panel, zeros in [("a", "0"), ("b", "00")]
        for i in (1, 2, 10)
    )
    return workbook({"a": long_votes + "P7,Li,\n", "b": long_votes, "Amounts": amounts})


@pytest.mark.parametrize(
    "text",
    [
        "CHF 250'000",
        "250,000",
        "250 000 €",
        "$250,000.00",
        "250.000,00",
        "Fr. 250’000.–",
        "2.5e5",
        "2,50,000",
    ],
)
def test_a_cost_is_read_as_people_write_it(costed, text):
    assert costed(text, "250000", "90", "").costs("amount").tolist() == [250_000, 90]


def test_a_point_parts_thousands_where_another_cost_shows_it(costed):
    assert costed("250.000", "", "1.250.000", "").costs("amount").tolist() == [250_000, 1_250_000]


@pytest.mark.parametrize("other", ["90", "99.50"])
@pytest.mark.parametrize("text", ["250.000", "250k", "250 Mio", "1.2M", "-5", "0", "tbd", "25-30"])
def test_a_doubtful_cost_is_refused_by_its_cell(costed, text, other, refused):
    refused(
        f"table.csv, row 3, column 'Amount': '{text}'",
        costed("", text, other, other).costs,
        "amount",
    )


def test_a_stored_number_is_never_doubtful(graded):
    table = graded([1, 2, 3, 4]).assign(cost=[1.125, 1.125, 1.125, 2])
    assert read_votes(table, best="high").units.costs("cost").tolist() == [1.125, 2]


def test_costs_that_disagree_are_refused(costed, refused):
    refused(["'P1'", "row 4", "row 5"], costed(5, 5, 6, 7).costs, "amount")
    refused(["currencies", "row 3"], costed("", "CHF 5", "6 EUR", "").costs, "amount")


def test_only_the_units_that_need_a_cost_must_have_one(costed, refused):
    units = costed(5, 5, "", "NA", "tbd", "")
    refused(["'Amount'", "'P1'", "row 4"], units.costs, "Amount", np.array([True, True, False]))
    np.testing.assert_equal(
        units.costs("amount", np.array([True, False, False])), [5, np.nan, np.nan]
    )


def test_an_unknown_cost_column_is_refused_with_the_candidates(costed, refused):
    refused(["nearest is 'Amount'", "--info"], costed(5, 5, 6, 6).costs, "amonut")


def test_personal_details_are_not_kept_with_the_units(refused):
    patients = pd.DataFrame(
        {
            "unit": list("ab") * 100,
            "events": 0,
            "nhs": range(943476000, 943476200),
            "name": "Jo Bloggs",
        }
    )
    units = read_league(patients, best="low").units
    assert units.amounts.cells.empty
    assert not any(detail in repr(units) for detail in ("943476", "Bloggs"))
    refused(["rows 0, 2", "'nhs'"], units.costs, "nhs")
    refused("row 0, column 'name'", units.costs, "name")


def test_amounts_on_another_sheet_follow_each_panel(panels):
    votes = read_votes(panels, best="high", separate_panels=True, info=f"{panels}:amounts")
    assert votes.units.costs("cost").tolist() == [10, 20, 100, 100, 200, 1000]
    assert votes.by_panel()["b"].units.costs("cost").tolist() == [100, 200, 1000]
    assert votes.by_panel()["b"].units.info["cost"].tolist() == ["100", "200", "1000"]


def test_info_needs_the_panel_where_labels_restart(panels, refused):
    info = pd.DataFrame({"proposal": ["P1"], "cost": [1]})
    refused("column 'panel'", read_votes, panels, best="high", separate_panels=True, info=info)


def test_info_is_joined_and_unmatched_labels_are_named(write, long_votes):
    info = write("Titles\nApplication;Title\np2;Bees\nP1;Ants\nP1;Ants\nP9;Moths\n", "info.csv")
    votes = read_votes(write(long_votes), best="high", info=info)
    assert votes.units.info.to_dict("list") == {"Title": ["Ants", "Bees", ""]}
    assert votes.account.notes[-2:] == (
        "info.csv has rows that match nothing: 'P9'.",
        "info.csv has no row for 'P10'.",
    )


@pytest.mark.parametrize(
    ("info", "words"),
    [
        ("site,x\na,1\na,2\n", "rows 2, 3"),
        ("site,x\nq,1\n", "none of its labels"),
        ("y,x\na,1\n", "column 'site'"),
    ],
)
def test_info_that_cannot_be_joined_is_refused(write, info, words, refused):
    table = write("site,count\na,1\nb,2\n")
    refused(["info.csv", words], read_survey, table, info=write(info, "info.csv"))


def test_units_are_found_by_label_or_by_panel_and_label(panels, refused):
    units = read_votes(panels, best="high", separate_panels=True, drop="a/P10").units
    assert units.find(["b/P1", "P10", "b/P10"]).tolist() == [2, 4]
    assert units.find(()).tolist() == []
    refused(["'a/P1', 'b/P1'"], units.find, "P1")
    refused("not ranked", units.find, "P7")
    refused(["no proposal 'b/P11'", "nearest"], units.find, "b/P11")


def test_a_number_finds_its_label(write):
    assert read_survey(write("site,count\n007,1\n7,2\n")).units.find(7).tolist() == [0]


def check_storable(value):
    if dataclasses.is_dataclass(value):
        for field in dataclasses.fields(value):
            check_storable(getattr(value, field.name))
    elif isinstance(value, pd.DataFrame):
        assert all(dtype == "str" or dtype.kind in "if" for dtype in value.dtypes)
    elif isinstance(value, np.ndarray):
        assert value.dtype.kind in "if"
    else:
        assert json.dumps(value, allow_nan=False)


def test_validated_tables_hold_only_plain_data(panels, write):
    check_storable(
        read_votes(panels, best="high", assessor_labels="shared", info=(panels, "Amounts"))
    )
    check_storable(read_league(write("unit,events,exposure,cost\na,1,9,5\nb,2,8,6\n"), best="low"))
    check_storable(read_survey(write("site,count,note\na,1,wet\nb,2,\n")))
