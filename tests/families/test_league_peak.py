"""One unit's effect given its count, against numerical integration of SciPy's densities."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, log_expit

from ermodel.families.league.likelihoods import Binomial, Normal, Poisson
from ermodel.families.league.population import UnitPrior
from ermodel.families.league.risks import AtRisk
from ermodel.families.league.tails import HEAVY, NORMAL
from ermodel.tables.league import Risks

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
    prior = UnitPrior(np.array([[sign * mean]], float), np.array([[tau]], float), None)
    return kind(sign, np.array([events], float), np.array([size], float)), prior


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("kind", [Binomial, Poisson])
@pytest.mark.parametrize("case", CASES)
class TestOneUnit:
    def test_quadrature_gives_the_marginal_likelihood(self, kind, case, sign):
        data, prior = one_unit(kind, *case, sign)
        found = data.log_marginal(prior, int(data.nodes(prior).item()), np)
        assert found.item() == pytest.approx(integrate(kind, *case)[2], abs=2e-4)

    def test_draws_follow_the_conditional_distribution(self, kind, case, sign):
        data, prior = one_unit(kind, *case, sign)
        draws = sign * data.given(prior, NORMAL).draw(100_000, np.random.default_rng(0)).ravel()
        grid, cdf, _ = integrate(kind, *case)
        gap = stats.kstest(draws, lambda x: np.interp(x, grid, cdf)).statistic
        assert gap < 0.004  # independent draws would pass this 92 times in 100

    def test_the_normal_score_gives_the_conditional_distribution(self, kind, case, sign):
        data, prior = one_unit(kind, *case, sign)
        grid, cdf, _ = integrate(kind, *case)
        above = data.given(prior, NORMAL).above(sign * grid[:, None, None]).ravel()
        # The documented limit: no events under a very wide prior make a cliff, and not a peak.
        limit = 1e-4 if data.peak(prior, np)[0].width() < 1 else 5e-3
        assert np.abs(above - (cdf if sign < 0 else 1 - cdf)).max() < limit


def test_draws_of_a_narrow_peak_are_far_more_even_than_independent_ones():
    data, prior = one_unit(Binomial, 8, 100, -2, 0.2, 1)
    draws = data.given(prior, NORMAL).draw(20_000, np.random.default_rng(0)).ravel()
    grid, cdf, _ = integrate(Binomial, 8, 100, -2, 0.2)
    assert stats.kstest(draws, lambda x: np.interp(x, grid, cdf)).statistic < 2e-4


@pytest.mark.parametrize("kind", [Binomial, Poisson])
def test_the_mode_is_found_for_any_count_and_prior(kind):
    rng = np.random.default_rng(0)
    size = np.rint(10 ** rng.uniform(0, 6, 5000))
    events = rng.binomial(size.astype(int), expit(rng.normal(0, 6, 5000))).astype(float)
    prior = UnitPrior(rng.normal(0, 5, 5000), 10 ** rng.uniform(-4, 1.3, 5000), None)
    peak = kind(1, events, size).peak(prior, np)[0]
    errors_from_the_mode = (peak.slope - peak.expected) * peak.width()
    assert np.abs(errors_from_the_mode).max() < 1e-3


def patients(count, died, mean, sd):
    """One unit's data as a function of the sign, and its log likelihood, patient by patient."""
    offset = mean + sd * stats.norm.ppf((np.arange(count) + 0.5) / count)
    risks = Risks.of(np.zeros(count, dtype=int), expit(offset), np.ones(count))
    return (
        lambda sign: AtRisk.of(sign, np.array([1.0 * died]), risks),
        lambda t: died * t + log_expit(-t[:, None] - offset).sum(axis=1),
    )


def counts(kind, events, size):
    return (
        lambda sign: kind(sign, np.array([1.0 * events]), np.array([1.0 * size])),
        lambda t: log_likelihood(kind, events, size, t),
    )


def estimate(y, se):
    return (
        lambda sign: Normal(sign, np.array([y]), np.array([se])),
        lambda t: stats.norm.logpdf(y, t, se),
    )


# The unit, and the prior's mean and τ.
HEAVY_CASES = {
    "an outlying estimate": (estimate(1.0, 0.2), 0, 0.1),
    "an outlying count": (counts(Poisson, 38, 20), 0, 0.04),
    "no deaths": (counts(Binomial, 0, 19), -3, 0.3),
    "nothing counted": (counts(Poisson, 0, 2), 0, 1),
    "all dead": (counts(Binomial, 6, 6), -1, 0.5),
    "one risk": (patients(50, 25, -0.7, 0), 0, 0.3),
    "three patients": (patients(3, 3, -1, 3), 0.1, 0.4),
    "no deaths at uneven risks": (patients(40, 0, -3, 1.2), 0, 0.3),
    "many uneven risks": (patients(300, 75, -2, 1.2), 0, 0.15),
}


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("name", HEAVY_CASES)
def test_heavy_tails_give_the_conditional_distribution_and_draws_from_it(name, sign):
    (data, log_own), mean, tau = HEAVY_CASES[name]
    t = mean + np.linspace(-60, 60, 24_001) * tau
    log = log_own(t)
    mixture = stats.norm.pdf(t[:, None], mean, tau * np.array([1, 2.5, 10])) @ [0.9, 0.09, 0.01]
    mass = np.exp(log - log.max()) * mixture
    cdf = (mass.cumsum() - mass / 2) / mass.sum()

    given = data(sign).given(UnitPrior(np.array([[sign * mean]]), np.array([[tau]]), None), HEAVY)
    above = given.above(sign * t[:, None, None]).ravel()
    cliff = name in ("all dead", "three patients")  # where the widest component has real weight
    assert np.abs(above - (cdf if sign < 0 else 1 - cdf)).max() < (2e-3 if cliff else 3e-4)
    assert given.above(np.array([[[-np.inf]], [[np.inf]]])).ravel() == pytest.approx(
        [1, 0], abs=1e-6
    )
    draws = sign * given.draw(100_000, np.random.default_rng(0)).ravel()
    assert stats.kstest(draws, lambda x: np.interp(x, t, cdf)).statistic < 0.004


def test_some_units_can_be_taken_from_the_conditional_distribution():
    rng = np.random.default_rng(0)
    unit = np.repeat(np.arange(5), [1, 2, 9, 30, 80])
    risks = Risks.of(unit, rng.uniform(0, 0.6, len(unit)), np.ones(len(unit)))
    prior = UnitPrior(rng.normal(0, 0.2, (3, 5)), rng.uniform(0.1, 0.5, (3, 1)), None)
    given = AtRisk.of(-1, np.array([1.0, 0, 4, 9, 40]), risks).given(prior, HEAVY)
    effects, some = rng.normal(0, 0.4, (7, 3, 5)), np.array([4, 1])
    expected = given.above(effects)[..., some]
    assert given.take(some).above(effects[..., some]) == pytest.approx(expected, abs=1e-4)
