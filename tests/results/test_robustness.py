from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

from ermodel.api.panel import fit_panel
from ermodel.checks.alternatives import title, varied, without
from ermodel.errors import InputError, NotConvergedError
from ermodel.families.panel.priors import Priors
from ermodel.families.panel.spec import PanelSpec
from ermodel.reading import read_votes
from ermodel.studies.call import simulate_call
from tests.calls import call, column, graded, panel_votes, votes


def moves(result):
    firm = result.table.query("not borderline")
    return set(zip(firm.iloc[:, 0], firm["proposal"], firm["new_group"], strict=True))


def swing_votes():
    """Only v2 puts b above c. And v2 alone read `solo`."""
    grades = {"a": "666", "b": "446", "c": "551", "d": "222", "e": "111", "f": "212"}
    rows = [(p, f"v{j}", int(g)) for p, own in grades.items() for j, g in enumerate(own)]
    return pd.DataFrame([*rows, ("solo", "v2", 1)], columns=["proposal", "assessor", "grade"])


@cache
def swing():
    return fit_panel(swing_votes(), best="high", quiet=True)


def set_settings(monkeypatch, ranking, **changes):
    """Refits take their settings from the fit."""
    monkeypatch.setitem(
        vars(ranking.posterior.plan), "settings", replace(ranking.settings, **changes)
    )


@pytest.mark.parametrize(
    "offer",
    [
        {"places": 6, "withdraw": "P03", "prefunded": "P05"},
        {"budget": 2e6, "cost": "amount", "on": "effect"},
    ],
)
def test_influence_is_what_a_call_without_those_votes_would_decide(offer):
    offer = offer | {"cap": 1}
    found = call().influence(**offer, leave_out="A2")
    rest = fit_panel(votes().query("assessor != 'A2'"), best="high", quiet=True).fund(**offer)
    both = call().fund(**offer).table.merge(rest.table, on="proposal")
    both = both.query("group_x != group_y and not borderline_x and not borderline_y")
    expected = {("A2", row.proposal, row.group_y) for row in both.itertuples()}
    assert moves(found) == expected != set()
    assert list(found.refits["changed"]) == [len(expected)]


def test_a_proposal_left_without_votes_is_unranked_and_the_places_stay():
    found = swing().influence("36%", leave_out="v2")  # 3 of 7, but it would be 2 of 6
    assert ("v2", "solo", "unranked") in moves(found)
    assert "rejected" not in set(found.table["new_group"])
    assert "left with no vote" in str(found)
    assert moves(swing().influence(7, leave_out="v2")) == {("v2", "solo", "unranked")}


@pytest.mark.slow
def test_the_assessor_who_swings_a_decision_is_found():
    found = swing().influence(2, withdraw="solo")
    assert {("v2", "b", "rejected"), ("v2", "c", "funded")} <= moves(found)
    assert found.refits.set_index("assessor")["er_shift"].idxmax() == "v2"


def test_the_rule_probability_reports_only_notable_changes_of_chance():
    table = swing().influence(2, rule="probability", leave_out="v2", withdraw="solo").table
    assert {"b", "c"} <= set(table["proposal"]) <= {"a", "b", "c"}
    assert ((table["new_chance"] - table["chance"]).abs() >= 0.1).all()


@pytest.mark.slow
def test_numerical_error_is_never_a_change(monkeypatch):
    """The same model again, with another seed and too low a cap to settle."""
    monkeypatch.setattr("ermodel.checks.alternatives.FACTORS", {"wider": 1.0})
    brief = {"draws": 100, "min_ess": 0, "rhat_threshold": 2, "quiet": True}
    ranking = fit_panel(simulate_call(150).table, best="high", **brief)
    ranking.fund(1, cap=1)
    set_settings(monkeypatch, ranking, seed=1)
    found = [ranking.sensitivity(k, vary="wider", cap=1) for k in (30, 50, 70, 90)]
    table = pd.concat([each.table for each in found])
    assert len(table)
    assert (table["group"] == table["new_group"]).all()
    assert table["borderline"].all()


def test_leaving_out_keeps_the_scale_and_drops_an_emptied_panel():
    table = panel_votes().query("panel == 'A' or assessor == 'A5'")
    fewer, kept = without(read_votes(table, best="low", scale="1-9"), "A5")
    alone = read_votes(table.query("panel == 'A'"), best="low", scale="1-9")
    assert (fewer.panels, list(kept)) == (("A",), list(range(10)))
    assert (fewer.scale, fewer.sha256()) == (alone.scale, alone.sha256())


def test_an_only_assessor_cannot_be_left_out():
    found = graded(a=[5], b=[3], c=[1]).influence(1, cap=1000)
    assert "Fewer than two" in found.refits["note"][0]
    assert found.findings == ["Not compared, for the reason in each note: v0."]
    assert found.table.empty


