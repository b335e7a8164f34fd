"""A funder's policy, from the options of `fund` to the draw."""

import math
from collections import Counter

import numpy as np
import pytest
from scipy.stats import binomtest

from ermodel.api.draws import from_draws
from ermodel.api.panel import fit_panel
from ermodel.audit.records import inconsistencies
from ermodel.decisions.policy import odds
from ermodel.errors import InputError
from ermodel.storage.draws import hold_draw, lines_of
from ermodel.storage.walks import RecordedWalk
from tests.calls import column, members
from tests.policies import READING, applicants, call, lined_up, reviews, with_info

WHOLE = {
    "eligible": ["Impact>=2.5", "ethics=yes"],
    "at_most": {"institution": 2},
    "at_least": {"career=early": "40%"},
}


@pytest.fixture(autouse=True)
def fewer_orders(monkeypatch):
    monkeypatch.setattr(odds, "MOST_ORDERS", 0)
    monkeypatch.setattr(odds, "MOST_LISTED", 2000)


def text(result):
    return " ".join(result.findings)


def test_the_ineligible_are_named_with_the_reason_and_a_percentage_counts_them():
    decision = call().fund("25%", eligible=WHOLE["eligible"])
    impact, info = reviews().groupby("proposal")["Impact"].mean(), applicants()
    out = set(impact.index[impact < 2.5]) | set(info["proposal"][info["ethics"] == "no"])
    assert members(decision, "ineligible") == out == set(decision.ineligible)
    assert column(decision, "Impact") == pytest.approx(dict(impact))
    assert decision.places == 6
    assert "ethics is no, and must be yes" in column(decision, "reason")["P04"]
    assert all(name in text(decision) for name in out)

    same = call().fund(6, withdraw=sorted(out)).table
    assert decision.table["er"][: len(same)].tolist() == same["er"].tolist()
    assert decision.table["chance"].tolist() == [*same["chance"], *[0] * len(out)]
    assert decision.table["er"][len(same) :].isna().all()
    assert column(decision, "effect") == column(call(), "effect")


@pytest.mark.parametrize(
    ("condition", "out"),
    [
        ("age<=7", "bd"),
        ({"age": "> 7"}, "ac"),
        ("land!=us|CA", "ab"),
        ({"Land": ["NA", "US"]}, "bd"),
        ("land!=", "d"),
        ("phd>=2020-01-01", "a"),
        ("asks<300000", "cd"),
    ],
)
def test_conditions(condition, out):
    ranking = lined_up(
        age=["7", "7,5", "3", "12"],
        land=["US", "ca", "NA", ""],
        phd=["2019-12-31", "2020-01-01", "2021-05-05 10:00", "2024-01-01"],
        asks=["CHF 250'000", "299,999", "300000", "1,000,000"],
    )
    assert members(ranking.fund(1, eligible=condition), "ineligible") == set(out)


def test_a_cap_passes_over_and_the_next_is_lifted():
    decision = lined_up(institution="XXxYXZ").fund(3, at_most={"institution": 2})
    assert members(decision, "funded") == set("abd")
    assert "Passed over by the cap on institution: c (X)." in decision.findings
    assert column(decision, "reason")["c"] == "Passed over by the cap of 2 for institution X."
    assert "Lifted because the cap on institution passes others over: d." in decision.findings
    assert "".join(n for n, by in column(decision, "decided_by").items() if by == "at_most") == "cd"
    assert column(decision, "group_before")["c"] == "funded"


def test_a_cap_on_one_value_replaces_the_general_one():
    decision = lined_up(lab="XXXYYZ").fund(4, at_most="lab=1,lab=X=3")
    assert members(decision, "funded") == set("abcd")


def test_a_minimum_rounds_up_lifts_and_displaces():
    decision = lined_up(career="sssses" + "e").fund(4, at_least={"career=e": "30%"})
    assert members(decision, "funded") == set("abeg")
    assert "Lifted to meet the minimum of 30% for career e: e, g." in decision.findings
    assert "Passed over to keep room for the minimum of 30% for career e: c, d." in text(decision)


def test_the_best_keeps_its_place_if_the_minimum_can_be_met_elsewhere():
    limits = {"at_most": {"lab": 1}, "at_least": {"career=e": 1}}
    assert members(lined_up(lab="XYXZ", career="ssee").fund(2, **limits), "funded") == set("ad")
    assert members(lined_up(lab="XYXZ", career="sses").fund(2, **limits), "funded") == set("bc")


