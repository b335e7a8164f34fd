"""Awkward calls, and what must not change a ranking."""

import arviz_stats
import numpy as np
import pandas as pd
import pytest

import ermodel as er
from ermodel.families.panel.gridded import Gridded
from ermodel.families.panel.spec import PanelSpec
from ermodel.reading import read_votes
from tests.panels import by_label, long

RANKS = ["er", "sucra", "rank_q05", "rank_q25", "rank_q75", "rank_q95"]


def fit(table, **options):
    return er.fit_panel(table, **{"best": "high", **options})


@pytest.fixture(scope="module")
def call():
    return er.simulate_call(16, 6, 4, seed=2).table.drop(columns="amount")


def test_row_order_and_the_type_of_the_labels_change_nothing(call):
    numbered = call.assign(proposal=call["proposal"].str[1:].astype(int))
    shuffled = numbered.astype({"proposal": str}).sample(frac=1, random_state=1)
    pd.testing.assert_frame_equal(fit(numbered).fund(5).table, fit(shuffled).fund(5).table)


def test_reflected_grades_with_the_other_end_best_give_the_same_decision(call):
    high, low = fit(call).fund(5), fit(call.assign(grade=7 - call["grade"]), best="low").fund(5)
    pd.testing.assert_frame_equal(high.table.drop(columns="raw"), low.table.drop(columns="raw"))
    assert np.allclose(low.table["raw"], 7 - high.table["raw"])


@pytest.mark.parametrize("likelihood", ["normal", "ordinal"])
@pytest.mark.slow
def test_a_scale_ten_times_as_large_gives_the_same_decision(call, likelihood):
    published = {"likelihood": likelihood, "leniency": "fixed"}
    one = fit(call, scale="1-9", **published)
    ten = fit(call.assign(grade=10 * call["grade"]), scale="10-90", **published)
    one, ten = by_label(one.fund(5, cap=1e4)), by_label(ten.fund(5, cap=1e4))
    assert np.allclose(one[RANKS], ten[RANKS], atol=0.01)
    assert one["group"].equals(ten["group"])


def test_an_assessor_who_gives_everyone_five_is_no_trouble(call):
    ranking = fit(call.assign(grade=call["grade"].mask(call["assessor"] == "A1", 5)))
    assert ranking.diagnostics.converged
    assert ranking.table.notna().all(axis=None)


def test_an_assessor_who_sees_only_the_best_does_not_pull_them_down():
    grades = {f"p{i}": {"a": g, "b": g, "c": g - i % 2} for i, g in enumerate([6, 6, 4, 4, 3, 2])}
    for best in ("p0", "p1"):
        grades[best]["elite"] = 6
    assert set(fit(long(grades)).table["proposal"][:2]) == {"p0", "p1"}


@pytest.mark.parametrize("variant", [{}, {"likelihood": "ordinal"}, {"residuals": "heterogeneous"}])
def test_when_every_grade_is_the_same_all_tie(variant):
    decision = fit(long({"a": [4, 4], "b": [4], "c": [4, 4, 4], "d": [4]}), **variant).fund(1)
    assert list(decision.table["er"]) == [2.5] * 4
    assert list(decision.table["chance"]) == [0.25] * 4
    assert not decision.table["borderline"].any()


def test_assessors_who_agree_exactly_give_the_order_of_the_grades():
    ranking = fit(long({f"p{grade}": [grade] * 4 for grade in range(1, 7)}))
    assert ranking.diagnostics.converged
    assert len(ranking.diagnostics.rounds) <= 2
    assert list(ranking.table["er"]) == pytest.approx([1, 2, 3, 4, 5, 6], abs=0.001)
    assert list(ranking.fund(2).table["group"]) == ["funded"] * 2 + ["rejected"] * 4


