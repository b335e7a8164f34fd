from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from ermodel.decisions.places import amount_of, by_panel, count_places
from ermodel.errors import InputError


@pytest.mark.parametrize(
    ("places", "units", "count"),
    [(5, 9, 5), ("5", 9, 5), (np.int64(0), 9, 0), ("30%", 15, 5), ("10%", 24, 2), ("12,5 %", 4, 1)],
)
def test_a_percentage_rounds_to_the_nearest_proposal_halves_up(places, units, count):
    assert count_places(places, units) == count


@pytest.mark.parametrize("places", [0.3, "0.3", 5.0, -1, True, "five", "101%", 10, "", "٣"])
def test_anything_else_is_refused(places):
    with pytest.raises(InputError, match="Cannot fund"):
        count_places(places, 9)


@pytest.mark.parametrize(
    "given", [250_000, 2.5e5, "2.5e5", "CHF 250'000", "250,000", "250 000 €", Decimal(250_000)]
)
def test_a_budget_is_read_as_people_write_it(given):
    assert amount_of(given, "budget") == 250_000


@pytest.mark.parametrize("given", ["250.000", "250k", "2 million", -1, np.nan, np.inf, True, "5%"])
def test_a_doubtful_budget_is_refused(given):
    with pytest.raises(InputError, match="not clearly an amount"):
        amount_of(given, "budget")


def test_money_is_the_decimal_that_was_meant():
    assert amount_of(0.1 + 0.2, "budget") == Fraction(3, 10)


def test_each_panel_gets_its_own_places_or_budget():
    panels = ["Life, health", "B"]
    assert by_panel("30%", None, panels) == ({"Life, health": "30%", "B": "30%"}, {})
    assert by_panel("b=12,5%, Life, health=3", None, panels)[0] == {panels[0]: "3", "B": "12,5%"}
    money = by_panel(None, "B=1,000,000,Life, health=2,000", panels)[1]
    assert money == {"B": "1,000,000", "Life, health": "2,000"}
    assert by_panel({"B": 2}, {"Life, health": 1e6}, panels) == ({"B": 2}, {"Life, health": 1e6})


@pytest.mark.parametrize(
    ("places", "budget", "message"),
    [
        (5, None, "ambiguous"),
        (None, 1e6, "ambiguous"),
        ("A=5", None, "Name each once"),
        ("A=5,B=1,C=2", None, "given for A, B, C"),
        ("A=5,A=6,B=1", None, "Name each once"),
        ("A=5,B=1", "B=1e6", "Name each once"),
        ("3,A=5,B=1", None, "Name each once"),
    ],
)
def test_every_panel_must_be_named_once(places, budget, message):
    with pytest.raises(InputError, match=message):
        by_panel(places, budget, ["A", "B"])