def test_with_money_a_share_is_of_the_budget_and_a_count_is_of_awards():
    ranking = lined_up(career="sssee")
    money = {"budget": 100, "cost": dict(zip("abcde", [40, 30, 30, 10, 20], strict=True))}
    assert members(ranking.fund(**money, at_least="career=e=25%"), "funded") == set("abde")
    assert members(ranking.fund(**money, at_least="career=e=1"), "funded") == set("abd")
    assert members(ranking.fund(**money, at_most="career=s=70%"), "funded") == set("abde")


def test_the_prefunded_count_towards_caps_and_minimums():
    ranking = lined_up(lab="XXYZX", career="sssee")
    decision = ranking.fund(3, prefunded="e", at_most={"lab": 2}, at_least={"career=e": 1})
    assert members(decision, "funded") == set("ac")
    over = ranking.fund(3, prefunded=["a", "b"], at_most={"lab": 1})
    assert over.unmet == ["The prefunded exceed the cap of 1 for lab X, by 1 award."]


def test_a_policy_that_cannot_be_met_says_by_how_much():
    ranking = lined_up(lab="XXXYYY", career="sssses")
    short = ranking.fund(4, at_least={"career=e": "75%"})
    assert members(short, "funded") == set("abce")
    assert "asks for 3 awards, and the most that can be given is 1 award, which is 2 short" in text(
        short
    )
    assert ranking.fund(5, at_most={"lab": 1}).unmet == ["The caps leave 3 places unfilled."]
    few = ranking.fund(3, eligible="career=e")
    assert few.unmet == ["For lack of eligible units, 2 places cannot be filled."]
    assert not [problem for own in (short, few) for problem in inconsistencies(own.record.content)]


def test_a_tie_under_a_cap_goes_to_the_lottery():
    decision = lined_up(grade=[9, 9, 7, 5, 3], lab="XXYZW").fund(3, at_most={"lab": 1})
    assert column(decision, "chance") == {"a": 0.5, "b": 0.5, "c": 1, "d": 1, "e": 0}
    assert {decision.draw(seed).winners[0] for seed in range(12)} == {"a", "b"}


@pytest.mark.parametrize("priority", ["career=e,m", {"career": ["e", "m"]}, "level"])
def test_priority_orders_the_lottery_and_nothing_else(priority):
    ranking = lined_up(grade=[9, 5, 5, 5, 5, 1], career="semmse", level=[3, 1, 2, 2, "", 1])
    decision = ranking.fund(3, priority=priority)
    assert column(decision, "chance") == {"a": 1, "b": 1, "c": 0.5, "d": 0.5, "e": 0, "f": 0}
    assert column(decision, "decided_by")["b"] == column(decision, "decided_by")["e"] == "priority"


@pytest.mark.parametrize("policy", [{}, WHOLE])
@pytest.mark.parametrize("most", [0, 3, "20%"])
def test_the_lottery_keeps_to_its_limit(policy, most):
    wide = call().fund(8, interval=0.9, **policy)
    decision = call().fund(8, interval=0.9, max_lottery=most, **policy)
    limit = 4 if most == "20%" else most
    assert len(members(decision, "lottery")) <= limit < len(members(wide, "lottery"))
    assert policy or len(members(decision, "lottery")) == limit
    assert decision.table["chance"].sum() == pytest.approx(8)
    assert decision.expected_top[0] > wide.expected_top[0]
    assert not list(inconsistencies(decision.record.content))


def test_a_tie_across_the_line_outweighs_the_limit_and_says_so():
    decision = lined_up(grade=[9, 5, 5, 5, 1], lab="VWXYZ").fund(2, max_lottery=2)
    assert members(decision, "lottery") == set("bcd")
    assert "1 above its limit of 2" in decision.unmet[0]


def test_the_summary_sets_the_lottery_beside_funding_straight_down():
    decision = call().fund(8, interval=0.9)
    table = decision.table
    due = table["chance"] @ table["p_top"], table["p_top"][:8].sum()
    assert decision.expected_top == pytest.approx(due)
    assert f"fund {due[0]:.1f}; funding straight down the list, {due[1]:.1f}." in text(decision)


