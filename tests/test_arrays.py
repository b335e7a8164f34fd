"""When two numbers count as equal."""

import numpy as np

from ermodel.arrays import snapped


def test_neighbouring_floats_are_equal_wherever_they_lie():
    values = np.random.default_rng(0).normal(size=100_000)
    one, other = snapped(np.append(values, np.nextafter(values, 9))).reshape(2, -1)
    assert np.array_equal(one, other)
    assert len(set(one)) == len(values)


def test_what_is_left_of_a_cancelled_sum_is_zero():
    assert len(set(snapped(np.array([0.1 + 0.2 - 0.3, 0.0, -0.0, 1.0])))) == 2


def test_small_values_beside_large_ones_stay_apart():
    assert len(set(snapped(np.array([1e-4, 1.001e-4, 1e6])))) == 3
