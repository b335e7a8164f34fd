from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.special import ndtr

from ermodel.decisions.merit import merit_chances
from tests.calls import call, posterior

PUBLISHED = [
    *[(8, 9.3), (5.4, 8.5), (5.3, 7.5), (4.7, 6.3), (3, 6)],
    *[(2, 6), (0, 4.8), (0, 2), (0, 1.5), (0, 1)],
]


def possible_tops(best, worst, places):
    """Every set of that size in which no outsider dominates a member, as rows of 0 and 1."""
    units = np.arange(len(best))
    sets = (np.isin(units, chosen) for chosen in combinations(units, places))
    return np.array([s for s in sets if not (worst[~s, None] < best[s]).any()], dtype=float)


def best_guarantee(sets, places):
    count, units = sets.shape
    return -linprog(
        [0] * units + [-1],
        A_ub=np.column_stack([-sets, np.ones(count)]),
        b_ub=np.zeros(count),
        A_eq=[[1] * units + [0]],
        b_eq=[places],
        bounds=[(0, 1)] * units + [(None, None)],
    ).fun


def assert_fair(chance, best, worst, places):
    assert chance.sum() == pytest.approx(places, abs=1e-9)
    assert ((chance >= 0) & (chance <= 1)).all()
    dominates = worst[:, None] < best
    assert not (dominates & (chance[:, None] < 1) & (chance > 0)).any()
    no_worse = (best[:, None] <= best) & (worst[:, None] <= worst)
    assert not (no_worse & (chance[:, None] < chance - 1e-6)).any()
    assert not (no_worse & no_worse.T & (chance[:, None] != chance)).any()


def test_the_published_example_attains_its_guarantee():
    worst, best = -np.array(PUBLISHED).T
    chance = merit_chances(best, worst, 4)
    assert (possible_tops(best, worst, 4) @ chance).min() == pytest.approx(2.5)
    assert chance == pytest.approx([1, 0.75, 0.75, 0.5, 0.5, 0.5, 0, 0, 0, 0])
    assert_fair(chance, best, worst, 4)


@pytest.mark.parametrize("seed", range(120))
def test_the_guarantee_is_that_of_a_program_over_every_set(seed):
    rng = np.random.default_rng(seed)
    units = int(rng.integers(2, 11))
    places = int(rng.integers(1, units))
    ends = rng.integers(0, 9, (2, units)) if seed % 2 else rng.uniform(size=(2, units))
    best, worst = np.sort(ends, axis=0)
    chance, sets = merit_chances(best, worst, places), possible_tops(best, worst, places)
    assert (sets @ chance).min() == pytest.approx(best_guarantee(sets, places), abs=1e-6)
    assert_fair(chance, best, worst, places)
    order = rng.permutation(units)
    assert list(merit_chances(best[order], worst[order], places)) == list(chance[order])


def test_intervals_that_touch_do_not_dominate():
    assert list(merit_chances(np.array([1, 2]), np.array([2, 3]), 1)) == [0.5, 0.5]
    assert list(merit_chances(np.array([1, 2.1]), np.array([2, 3]), 1)) == [1, 0]


def test_five_thousand_intervals_get_fair_chances():
    rng = np.random.default_rng(0)
    mean, half = rng.normal(size=5000), 0.3 * rng.lognormal(0, 0.3, 5000)
    best, worst = np.rint(5000 * ndtr([mean - half, mean + half]))
    assert_fair(merit_chances(best, worst, 1500), best, worst, 1500)


def test_a_decision_runs_on_the_intervals_in_its_table():
    table = call().fund(6, rule="merit").table
    best, worst = table["rank_q25"].to_numpy(), table["rank_q75"].to_numpy()
    assert list(table["chance"]) == pytest.approx(merit_chances(best, worst, 6))
    assert not table["borderline"].any()


def test_chances_that_hang_on_monte_carlo_error_are_marked():
    decision = posterior(np.linspace(2, 0, 20), draws=100).fund(6, rule="merit")
    assert decision.table["borderline"].any()
    assert "marked borderline" in decision.summary()
