"""The empirical method for estimates."""

import numpy as np
import pytest
from scipy import stats
from scipy.optimize import minimize

from ermodel.api.league import fit_league
from ermodel.families.league.empirical import Empirical
from ermodel.families.league.hierarchy import UnitData
from ermodel.families.league.likelihoods import Normal
from ermodel.studies.league import simulate_league
from tests.leagues import by_label, league, school_table, schools


def test_equal_errors_give_the_closed_form():
    y = np.array([1.0, 4, 2, 9, 7, 3])
    table = by_label(fit_league(league(estimate=y, se=2.0), best="low", method="empirical"))
    trust = 1 - 4 / y.var()
    pooled = y.mean() + trust * (y - y.mean())
    sd = np.sqrt(4 * trust + (1 - trust) ** 2 * y.var() / 6)
    assert table["estimate"].to_numpy() == pytest.approx(pooled, abs=1e-3)
    assert table["effect"].to_numpy() == pytest.approx(-pooled, abs=1e-3)
    assert table["estimate_high"].to_numpy() == pytest.approx(pooled + 1.645 * sd, abs=0.03)


def test_a_changing_spread_is_at_the_maximum_of_the_full_likelihood():
    table = simulate_league(widening=2, sizes=(20, 400)).table
    z = stats.zscore(np.log(table["size"]), ddof=1)

    def loss(x):
        sd = np.hypot(x[3] * np.exp(x[4] * z), table["se"])
        return -stats.norm.logpdf(table["estimate"], np.polyval(x[2::-1], z), sd).sum()

    ranking = fit_league(table, best="high", method="empirical", centre="quadratic", spread="size")
    fit = ranking.posterior.model.fits["quadratic"]
    assert [*fit.beta, fit.tau, fit.delta] == pytest.approx(
        minimize(loss, [0, 0, 0, 1, 0]).x, abs=2e-3
    )


@pytest.mark.parametrize("seed", range(30))
def test_tau_is_at_the_highest_peak_even_with_very_unequal_errors(seed):
    rng = np.random.default_rng(seed)
    se = 10 ** rng.uniform(-2, 1, 6)
    y = rng.normal(0, np.hypot(se, rng.choice([0, 0.1, 3], 6)))

    def profile(tau):
        variance = np.atleast_1d(tau)[:, None] ** 2 + se**2
        mean = (y / variance).sum(axis=1, keepdims=True) / (1 / variance).sum(axis=1, keepdims=True)
        return stats.norm.logpdf(y, mean, np.sqrt(variance)).sum(axis=1)

    tau = Empirical(UnitData(Normal(1, y, se)), ["constant"]).fits["constant"].tau
    assert profile(tau)[0] >= profile(np.geomspace(1e-5, 100, 2000)).max() - 1e-4


def test_the_mixture_averages_the_estimates_by_weight():
    mixture = schools(method="empirical", centre="mixture")
    blend = sum(
        weight * by_label(schools(method="empirical", centre=centre))["estimate"]
        for centre, weight in mixture.akaike_weights.items()
    )
    assert by_label(mixture)["estimate"].to_numpy() == pytest.approx(blend)


@pytest.mark.parametrize("by", ["chance", "count"])
def test_nobody_is_flagged_when_size_alone_would_decide(by):
    table = school_table()
    table["estimate"] = np.log(table["size"]) + np.resize([0.01, -0.01], len(table))
    flags = fit_league(table, best="high", method="empirical", centre="quadratic").flag(
        bottom=5, by=by
    )
    assert flags.table["p_bottom"].max() > 0.9
    assert not flags.table["flagged"].any()
    assert "estimated as zero, so size alone would decide" in flags.summary()


def test_a_unit_with_next_to_no_error_keeps_its_estimate():
    table = league(
        estimate=[1, 1.1, 5, 3, 2, 1], se=[1e-9, 1, 1, 1, 1, 100], size=[1e6, 4, 5, 6, 7, 1]
    )
    ranking = fit_league(table, best="low", method="empirical", centre="quadratic", spread="size")
    assert by_label(ranking)["estimate"]["u00"] == pytest.approx(1, abs=1e-4)


def test_the_default_curve_is_a_random_effect_in_units_of_tau():
    table = school_table()
    y, z = table["estimate"].to_numpy(), stats.zscore(np.log(table["size"].to_numpy()), ddof=1)
    shape = np.eye(len(y)) + np.outer(z, z) + 0.3**2 * np.outer(z**2, z**2)

    def covariance(tau):
        return tau**2 * shape + np.diag(table["se"] ** 2)

    def loss(x):
        return -stats.multivariate_normal.logpdf(y - x[0], cov=covariance(x[1]))

    level, tau = minimize(loss, [0, 1]).x
    pooled = level + tau**2 * shape @ np.linalg.solve(covariance(tau), y - level)
    ranking = schools(method="empirical")
    assert ranking.coefficients.value["tau"] == pytest.approx(tau, abs=1e-3)
    assert by_label(ranking)["estimate"].to_numpy() == pytest.approx(pooled, abs=1e-3)


def test_with_no_spread_the_default_curve_is_level_and_all_tie():
    table = school_table().assign(estimate=np.resize([0.01, -0.01], 40))
    flags = fit_league(table, best="high", method="empirical").flag(bottom=5)
    assert flags.table["er"].to_numpy() == pytest.approx(20.5)
    assert "so all units tie" in flags.summary()
