"""One unit's effect given its count, against numerical integration of SciPy's densities."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, log_expit

from ermodel.models.league.likelihoods import Binomial, Poisson
from ermodel.models.league.population import Prior

# Events, size or exposure, and the prior's mean and SD.
CASES = [
    (0, 47, -2.5, 0.4),
    (47, 47, -2.5, 0.4),
    (0, 1, -6, 4),
    (1, 2, 0, 1),
    (3, 40, -2, 0.001),
    (2, 30, -2, 0.25),
    (30, 300, -3, 2),
    (0, 10**6, -2, 0.3),
    (900_000, 10**6, -3, 0.05),
]


def log_likelihood(kind, events, size, theta):
    """Without the terms that are free of θ."""
    if kind is Binomial:
        return events * log_expit(theta) + (size - events) * log_expit(-theta)
    return events * (theta + np.log(size)) - size * np.exp(theta)


def integrate(kind, events, size, mean, tau):
    """A fine grid over the posterior, the distribution function on it, and the log marginal."""
    theta = np.linspace(-40, 25, 20_001)
    for _ in range(3):
        log = log_likelihood(kind, events, size, theta) + stats.norm.logpdf(theta, mean, tau)
        inside = np.flatnonzero(log > log.max() - 30)
        grid, theta = theta, np.linspace(theta[inside[0] - 1], theta[inside[-1] + 1], 20_001)
    mass = np.exp(log - log.max())
    area = log.max() + np.log(mass.sum() * (grid[1] - grid[0]))
    return grid, (mass.cumsum() - mass / 2) / mass.sum(), area


def one_unit(kind, events, size, mean, tau, sign):
    prior = Prior(np.array([[sign * mean]], float), np.array([[tau]], float), None)
    return kind(sign, np.array([events], float), np.array([size], float)), prior


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("kind", [Binomial, Poisson])
@pytest.mark.parametrize("case", CASES)
class TestOneUnit:
    def test_quadrature_gives_the_marginal_likelihood(self, kind, case, sign):
        data, prior = one_unit(kind, *case, sign)
        found = data.log_marginal(prior, int(data.nodes(prior)[0]), np)
        assert found.item() == pytest.approx(integrate(kind, *case)[2], abs=2e-4)

    def test_draws_follow_the_conditional_distribution(self, kind, case, sign):
        data, prior = one_unit(kind, *case, sign)
        draws = sign * data.draw(prior, 100_000, np.random.default_rng(0)).ravel()
        grid, cdf, _ = integrate(kind, *case)
        gap = stats.kstest(draws, lambda x: np.interp(x, grid, cdf)).statistic
        assert gap < 0.004  # independent draws would pass this 92 times in 100


def test_draws_of_a_narrow_peak_are_far_more_even_than_independent_ones():
    data, prior = one_unit(Binomial, 8, 100, -2, 0.2, 1)
    draws = data.draw(prior, 20_000, np.random.default_rng(0)).ravel()
    grid, cdf, _ = integrate(Binomial, 8, 100, -2, 0.2)
    assert stats.kstest(draws, lambda x: np.interp(x, grid, cdf)).statistic < 2e-4


@pytest.mark.parametrize("kind", [Binomial, Poisson])
def test_the_mode_is_found_for_any_count_and_prior(kind):
    rng = np.random.default_rng(0)
    size = np.rint(10 ** rng.uniform(0, 6, 5000))
    events = rng.binomial(size.astype(int), expit(rng.normal(0, 6, 5000))).astype(float)
    prior = Prior(rng.normal(0, 5, 5000), 10 ** rng.uniform(-4, 1.3, 5000), None)
    peak = kind(1, events, size).peak(prior, np)[0]
    errors_from_the_mode = (peak.slope - peak.trials * peak.rate) * peak.width()
    assert np.abs(errors_from_the_mode).max() < 1e-3