def test_two_clearly_separate_proposals_take_the_two_ends():
    ranking = fit(long({"good": [6, 6, 5, 6, 6, 6, 6, 6], "poor": [1, 1, 2, 1, 1, 1, 1, 1]}))
    assert ranking.diagnostics.converged
    assert (list(ranking.table["pcer"]), list(ranking.table["sucra"])) == ([25, 75], [1, 0])


def test_a_proposal_with_one_vote_has_a_wider_interval(call):
    table = by_label(fit(pd.concat([call, long({"lone": {"A1": 4}})])))
    width = table["effect_high"] - table["effect_low"]
    assert width.idxmax() == "lone"


def test_unconnected_groups_are_ranked_with_a_note():
    grades = {"a": {"u": 6, "v": 5}, "b": {"u": 3, "v": 3}, "c": {"x": 5}, "d": {"x": 1, "y": 2}}
    ranking = fit(long(grades))
    assert len(ranking.table) == 4
    assert "rest on the prior" in repr(ranking)


def test_ordinal_grades_that_nobody_used_leave_no_trace():
    grades = {"a": [9, 9, 9, 9, 1], "b": [9, 1, 9, 1, 1], "c": [1, 1, 9, 1, 1], "d": [9] * 5}
    ranking = fit(long(grades), likelihood="ordinal", leniency="fixed", scale="1-9")
    assert ranking.diagnostics.converged
    assert list(ranking.table["proposal"]) == ["d", "a", "b", "c"]
    assert ranking.idata["posterior"].sizes["cut"] == 1
    assert set(np.unique(ranking.predictive(50)["posterior_predictive"]["grade"])) == {1, 9}


def test_the_grid_is_not_trusted_where_assessors_hardly_disagree(call):
    model = PanelSpec("ordinal", leniency="fixed").build(read_votes(call, best="high"))
    assert isinstance(model, Gridded)
    assert model.trusts({"tau_proposal": np.ones(9), "s": np.full(9, 0.5)})
    assert not model.trusts({"tau_proposal": np.ones(9), "s": np.full(9, 0.05)})


def test_weighted_criteria_are_not_ordinal(call):
    table = call.rename(columns={"grade": "idea"}).assign(team=3)
    with pytest.raises(er.InputError, match="not ordinal"):
        fit(table, criteria="idea=0.7,team=0.3", likelihood="ordinal")


TWINS = {
    "same": {"a": 5, "b": 3},
    "twin": {"a": 5, "b": 3},
    "split": {"a": 4, "b": 4},
    "others": {"a": 5, "c": 3},
    "guest 1": {"a": 2, "x": 6},
    "guest 2": {"a": 2, "y": 6},
    "guest 3": {"a": 6, "z": 2},
    "rest": {"b": 1, "c": 2},
}


def ties(spec, table):
    votes = read_votes(table, best="high", assessor_labels="shared")
    groups = pd.Series(votes.units.names).groupby(spec.build(votes).classes)
    return sorted(sorted(names) for _, names in groups if len(names) > 1)


def test_equal_totals_tie_under_the_normal_model_and_equal_grades_under_the_others():
    guests = ["guest 1", "guest 2"]
    for spec in (PanelSpec(), PanelSpec(leniency="fixed")):
        assert ties(spec, long(TWINS)) == [guests, ["same", "split", "twin"]]
    for spec in (PanelSpec("ordinal"), PanelSpec(residuals="heterogeneous")):
        assert ties(spec, long(TWINS)) == [guests, ["same", "twin"]]


def test_proposals_in_different_panels_do_not_tie():
    table = long(TWINS)
    table["panel"] = np.where(table["proposal"].isin(["twin", "rest"]), "B", "A")
    assert ties(PanelSpec(), table) == [["guest 1", "guest 2"], ["same", "split"]]


def test_tied_proposals_get_identical_figures():
    table = by_label(fit(long(TWINS)).fund(3)).loc[["same", "split", "twin"]]
    assert (table.nunique() == 1).all()


