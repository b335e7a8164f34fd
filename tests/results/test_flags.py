"""Flags and shortlists."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from ermodel.api.draws import from_draws
from ermodel.api.league import fit_league
from ermodel.api.saved import load
from ermodel.api.sites import fit_sites
from ermodel.errors import InputError, NotConvergedError
from ermodel.studies.league import simulate_league
from ermodel.studies.survey import simulate_survey
from tests.calls import call, column, posterior
from tests.leagues import by_label, league, school_table, schools


def test_the_chance_of_either_end_is_the_closed_form():
    ranking = posterior([1.0, 0.0], draws=40_000)
    worst, best = ranking.flag(bottom=1), ranking.flag(top=1)
    assert column(worst, "p_bottom")["b"] == pytest.approx(norm.cdf(2**-0.5), abs=0.01)
    assert (worst.names, best.names) == (["b"], ["a"])
    assert ranking.flag(bottom=1, threshold=0.8).names == []


@pytest.mark.parametrize("seed", range(8))
def test_flags_follow_the_chances_and_grow_with_the_count(seed):
    means = np.random.default_rng(seed).integers(0, 6, 9).astype(float)
    ranking, earlier = posterior(means, seed=seed), set()
    for count in range(10):
        flags = ranking.flag(bottom=count)
        table = flags.table
        assert table["p_bottom"].sum() == pytest.approx(count)
        assert (table["flagged"] == (table["p_bottom"] > 0.5))[~table["borderline"]].all()
        assert not (table["flagged"] & table["borderline"]).any()
        assert by_label(flags).groupby(means)["flagged"].nunique().max() == 1
        assert earlier <= set(table["unit"][table["flagged"] | table["borderline"]])
        earlier = set(flags.names)
    assert len(earlier) == 9


def test_drawing_goes_on_until_a_close_flag_is_settled():
    ranking = fit_league(league(estimate=[0, 1, 3], se=1.0), best="high")
    easy = ranking.flag(bottom=1, threshold=0.9)
    chance = column(easy, "p_bottom")["u00"]
    close = ranking.flag(bottom=1, threshold=chance, cap=5_000_000)
    assert close.draws > easy.draws
    assert not easy.table["borderline"].any()


def test_a_unit_undecided_at_the_cap_is_marked_and_not_flagged():
    table = league(estimate=[0, 1e-7, 50], se=1.0)
    flags = fit_league(table, best="high").flag(bottom=1, cap=20_000)
    assert list(by_label(flags)["borderline"]) == [True, True, False]
    assert flags.names == []
    assert "2 units still too close to call" in flags.summary()


@pytest.mark.slow
def test_flags_do_not_depend_on_the_seed():
    names = [sorted(schools(seed=seed).flag(bottom=8).names) for seed in (1, 2, 3)]
    assert names[0]
    assert names[0] == names[1] == names[2]


def test_a_large_table_is_counted_exactly_at_its_boundary():
    draws = np.random.default_rng(0).normal(np.arange(600) / 20, 1, (400, 600))
    flags = from_draws(draws, best="high").flag(bottom="10%")
    chance = (draws.argsort().argsort() < 60).mean(axis=0)
    table = flags.table.astype({"unit": int}).sort_values("unit")
    assert table["p_bottom"].to_numpy() == pytest.approx(chance)


@pytest.mark.parametrize("by", ["chance", "count"])
def test_identical_hospitals_tie_and_nobody_is_flagged(by):
    flags = fit_league(league(events=[5] * 10, size=100), best="low").flag(bottom=6, by=by)
    assert set(flags.table["er"]) == {5.5}
    assert set(flags.table["p_bottom"]) == {0.6}
    assert not flags.table[["flagged", "borderline"]].any(axis=None)
    assert "Nobody is flagged: all units tie." in flags.findings


def test_twins_at_the_bottom_cannot_both_be_probably_the_worst():
    flags = posterior([0.0, 0.0, 4.0]).flag(bottom=1)
    assert not flags.table[["flagged", "borderline"]].any(axis=None)


@pytest.mark.parametrize("method", ["bayes", "empirical"])
def test_by_count_takes_the_worst_pooled_estimates(method):
    ranking = schools(method=method, centre="quadratic")
    ordered = list(ranking.table.sort_values("effect")["unit"])
    assert set(ranking.flag(bottom=5, by="count").names) == set(ordered[:5])
    assert set(ranking.flag(top=5, by="count").names) == set(ordered[-5:])


def test_by_count_never_breaks_a_tie():
    flags = posterior([0.0, 2.0, 2.0, 5.0]).flag(bottom=2, by="count")
    assert flags.names == ["a"]
    assert not flags.table["borderline"].any()
    assert "tie across the boundary" in flags.summary()


def test_a_shortlist_holds_those_with_a_fair_chance():
    shortlist = fit_sites(simulate_survey(20).table).shortlist(top=3)
    table = shortlist.table
    assert set(shortlist.names) == set(table["site"][table["p_top"] > 0.2])
    assert shortlist.contenders == (table["rank_q05"] <= 3).sum() > len(shortlist.names)
    assert (
        f"{shortlist.contenders} sites with a 90% rank interval that reaches" in shortlist.summary()
    )


def test_proposals_can_be_flagged_too():
    flags = call().flag(bottom=3)
    assert flags.names[0] == flags.table["proposal"].iloc[-1]
    assert flags.differences is None


def test_differences_name_those_whom_a_constant_centre_treats_otherwise():
    table = simulate_league(30, shape="steepening", sizes=(4, 400), seed=1).table
    curved, plain = (
        fit_league(table, best="high", method="empirical", centre=centre).flag(bottom=6)
        for centre in ("quadratic", "constant")
    )
    assert set(curved.differences["unit"]) == set(curved.names) ^ set(plain.names) != set()
    assert plain.differences is None


def test_an_unconverged_fit_decides_only_if_the_user_insists_and_then_says_so():
    ranking = fit_league(school_table()[:8], best="high", max_draws=40)
    for decide in (ranking.flag, ranking.shortlist):
        with pytest.raises(NotConvergedError):
            decide(top=2)
        decision = decide(top=2, allow_unconverged=True, cap=100)
        assert "NOT CONVERGED" in decision.findings[-1]
        assert not decision.table["converged"].any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "which end"),
        ({"top": 1, "bottom": 1}, "which end"),
        ({"bottom": 4}, "up to the 3 that are ranked"),
        ({"bottom": 0.1}, "whole number"),
        ({"bottom": True}, "whole number"),
        ({"top": -1}, "whole number"),
        ({"top": 1, "threshold": 50}, "between 0 and 1"),
        ({"top": 1, "threshold": 0.6, "by": "count"}, "for flags by chance"),
        ({"top": 1, "by": "rank"}, "must be one of"),
    ],
)
def test_bad_requests_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        posterior([0.0, 1.0, 2.0]).flag(**options)


@pytest.mark.parametrize(
    "fit",
    [
        lambda: fit_league(school_table()[:10], best="low", centre="mixture"),
        lambda: schools(method="empirical"),
        lambda: fit_sites(simulate_survey(8, sd=0.5, by_visit=True).table),
        lambda: fit_sites(simulate_survey(8, sd=0.5).table, method="empirical"),
        lambda: posterior([0.0, 1.0, 1.0, 3.0]),
    ],
)
@pytest.mark.slow
def test_a_loaded_fit_repeats_its_flags_and_their_record(fit, tmp_path):
    ranking = fit()
    ranking.save(tmp_path / "fit.nc")
    before, after = (each.flag(bottom=2) for each in (ranking, load(tmp_path / "fit.nc")))
    pd.testing.assert_frame_equal(before.table, after.table)
    assert before.record.sha256 == after.record.sha256
    assert json.loads(json.dumps(after.terms))["threshold"] == 0.5