@pytest.mark.parametrize(
    "offer",
    [
        {"places": 8},
        {"places": 8, "rule": "merit"},
        {"budget": 2e6, "cost": "amount"},
        {"budget": 2e6, "cost": "amount", "skip_to_cheaper": True},
    ],
)
def test_a_cap_that_never_binds_changes_no_chance_and_no_draw(offer):
    plain, capped = call().fund(**offer), call().fund(**offer, at_most={"field": 24})
    slack = 4 * capped.chance_error + 1e-9
    assert column(capped, "chance") == pytest.approx(column(plain, "chance"), abs=slack)
    for seed in map(str, range(20)):
        one, other = (
            hold_draw(own.record.content, "0", seed)["lines"][0] for own in (plain, capped)
        )
        assert (one["winners"], one["unspent"]) == (other["winners"], other["unspent"])


def random_terms(rng):
    money = rng.random() < 0.5
    terms = {"budget": 100_000 * int(rng.integers(8, 16)), "cost": "amount"} if money else {}
    terms |= {"skip_to_cheaper": bool(rng.random() < 0.5)} if money else {"places": "40%"}
    caps = {"institution": int(rng.integers(1, 3)), "field": str(rng.choice(["3", "45%"]))}
    minimums = {"career=early": str(rng.choice(["2", "40%"])), "career=mid": "20%"}
    terms |= {"at_most": dict(list(caps.items())[: rng.integers(3)]), "interval": 0.7}
    terms |= {"at_least": dict(list(minimums.items())[: rng.integers(1, 3)])}
    extras = [{"priority": "career=mid"}, {"max_lottery": 5}, {"eligible": "ethics=yes"}]
    extras += [] if money else [{"rule": "merit"}]
    return terms | extras[rng.integers(len(extras))]


def check_awards(terms, line, won):
    """From the applicants' own table, with none of the policy's code."""
    weight = won["amount"] if "budget" in terms else won["amount"] * 0 + 1
    total = line["budget"] or line["places"]
    assert weight.sum() <= total

    def used(rows, size):
        size = str(size)
        if size.endswith("%"):
            return weight[rows].sum(), float(size[:-1]) * total / 100
        return rows.sum(), int(size)

    for name, size in terms["at_most"].items():
        for value in set(won[name]):
            taken, most = used(won[name] == value, size)
            assert taken <= most
    for (key, size), held in zip(terms["at_least"].items(), line["walk"]["minimums"], strict=True):
        taken, least = used(won["career"] == key.partition("=")[2], size)
        assert held["asked"] == math.ceil(least)
        assert taken >= held["due"]


@pytest.mark.parametrize(
    "seed", [*range(2), *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 14))]
)
def test_draws_keep_the_policy_and_come_as_often_as_the_chances_say(seed):
    terms, panels = random_terms(np.random.default_rng(seed)), seed % 3 == 2
    if panels and "budget" in terms:
        terms["budget"] = dict.fromkeys(["Panel 1", "Panel 2"], terms["budget"])
    decision = call(1 + panels).fund(**terms, per_panel=panels)
    record, draws = decision.record.content, 300
    assert not list(inconsistencies(record))
    known = applicants().merge(reviews(1 + panels)[["proposal", "amount"]].drop_duplicates())
    for line, units in lines_of(record):
        walk = RecordedWalk(line, units, record["terms"])
        funded = [unit["name"] for unit in units if unit["group"] == "funded"]
        held = [walk.draw(decision.record.sha256, str(own)) for own in range(draws)]
        assert sum(own["attempts"] for own in held) <= draws + 1
        for winners in {frozenset(own["winners"]) for own in held}:
            check_awards(terms, line, known[known["proposal"].isin([*funded, *winners])])
        wins = Counter(name for own in held for name in own["winners"])
        for unit in units:
            assert (0 < unit["chance"] < 1) == (unit["group"] == "lottery")
            if unit["group"] == "lottery":
                low, high = binomtest(wins[unit["name"]], draws).proportion_ci(0.99999)
                assert low <= unit["chance"] <= high
            if unit["group"] != unit["group_before"]:
                assert unit["reason"]
                assert unit["name"] in text(decision)


