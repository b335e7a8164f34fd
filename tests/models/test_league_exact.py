"""Leagues and surveys whose tables and flags follow from the data alone."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ermodel as er
from tests.leagues import by_label, league


def chances_of_the_two_highest(events, exposure):
    """Under the default's priors and heavy tails, on a grid over μ, τ and each log rate."""
    edges = np.linspace(-3, 3, 801)
    likelihood = stats.poisson.pmf(events, exposure * np.exp(edges[1:] - 3 / 800)[:, None])
    overall = np.log((events.sum() + 0.5) / exposure.sum())
    total, chances = 0, 0
    for tau in np.arange(0.02, 2, 0.04):
        mu = np.linspace(-1.6, 1.6, 65)
        scores = (edges - mu[:, None])[..., None] / (tau * np.array([1, 2.5, 10]))
        mass = np.diff(stats.norm.cdf(scores) @ [0.9, 0.09, 0.01])[..., None] * likelihood
        marginal = mass.sum(axis=1)
        weight = marginal.prod(axis=1) * stats.norm.pdf(mu, overall, 5) * np.exp(-4 * tau)
        mass /= marginal[:, None] + 1e-300
        below = (mass.cumsum(axis=1) - mass / 2).clip(1e-30)
        odds = (1 - below) / below
        none_above = below.prod(axis=2, keepdims=True) / below
        one_above = none_above * np.stack(
            [np.delete(odds, unit, 2).sum(axis=2) for unit in range(len(events))], axis=2
        )
        chances += weight @ (mass * (none_above + one_above)).sum(axis=1)
        total += weight.sum()
    return chances / total


@pytest.mark.slow
def test_the_chances_of_a_flag_are_those_of_brute_force():
    events, exposure = np.array([2, 9, 30, 14, 61, 20, 5]), np.array([3.0, 5, 20, 25, 60, 45, 4])
    flags = er.fit_league(league(events=events, exposure=exposure), best="low").flag(bottom=2)
    exact = chances_of_the_two_highest(events, exposure)
    assert by_label(flags)["p_bottom"].to_numpy() == pytest.approx(exact, abs=0.003)


@pytest.mark.parametrize("family", ["league", "sites"])
def test_no_seed_changes_a_table_or_a_flag(family):
    def table(seed):
        if family == "sites":
            ranking = er.fit_sites(er.simulate_survey(8, sd=0.1).table, seed=seed, draws=500)
        else:
            ranking = er.fit_league(er.simulate_league(30).table, best="high", seed=seed, draws=500)
        return ranking.flag(top=3).table

    pd.testing.assert_frame_equal(table(1), table(2), check_exact=True)
