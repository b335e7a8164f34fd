import pandas as pd
import pytest

from ermodel.api.panel import fit_panel
from ermodel.errors import InputError
from tests.calls import panel_votes, panels

BOTH = pytest.mark.parametrize("separate", [True, False])


@BOTH
def test_each_panel_has_its_own_places_and_ranks(separate):
    decision = panels(separate).fund("A=2,B=50%")
    by_panel = decision.table.groupby("panel")
    assert by_panel["chance"].sum().to_dict() == pytest.approx({"A": 2, "B": 5})
    assert by_panel["er"].mean().to_dict() == pytest.approx({"A": 5.5, "B": 5.5})
    assert decision.line == {panel: decision[panel].line for panel in "AB"}


def test_a_percentage_gives_one_line_on_a_pooled_fit_unless_each_panel_is_to_have_one():
    assert panels(False).fund("30%").places == 6
    assert [part.places for part in panels(False).fund("30%", per_panel=True).values()] == [3, 3]
    assert [part.places for part in panels(True).fund("30%").values()] == [3, 3]


def test_a_separate_panel_decides_as_it_would_alone():
    together = panels(True).fund({"A": 2, "B": 3}, withdraw="B/4")["B"]
    pd.testing.assert_frame_equal(together.table, panels(True)["B"].fund(3, withdraw="4").table)


@BOTH
def test_one_panel_may_have_a_budget_and_another_a_count(separate):
    decision = panels(separate).fund({"A": 3}, budget={"B": 9e5}, cost="amount", prefunded="A/1")
    drawn = decision.draw("x")
    paid = drawn.table[drawn.table["outcome"].isin(["funded", "won"])].groupby("panel")
    assert paid.size()["A"] == 2
    assert paid["cost"].sum()["B"] + drawn.unspent == 9e5
    assert drawn.unspent >= 0


@BOTH
def test_the_same_label_in_two_panels_has_two_tickets(separate):
    decision = panels(separate).fund("50%", per_panel=True, interval=0.999)
    tickets = decision.draw("x").table.dropna(subset="ticket")
    assert not tickets["proposal"].is_unique
    assert tickets["ticket"].is_unique


@BOTH
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"places": 3, "per_panel": True}, "ambiguous"),
        ({"places": "A=11,B=1"}, "Panel A: Cannot fund 11"),
        ({"places": "30%", "withdraw": "1"}, "Say which: 'A/1', 'B/1'"),
    ],
)
def test_mistakes_name_the_panels(separate, options, message):
    with pytest.raises(InputError, match=message):
        panels(separate).fund(**options)


def test_the_comparison_is_summed_over_the_panels():
    whole = panels(True).compare_rules("30%", cap=1e4).table.set_index("rule")
    a, b = (own.compare_rules(3, cap=1e4).table.set_index("rule") for own in panels(True).values())
    pd.testing.assert_frame_equal(whole, a + b)


def test_a_real_call_is_drawn_to_exactly_its_places(shared):
    source = shared / "data" / "snsf_mint_2020.csv"
    decision = fit_panel(source, assessor_labels="shared", leniency="fixed", quiet=True).fund("30%")
    outcomes = decision.draw("a public value").table["outcome"].value_counts().to_dict()
    assert outcomes == {"funded": 100, "won": 6, "reserve": 6, "rejected": 241}


@pytest.mark.parametrize(("counted", "paid"), ["AB", "BA"])
def test_an_info_column_named_cost_stays_apart_when_only_one_panel_has_a_budget(counted, paid):
    votes = panel_votes()
    info = votes[["proposal", "panel"]].assign(cost=votes["amount"]).drop_duplicates()
    ranking = fit_panel(votes, best="high", info=info, quiet=True)
    decision = ranking.fund({counted: 3}, budget={paid: 9e5}, cost="cost", cap=1000)
    table = decision.draw("seed").table
    assert table["info_cost"].notna().all()
    costs = [unit["cost"] for unit in decision.record.content["units"]]
    asked = zip(table["panel"], table["info_cost"], strict=True)
    assert costs == [float(cost) if panel == paid else None for panel, cost in asked]
