import numpy as np
import pandas as pd
import pytest

from ermodel.api.draws import from_draws
from ermodel.api.panel import fit_panel
from ermodel.errors import InputError, NotConvergedError
from tests.calls import call, column, members, posterior, votes


def test_those_who_stay_are_ranked_among_themselves():
    draws = np.random.default_rng(0).normal(np.linspace(2, 0, 8), 1, (2000, 8))
    whole = from_draws(draws, best="high", labels=list("abcdefgh"), quiet=True)
    rest = from_draws(draws[:, 2:], best="high", labels=list("cdefgh"), quiet=True)
    decision = whole.fund(3, withdraw="a", prefunded=["b"])
    columns = ["unit", "er", "rank_q25", "rank_raw", "p_top", "group", "chance"]
    pd.testing.assert_frame_equal(decision.table[columns], rest.fund(2).table[columns])


def test_whoever_is_not_in_the_table_is_named_in_the_summary_and_the_record():
    decision = call().fund("30%", withdraw=["P01", "P02"], prefunded="P03")
    assert (decision.withdrawn, decision.prefunded) == (("P01", "P02"), ("P03",))
    assert (len(decision.table), decision.places) == (17, 4)  # 30% of 18, less one
    record = decision.record.content
    assert record["not_ranked"] == ["P99"]
    assert record["lines"][0]["withdrawn"] == ["P01", "P02"]
    assert record["lines"][0]["prefunded"] == [{"name": "P03", "cost": None}]
    for text in (decision.summary(), decision.draw("x").summary()):
        assert all(label in text for label in ("P01, P02", "P03", "P99"))


def test_a_proposal_without_votes_can_be_withdrawn_or_prefunded():
    assert call().fund(6, withdraw="P99").places == 6
    assert call().fund(6, prefunded="P99").places == 5


def test_a_prefunded_proposal_uses_up_its_cost():
    cost = int(votes().set_index("proposal")["amount"]["P03"].iloc[0])
    prefunded = call().fund(budget=2e6, cost="amount", prefunded="P03")
    withdrawn = call().fund(budget=2e6 - cost, cost="amount", withdraw="P03")
    pd.testing.assert_frame_equal(prefunded.table, withdrawn.table)
    assert f"taking {cost:,} of 2,000,000" in prefunded.summary()


def test_probability_is_the_chance_of_the_top_and_never_falls_as_places_grow():
    tables = [call().fund(k, rule="probability").table.set_index("proposal") for k in range(21)]
    assert tables[6]["chance"].to_numpy() == pytest.approx(tables[6]["p_top"].to_numpy())
    assert np.diff([table["chance"].sort_index() for table in tables], axis=0).min() > -1e-9
    assert not tables[6]["borderline"].any()


def test_probability_marks_chances_that_too_few_draws_leave_unsure():
    decision = posterior([1, 0.9, -20], draws=1000).fund(1, rule="probability")
    assert column(decision, "borderline") == {"a": True, "b": True, "c": False}


def test_every_rule_works_beyond_the_size_at_which_each_rank_is_counted():
    labels = [f"u{i}" for i in range(600)]
    ranking = posterior(np.linspace(6, 0, 600), sd=0.3, labels=labels, draws=400)
    for options in ({}, {"on": "effect"}, {"rule": "probability"}, {"rule": "merit"}):
        table = ranking.fund(200, **options).table
        assert table["chance"].sum() == pytest.approx(200)
        assert table["p_top"].sum() == pytest.approx(200)
        assert (table["chance"].iloc[0], table["chance"].iloc[-1]) == (1, 0)
    by_money = ranking.fund(budget=200, cost=dict.fromkeys(labels, 1))
    assert members(by_money, "lottery") == members(ranking.fund(200), "lottery")


def test_the_order_of_calls_does_not_matter():
    fresh = fit_panel(votes().iloc[::-1], best="high", quiet=True)
    call().fund(3, rule="merit")
    assert fresh.fund(7).record == call().fund(7).record


def with_costs(*costs):
    rows = [(label, v, 4, cost) for label, cost in zip("abc", costs, strict=True) for v in "xy"]
    return pd.DataFrame(rows, columns=["proposal", "assessor", "grade", "amount"])


def test_costs_are_read_as_people_write_them():
    ranking = fit_panel(with_costs("CHF 250'000", "250,000", "250 000"), best="high", quiet=True)
    assert list(ranking.fund(budget="CHF 500'000", cost="amount").table["cost"]) == [250_000] * 3


