"""The fast sampler, and the stream of further draws."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ermodel as er
from ermodel.families import noise
from ermodel.families.imports import pm
from ermodel.sampling.extension import converge
from ermodel.sampling.importance import Importance, fixed_rng
from ermodel.sampling.metropolis import Metropolis
from ermodel.sampling.settings import Settings

VOTES = er.simulate_call(15, 5, 3, seed=4).table


def test_the_fast_sampler_draws_from_known_skewed_distributions():
    with pm.Model() as model:
        pm.Gamma("gamma", 1.5, 1e-3)
        pm.Beta("beta", 0.7, 4)
        pm.Normal("far", [40, -40], 0.01, shape=2)
    chains = converge(Metropolis(Importance(lambda: model, 500), Settings(draws=5000)))
    values, ess = chains.run.flat(), chains.diagnostics.ess_bulk
    assert ess > 5000
    known = [
        (values["gamma"], stats.gamma(1.5, scale=1e3)),
        (values["beta"], stats.beta(0.7, 4)),
        (values["far"][:, 1], stats.norm(-40, 0.01)),
    ]
    for draws, exact in known:
        assert stats.kstest(draws, exact.cdf).statistic < stats.kstwo.isf(0.001, int(ess))


def test_even_points_integrate_a_bent_ridge():
    with pm.Model() as model:
        x = pm.Normal("x")
        pm.Normal("y", x**2 / 2, 0.3)
    values, weights = Importance(lambda: model, 500).even_points(2**14, [fixed_rng()])
    assert weights.sum() ** 2 / (weights @ weights) > len(weights) / 3
    assert np.average(values["y"], weights=weights) == pytest.approx(0.5, abs=0.01)


@pytest.mark.slow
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