def test_a_narrow_prior_shrinks_the_effects(call):
    wide, narrow = fit(call), fit(call, priors="tau_proposal=0.2")
    assert float(narrow.idata["posterior"]["tau_proposal"].max()) < 0.2
    assert narrow.table["effect"].std() < wide.table["effect"].std() / 2
    assert "tau_proposal=0.2" in repr(narrow)


@pytest.mark.parametrize("priors", ["tau=1", "sigma", {"sigma": -1}, {"leniency": "x"}, 3])
def test_unusable_priors_are_refused(call, priors):
    with pytest.raises(er.InputError, match="prior"):
        fit(call, priors=priors)


def test_the_draws_carry_the_users_labels_and_arviz_reads_them():
    table = er.simulate_call(12, 4, 3, panels=2).table
    ranking = fit(table)
    posterior = ranking.idata["posterior"]
    spreads = {"sigma", "tau_proposal", "tau_assessor", "tau_panel"}
    assert {"theta", "nu", "gamma", "rank", *spreads} <= set(posterior)
    for role in ("proposal", "assessor", "panel"):
        assert sorted(posterior[role].to_numpy()) == sorted(table[role].unique())
    assert (posterior["rank"].argmin("proposal") == posterior["theta"].argmax("proposal")).all()
    assert arviz_stats.summary(ranking.idata)["r_hat"].astype(float).max() <= 1.01


def test_results_cannot_be_changed(call):
    ranking = fit(call)
    table = ranking.table
    table.loc[0, "er"] = -1
    assert ranking.table.loc[0, "er"] >= 1
    with pytest.raises(ValueError, match="read-only"):
        ranking.idata["posterior"]["theta"].values[0, 0, 0] = 9
    with pytest.raises(AttributeError):
        ranking.data = None


def test_predictions_are_on_the_users_scale_when_low_is_best(call):
    tree = fit(call.assign(grade=7 - call["grade"]), best="low").predictive(100)
    predicted = tree["posterior_predictive"]["grade"].mean(["chain", "draw"])
    assert np.corrcoef(predicted, tree["observed_data"]["grade"])[0, 1] > 0.7
    assert tree["log_likelihood"].attrs["observation"] == "one vote"


def test_a_far_off_code_is_refused_however_often_it_comes(call):
    with pytest.raises(er.InputError, match="no_vote"):
        fit(call.assign(grade=call["grade"].mask(call.index % 5 == 0, 99)))


def test_a_joined_column_never_passes_for_the_mark_of_convergence(call):
    info = pd.DataFrame({"proposal": call["proposal"].unique(), "converged": "no", "er": "x"})
    assert list(fit(call, info=info).table)[-2:] == ["info_converged", "info_er"]


@pytest.mark.parametrize("design", ["one vote each", "one repeated vote", "learned, read once"])
def test_spreads_that_only_add_up_need_no_slow_sampler(design):
    votes = er.simulate_call(400, 20, 1 if design == "one vote each" else 3).table
    options = {}
    if design == "one repeated vote":
        votes, options = pd.concat([votes, votes[:1].assign(grade=3)]), {"repeated_votes": True}
    elif design == "learned, read once":
        options = {"leniency": "learned", "assessor_labels": "per-proposal"}
    diagnostics = er.fit_panel(votes, best="high", **options).diagnostics
    assert diagnostics.converged
    assert diagnostics.sampler == "metropolis"


def test_the_ordinal_noise_has_a_higher_floor_only_near_consensus():
    votes = er.simulate_call(30, 9, 4).table
    agreed = votes.assign(grade=votes.groupby("proposal")["grade"].transform("first"))
    spec = PanelSpec("ordinal", leniency="fixed")
    for table, floor in ((votes, 0.005), (agreed, 0.1)):
        data = read_votes(table, best="high")
        assert spec.build(data).spreads.bounds.floor == floor
        assert ("floor of 0.1" in " ".join(spec.describe(data))) == (floor == 0.1)