def test_a_doubtful_missing_or_double_cost_is_refused_with_its_cell():
    double = with_costs("1", "2", "3")
    double.loc[0, "amount"] = "7"
    for table, message in [
        (with_costs("100000", "250.000", "5"), r"row \d, column 'amount': '250.000'"),
        (with_costs("1", "", "3"), r"row \d, column 'amount': no cost is given for 'b'"),
        (double, r"'a' has two costs: .*row \d"),
    ]:
        with pytest.raises(InputError, match=message):
            fit_panel(table, best="high", quiet=True).fund(budget=5, cost="amount")


def test_a_withdrawn_proposal_needs_no_cost():
    ranking = fit_panel(with_costs("1", "", "3"), best="high", quiet=True)
    assert members(ranking.fund(budget=5, cost="amount", withdraw="b"), "funded") == {"a", "c"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Say what there is to give"),
        ({"places": 3, "budget": 1e6, "cost": "amount"}, "not both"),
        ({"budget": 1e6}, "go together"),
        ({"places": 3, "cost": "amount"}, "go together"),
        ({"budget": 1e6, "cost": "amont"}, "nearest is 'amount'"),
        ({"budget": 1e6, "cost": [1, 2]}, "column's name"),
        ({"budget": 1e6, "cost": {"P01": 5}}, "No cost is given for 'P02'"),
        ({"budget": 1e6, "cost": "amount", "rule": "merit"}, "places, not money"),
        ({"budget": 10, "cost": "amount", "prefunded": "P01"}, "cost more than"),
        ({"budget": 1e6, "cost": "amount", "prefunded": "P99"}, "has no votes"),
        ({"places": 3, "skip_to_cheaper": True}, "needs a budget"),
        ({"budget": 1e6, "cost": "amount", "skip_to_cheaper": "no"}, "True or False"),
        ({"places": 1, "prefunded": ["P01", "P02"]}, "only 1 place"),
        ({"places": 3, "withdraw": "P01", "prefunded": "P01"}, "both withdrawn and prefunded"),
        ({"places": 3, "withdraw": "P1"}, "no proposal 'P1'"),
        ({"places": 0, "withdraw": [f"P{i:02}" for i in range(1, 21)]}, "nothing to decide"),
        ({"places": 3, "rule": "best"}, "one of interval, probability, merit"),
        ({"places": 3, "rule": "probability", "interval": 0.9}, "uses no intervals"),
        ({"places": 3, "interval": 50}, "between 0 and 1"),
        ({"places": "A=3"}, "no panels"),
    ],
)
def test_mistakes_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        call().fund(**options)


def test_a_decision_on_an_unconverged_fit_says_so_to_the_end():
    ranking = fit_panel(votes(), best="high", max_draws=20, quiet=True)
    with pytest.raises(NotConvergedError):
        ranking.compare_rules(5)
    decision = ranking.fund(5, allow_unconverged=True, cap=100)
    assert decision.record.content["converged"] is False
    assert "NOT CONVERGED" in decision.draw("x").summary()
    assert "NOT CONVERGED" in ranking.compare_rules(5, allow_unconverged=True, cap=100).findings[-1]


def test_the_comparison_counts_the_true_best_that_each_rule_funds():
    draws = np.random.default_rng(0).normal([2, 1.6, 1.2, 1, 0.5, 0], 0.8, (4000, 6))
    ranking = from_draws(draws, best="high", quiet=True)
    in_top = draws >= np.sort(draws, axis=1)[:, [-2]]
    table = ranking.compare_rules(2).table.set_index("rule")
    rules = {"interval on effects": {"on": "effect"}}
    for name in table.index.drop("averages"):
        decision = ranking.fund(2, **rules.get(name, {"rule": name}))
        chance = decision.table.sort_values("unit")["chance"]
        assert table.loc[name, "expected_top"] == pytest.approx((in_top @ chance).mean())
        assert table.loc[name, "lottery"] == len(members(decision, "lottery"))
    assert list(table.loc["averages"]) == pytest.approx([2, 0, 0, 4, in_top[:, :2].sum(1).mean()])


def test_plain_averages_draw_lots_in_a_tie():
    averages = posterior([3, 1, 1, 0]).compare_rules(2).table.iloc[-1]
    assert list(averages[["rule", "funded", "lottery", "lottery_places"]]) == ["averages", 1, 2, 1]


def test_the_record_does_not_change_with_a_table_that_the_user_changes():
    decision = call().fund(6)
    before = decision.record.sha256
    decision.record.content["units"].clear()
    assert decision.record.content["units"]
    assert call().fund(6).record.sha256 == before != call().fund(7).record.sha256