@pytest.mark.parametrize("seed", range(2))
def test_ranks_that_only_numerical_error_parts_share_a_turn_where_it_matters(seed):
    draws = np.random.default_rng(seed).normal([5, 5, 3, 3, 0], 0.1, (2000, 5))
    ranking = with_info(
        from_draws(draws, best="high", labels=list("abcde"), quiet=True), lab="XXYZW"
    )
    decision = ranking.fund(4, at_most={"lab": 1})
    assert column(decision, "chance") == {"a": 0.5, "b": 0.5, "c": 1, "d": 1, "e": 1}
    assert {name for name, unsure in column(decision, "borderline").items() if unsure} == {"a", "b"}
    assert not list(inconsistencies(decision.record.content))


def test_an_order_that_would_undo_a_group_is_drawn_again():
    decision = lined_up(grade=[9, 9, 9, 5], lab="XXXY").fund(2, at_most={"lab": 1})
    record = decision.record.content
    record["units"][0]["group"] = "rejected"  # as if no simulated order had ever favoured it
    held = [hold_draw(record, "0", str(seed))["lines"][0] for seed in range(20)]
    assert {len(own["winners"]) for own in held} == {1}
    assert max(own["attempts"] for own in held) > 1


def test_neither_the_seed_nor_the_labels_nor_the_rows_matter():
    names = dict(zip(applicants()["proposal"], applicants()["proposal"][::-1], strict=True))
    votes, info = (own.replace({"proposal": names})[::-1] for own in (reviews(), applicants()))
    other = fit_panel(votes, info=info, seed=7, quiet=True, **READING).fund(8, **WHOLE)
    decision = call().fund(8, **WHOLE)
    for name in ("group", "chance", "decided_by"):
        assert {names[p]: own for p, own in column(decision, name).items()} == column(other, name)


@pytest.mark.parametrize("separate", [pytest.param(False, marks=pytest.mark.slow), True])
def test_each_panel_has_the_policy_at_its_own_line(separate):
    ranking, caps = call(2, separate_panels=separate), {"Panel 1": 1, "Panel 2": 2}
    decision = ranking.fund("34%", per_panel=True, eligible="ethics=yes", at_most={"field": caps})
    table = decision.draw("1").table
    won = table[table["outcome"].isin(["funded", "won"])]
    assert dict(won.groupby(["panel", "field"]).size().groupby("panel").max()) == caps
    assert decision["Panel 1"].unmet == ["The caps leave 1 place unfilled."]
    assert members(decision, "ineligible") == {"P04", "P15"}
    for own in (decision, decision["Panel 2"]):
        assert not list(inconsistencies(own.record.content))


def test_a_refit_keeps_the_policy():
    changes = call().influence(8, leave_out="A1", **WHOLE)
    assert changes.refits["changed"].notna().all()
    assert not set(changes.table["proposal"]) & set(call().fund(8, **WHOLE).ineligible)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"at_most": {"instution": 2}}, "The nearest is 'institution'"),
        ({"at_most": {"institution": 0.3}}, "whole number of proposals or a percentage"),
        ({"at_most": {"institution": True}}, "whole number of proposals or a percentage"),
        ({"at_most": {"institution": "120%"}}, "up to 100%"),
        ({"at_most": "institution"}, "takes the form institution=2"),
        ({"at_most": ["field=2", "Field=3"]}, "twice"),
        ({"at_most": {"field": {"A": 2}}}, "given for the panels 'A'"),
        ({"at_least": {"career": 2}}, "takes the form career=early=30%"),
        ({"at_least": {"career=erly": 2}}, "No proposal has 'erly'.*'early'"),
        ({"at_least": {"career=early": 2, "field=life": 2}}, "values of one column"),
        ({"at_least": "career=early=60%,career=mid=55%"}, "15% more than there is"),
        ({"eligible": "Impact"}, "takes conditions such as"),
        ({"eligible": "Impact=>3"}, "takes conditions such as"),
        ({"eligible": {"Impact": 3}}, "is an average.*Impact>=3"),
        ({"eligible": "Impact>=3,Method>=3"}, "each condition on its own"),
        ({"eligible": "career>3"}, "cannot be judged for 'P01'"),
        ({"eligible": "Impact>6"}, "No proposal is eligible"),
        ({"priority": "career"}, "needs their order"),
        ({"priority": "years", "rule": "merit"}, "Use the rule interval"),
        ({"max_lottery": -1}, "whole number"),
    ],
)
def test_a_mistaken_policy_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        call().fund(8, **options)


def test_a_blank_cannot_slip_past_a_cap():
    with pytest.raises(InputError, match="'b' has no lab"):
        lined_up(lab=["X", "", "Y"]).fund(2, at_most={"lab": 1})
