"""The fast sampler, and the stream of further draws."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ermodel as er
from ermodel.models import noise
from ermodel.models.imports import pm
from ermodel.ranks.looks import Looks
from ermodel.sampling.extension import converge
from ermodel.sampling.metropolis import Metropolis
from ermodel.sampling.posterior import Posterior
from ermodel.sampling.settings import Settings

VOTES = er.simulate_call(15, 5, 3, seed=4).table


def test_the_fast_sampler_draws_from_known_skewed_distributions():
    with pm.Model() as model:
        pm.Gamma("gamma", 1.5, 1e-3)
        pm.Beta("beta", 0.7, 4)
        pm.Normal("far", [40, -40], 0.01, shape=2)
    chains = converge(Metropolis(lambda: model, 500, Settings(draws=5000)))
    values, ess = chains.run.flat(), chains.diagnostics.ess_bulk
    assert ess > 5000
    known = [
        (values["gamma"], stats.gamma(1.5, scale=1e3)),
        (values["beta"], stats.beta(0.7, 4)),
        (values["far"][:, 1], stats.norm(-40, 0.01)),
    ]
    for draws, exact in known:
        assert stats.kstest(draws, exact.cdf).statistic < stats.kstwo.isf(0.001, int(ess))


def third_look(posterior):
    return next(itertools.islice(Looks(posterior), 2, None)).ranks


def test_further_draws_follow_from_the_stored_arrays_settings_and_seed():
    ranking = er.fit_panel(VOTES, best="high")
    rebuilt = Posterior(
        ranking.spec.build(ranking.data), ranking.settings, ranking.posterior.chains
    )
    assert np.array_equal(third_look(ranking.posterior).mean, third_look(rebuilt).mean)


def test_decisions_change_neither_the_ranking_nor_each_other():
    one, other = (er.fit_panel(VOTES, best="high") for _ in range(2))
    forward = [one.fund(places).table for places in range(2, 8)]
    backward = [other.fund(places).table for places in reversed(range(2, 8))]
    for first, second in zip(forward, reversed(backward), strict=True):
        pd.testing.assert_frame_equal(first, second, check_exact=True)
    pd.testing.assert_frame_equal(one.table, er.fit_panel(VOTES, best="high").table)


def test_the_number_of_cores_changes_nothing(monkeypatch):
    tables = []
    for cores in (1, 5):
        monkeypatch.setattr("os.cpu_count", lambda cores=cores: cores)
        tables.append(er.fit_panel(VOTES, best="high").fund(4).table)
    pd.testing.assert_frame_equal(*tables, check_exact=True)


def test_the_stated_errors_match_the_scatter_between_seeds():
    looks = [er.fit_panel(VOTES, best="high", seed=seed).looks.first.ranks for seed in range(25)]
    for figures in ([(t.mean, t.error) for t in looks], [t.at_most(5) for t in looks]):
        values, errors = np.moveaxis(figures, 1, 0)
        ratio = np.sqrt(values.var(axis=0, ddof=1).sum() / np.square(errors).mean(axis=0).sum())
        assert 0.7 < ratio < 1.3


@pytest.mark.parametrize(("tau", "reused"), [(0.15, False), (3, True)])
def test_a_large_table_gains_from_further_rounds_as_its_errors_say(tau, reused):
    rng, size = np.random.default_rng(1), np.geomspace(4, 400, 1200).round()
    table = pd.DataFrame({"unit": range(len(size)), "size": size, "se": 5 / np.sqrt(size)})
    table["estimate"] = rng.normal(0, np.hypot(tau, table["se"]))
    fits = [er.fit_league(table, best="high", seed=seed) for seed in range(6)]
    assert all((fit.posterior._reuse > 1) == reused for fit in fits)
    first, second = ([fit.looks._look(n).ranks for fit in fits] for n in (0, 1))
    before, after = (
        np.var([t.mean for t in own], axis=0, ddof=1).mean() for own in (first, second)
    )
    assert np.mean([t.error**2 for t in second]) < 0.8 * np.mean([t.error**2 for t in first])
    assert after < 1.5 * before
    assert 0.5 < np.sqrt(after / np.mean([t.error**2 for t in second])) < 1.5


def test_noise_is_even_down_each_column_and_independent_along_each_row():
    rng = np.random.default_rng(0)
    assert (
        np.abs(np.sort(noise.uniform((100, 3), rng), axis=0).T - np.arange(100) / 100).max() < 0.011
    )
    one, other = noise.normal((5000, 2), rng), noise.normal((5000, 2), rng)
    assert abs(np.corrcoef(one[:, 0] ** 2, other[:, 0] ** 2)[0, 1]) < 0.06
    rows = np.array([noise.normal((8, 2), rng)[3] for _ in range(4000)])
    assert stats.kstest(rows[:, 0], "norm").pvalue > 0.001
    assert stats.kstest(rows.sum(axis=1) / np.sqrt(2), "norm").pvalue > 0.001