def test_too_many_assessors_and_unknown_names_are_refused():
    table = simulate_call(60, 2, 2).table.assign(grade=3, assessor=np.arange(120))
    with pytest.raises(InputError, match=r"there are 120.*--leave-out"):
        fit_panel(table, best="high").influence(5)
    with pytest.raises(InputError, match=r"no assessor 'a2'\. The nearest is 'A2'"):
        call().influence(5, leave_out="a2")
    with pytest.raises(InputError, match="--vary"):
        call().sensitivity(5, vary="priors")


@pytest.mark.parametrize("separate", [True, False])
@pytest.mark.slow
def test_panels_keep_their_own_lines(separate, monkeypatch):
    options = {"best": "high", "separate_panels": separate, "quiet": True}
    offer = {"places": {"A": 3, "B": 4}, "withdraw": "B/1", "cap": 1}
    found = fit_panel(panel_votes(), **options).influence(**offer, leave_out="A5")
    rest = panel_votes().query("assessor != 'A5'")
    again = fit_panel(rest, **options)
    after = again.fund(**offer).table
    both = found.table.query("not borderline").merge(after, on=["panel", "proposal"])
    assert list(both["new_group"]) == list(both["group_y"]) != []
    assert len(found.refits) == 1


def test_each_variant_changes_one_thing():
    spec = PanelSpec("ordinal", leniency="fixed", priors=Priors(sigma=3, centre=4))
    votes = swing().data
    assert varied(spec, "leniency", votes) == PanelSpec("ordinal", priors=spec.priors)
    assert varied(PanelSpec(), "leniency", votes) == PanelSpec(leniency="fixed")
    assert title(spec, "likelihood") == "normal grades"
    assert varied(spec, "likelihood", votes) == PanelSpec(leniency="fixed", priors=spec.priors)
    assert varied(spec, "residuals", votes) == PanelSpec(
        "ordinal", "heterogeneous", "fixed", priors=spec.priors
    )
    wider, narrower = (varied(spec, name, votes).priors for name in ("wider", "narrower"))
    assert (wider.sigma, wider.tau_proposal, wider.leniency, wider.centre) == (6, 4, 1, 4)
    assert (narrower.sigma, narrower.tau_proposal, narrower.leniency) == (1.5, 1, 0.25)
    assert varied(PanelSpec(), "wider", votes).priors.sigma == pytest.approx(4 * votes.grade.std())


@pytest.mark.slow
def test_sensitivity_is_what_the_other_model_would_decide():
    published = {"best": "high", "leniency": "fixed", "quiet": True}
    ranking = fit_panel(swing_votes(), **published)
    found = ranking.sensitivity(2, vary="narrower")
    priors = "sigma=1,tau_assessor=1,tau_proposal=1,leniency=0.25"
    other = fit_panel(swing_votes(), priors=priors, **published).fund(2)
    before, after = ranking.fund(2), column(other, "group")
    changed = {label for label, group in column(before, "group").items() if group != after[label]}
    assert {label for _, label, _ in moves(found)} == changed
    shift = (pd.Series(column(other, "er")) - pd.Series(column(before, "er"))).abs().max()
    assert found.refits["er_shift"][0] == pytest.approx(shift, abs=0.05)
    assert shift > 0.1


def test_a_variant_that_does_not_apply_is_named():
    table = simulate_call(8).table.rename(columns={"grade": "aims"}).assign(plan=3)
    ranking = fit_panel(table, best="high", criteria="aims=0.7,plan=0.3", quiet=True)
    found = ranking.sensitivity(2, vary="likelihood")
    assert "not ordinal" in found.refits["note"][0]
    assert found.findings == ["Not compared, for the reason in each note: ordinal grades."]


def test_a_refit_that_does_not_converge_is_named_and_not_compared(monkeypatch):
    ranking = fit_panel(votes(), best="high", quiet=True)
    ranking.fund(5, cap=1)
    set_settings(monkeypatch, ranking, draws=50, max_draws=50)
    found = ranking.sensitivity(5, vary="wider", cap=1)
    assert found.refits["note"][0].startswith("NOT CONVERGED")
    assert found.refits["changed"].isna().all()
    insisted = ranking.sensitivity(5, vary="wider", cap=1, allow_unconverged=True).refits
    assert insisted["note"][0].startswith("NOT CONVERGED")
    assert insisted["changed"].notna().all()


def test_an_unconverged_fit_has_no_decision_to_check():
    with pytest.raises(NotConvergedError):
        fit_panel(votes(), best="high", max_draws=20, quiet=True).influence(5)
