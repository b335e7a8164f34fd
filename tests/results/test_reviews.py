from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

from ermodel.api.league import fit_league
from ermodel.api.panel import fit_panel
from ermodel.api.saved import load
from ermodel.errors import InputError
from ermodel.families.own import OwnSpec
from ermodel.results.families.panel import PanelRanking
from ermodel.sampling.posterior import restore
from ermodel.studies.call import simulate_call
from tests.calls import call, graded, panels, posterior

CHECKS = ("assessors", "reliability", "design")


def fit(table, **options):
    return fit_panel(table, **{"best": "high", "scale": "1-9", "quiet": True, **options})


def cast():
    """Everybody grades fairly but `kind` and `erratic`; `picky` reads only the best ten."""
    rng = np.random.default_rng(0)
    quality = np.linspace(3, 7, 40)
    grades = {name: rng.normal(quality, 0.3) for name in ("a", "b", "c", "picky", "kind")}
    grades |= {"kind": grades["kind"] + 1, "erratic": quality + np.resize([1, -1], 40)}
    table = pd.DataFrame(grades).rename_axis("proposal").reset_index()
    table = table.melt("proposal", var_name="assessor", value_name="grade")
    return table.query("assessor != 'picky' or proposal >= 30")


@cache
def assessors(**options):
    table = cast().eval("grade = 10 - grade") if options.get("best") == "low" else cast()
    return fit(table, **options).assessors().table.set_index("assessor")


@pytest.mark.parametrize("leniency", ["fixed", "learned"])
def test_leniency_finds_the_kind_assessor_and_not_the_one_with_the_best_proposals(leniency):
    table = assessors(leniency=leniency)
    assert (table.index[0], table["mean_grade"].idxmax()) == ("kind", "picky")
    assert list(table.index[table["leniency_low"] > 0]) == ["kind"]
    assert table.loc["kind", "stands_out"] == "kind"
    ahead = table["leniency"] - table.loc[["a", "b", "c"], "leniency"].mean()
    assert list(ahead[["kind", "picky"]]) == pytest.approx([1, 0], abs=0.25)
    assert table.loc["picky", "votes"] == 10


def test_straying_finds_the_erratic_assessor_and_not_the_kind_one():
    straying = assessors(leniency="fixed")["straying"]
    assert straying["erratic"] > 2 * straying.drop("erratic").max()


def test_kinder_is_positive_whichever_end_is_best():
    high, low = assessors(leniency="learned"), assessors(best="low")
    pd.testing.assert_frame_equal(low.eval("mean_grade = 10 - mean_grade"), high, atol=0.02)


def test_reliability_is_that_of_the_simulation():
    table = simulate_call(1000, 12, 4, whole_grades=False).table.eval("grade = grade + 6")
    found = fit(table, scale="1-18").reliability()
    assert found.rankability == pytest.approx(0.81 / (0.81 + 0.49 / 4), abs=0.02)
    assert found.ranking.rankability == found.rankability
    assert found.icc_average == pytest.approx(4 * found.icc / (1 + 3 * found.icc))
    assert list(found.table["value"]) == [found.icc, found.icc_average, found.rankability]
    assert "usual 4 votes" in found.findings[1]


def test_leagues_and_draws_have_rankability_alone():
    estimates = np.random.default_rng(0).normal(0, 2, 300)
    table = pd.DataFrame({"unit": range(300), "estimate": estimates, "se": 1})
    columns = {name: name for name in table}
    league = fit_league(table, **columns, best="high", method="empirical", quiet=True)
    assert league.reliability().rankability == pytest.approx(1 - 1 / estimates.var(), abs=0.01)
    certain = posterior([0, 100, 200]).reliability()
    assert certain.table[["measure", "value"]].round(2).values.tolist() == [["rankability", 1]]


@pytest.mark.parametrize("check", ["assessors", "design", "influence", "sensitivity"])
def test_a_fit_without_votes_has_no_other_checks(check):
    assert hasattr(call(), check)
    assert not hasattr(posterior([0, 1]), check)


def test_the_design_names_thin_proposals_and_unlinked_groups():
    ranking = graded(a=[5, 4, 5, 5], b=[3, 3, 2, 3], c=[4, 4, 4], d=[2, 1], e=[1, 2, 2, 3])
    table = ranking.design().table
    assert list(table.query("few_votes")["proposal"]) == ["d"]
    assert "link every proposal" in str(ranking.design())

    design = panels(False).design()
    assert design.table.groupby("linked_group")["panel"].agg(set).tolist() == [{"A"}, {"B"}]
    assert list(design.groups["proposals"]) == [10, 10]
    assert "rest on the prior" in design.findings[0]
    assert "not ranked: 1 proposal" in call().design().findings[-1]


def test_tied_grades_have_no_leniency_and_no_reliability():
    ranking = graded(a=[4, 4], b=[4, 4])
    assert not ranking.assessors().table.select_dtypes("float").iloc[:, 1:].to_numpy().any()
    assert ranking.reliability().rankability == 0
    assert "There is no ICC" in str(ranking.reliability())


def test_a_loaded_fit_gives_the_same_answers(tmp_path):
    call().save(tmp_path / "call.nc")
    loaded = load(tmp_path / "call.nc")
    for check in CHECKS:
        assert str(getattr(loaded, check)()) == str(getattr(call(), check)())


def test_a_model_of_one_s_own_has_all_but_leniency():
    fitted, spec = call(), OwnSpec("mine.py")
    chains = fitted.posterior.chains
    run = replace(chains.run, values={"theta": fitted.idata["posterior"]["theta"].to_numpy()})
    draws = restore(spec.build(fitted.data), fitted.settings, replace(chains, run=run))
    own = PanelRanking(fitted.data, spec, draws)

    assert own.assessors().table["leniency"].isna().all()
    assert "leniency is blank" in own.assessors().findings[0]
    assert sorted(own.assessors().table["gap"]) == sorted(fitted.assessors().table["gap"])
    assert own.reliability().rankability == pytest.approx(fitted.reliability().rankability, 0.02)
    with pytest.raises(InputError, match="does not hold the code"):
        own.influence(5)
    refits = own.sensitivity(5, vary="wider").refits
    assert list(refits["variant"]) == ["default model", "wider priors"]
    assert (refits["changed"][0], "its own priors" in refits["note"][1]) == (0, True)


@pytest.mark.parametrize("check", CHECKS)
def test_separate_panels_each_have_their_answer(check):
    found = getattr(panels(True), check)()
    own = found.table.query("panel == 'B'").reset_index(drop=True)
    alone = getattr(panels(True)["B"], check)().table
    pd.testing.assert_frame_equal(own[alone.columns], alone)
    assert f"Panel B: {check.title()}" in str(found)


def test_printing_cuts_long_tables_and_keeps_labels_inert():
    table = cast().replace({"assessor": {"kind": "\x1b[2Jkind"}})
    text = fit(table).assessors().summary(rows=2)
    assert "\\x1b[2Jkind" in text
    assert "... 4 more" in text
