import numpy as np
import pytest
from scipy import stats

from ermodel.checks.funnel import Funnel


def funnel(values, precision, average, risk):
    return Funnel(np.asarray(values, float), np.asarray(precision, float), average, risk, "", "")


def spread_out(risk):
    rng = np.random.default_rng(0)
    return funnel(rng.binomial(400, rng.beta(8, 72, 50)) / 400, np.full(50, 400), 0.1, risk)


def law(risk, size, spread):
    if not spread:
        return stats.binom(size, 0.1) if risk else stats.poisson(size / 10)
    if risk:
        weight = 0.09 / spread**2 - 1
        return stats.betabinom(size, weight / 10, 0.9 * weight)
    shape = (0.1 / spread) ** 2
    return stats.nbinom(shape, shape / (shape + size / 10))


@pytest.mark.parametrize("widened", [False, True])
@pytest.mark.parametrize("risk", [0.0, 1.0])
def test_a_count_is_outside_exactly_when_its_tail_is_rare(risk, widened):
    own, sizes = spread_out(risk), np.array([1, 2, 7, 30, 85, 400, 20_000])
    assert own.spread > 0
    for level in (0.95, 0.998):
        for size, low, high in zip(sizes, *own.limits(1.0 * sizes, level, widened), strict=True):
            counts, exact = np.arange(size + 1), law(risk, size, own.spread * widened)
            at_most = exact.pmf(counts).cumsum()
            at_least, tail = 1 - at_most + exact.pmf(counts), (1 - level) / 2
            assert ((counts / size < low) == (at_most < tail)).all()
            assert ((counts / size > high) == (at_least < tail)).all()


@pytest.mark.parametrize("widened", [False, True])
@pytest.mark.parametrize("risk", [0.0, 0.3, 1.0])
def test_those_counted_outside_are_those_drawn_outside(risk, widened):
    rng = np.random.default_rng(2)
    sizes = rng.integers(1, 300, 60)
    values = np.append(rng.binomial(sizes[1:], rng.beta(2, 10, 59)) / sizes[1:], 1)
    own = funnel(values, np.roll(sizes, -1), 0.17, risk)
    low, high = own.limits(own.precision, 0.95, widened)
    assert (own.outside(0.95, widened) == ((values < low) | (values > high))).all()
    assert own.outside(0.95, widened).any()


def test_known_risks_give_the_limits_of_their_cases():
    ratios, cases = funnel([1], [30], 1.0, 0.3), funnel([0.3], [100], 0.3, 1.0)
    limits = ratios.limits(ratios.precision, 0.95)
    assert 0.3 * limits == pytest.approx(cases.limits(cases.precision, 0.95))


def test_estimates_have_normal_limits():
    own = funnel([4, 5], [0.5, 1], 5.0, None)
    assert own.spread == 0
    assert own.limits(own.precision, 0.998)[1] == pytest.approx([11.1805, 8.0902], abs=1e-4)


def test_the_spread_is_recovered_and_an_outlier_does_not_hide_in_it():
    rng = np.random.default_rng(1)
    se = rng.uniform(0.2, 3, 4000)
    values = rng.normal(0, np.hypot(se, 2))
    values[0] = 1000
    own = funnel(values, 1 / se, 0.0, None)
    assert own.spread == pytest.approx(2, rel=0.06)
    assert own.outside(0.998, widened=True)[0]
    assert own.outside(0.95, widened=True).mean() == pytest.approx(0.05, abs=0.012)


def test_a_table_with_no_events_has_no_limits():
    assert not funnel([0, 0], [10, 20], 0.0, 1.0).has_limits
