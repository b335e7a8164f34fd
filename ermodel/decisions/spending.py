"""Each entrant's chance when money is spent in a random order."""

from math import prod

import numpy as np

from ermodel.arrays import Bools, Floats
from ermodel.decisions.budget import Money

MOST_STATES = 2**18  # sets of winners that are enumerated; equal costs count as one
SIMULATED_CELLS, FEWEST_ORDERS, MOST_ORDERS = 10_000_000, 4_000, 250_000


def spend(costs: Money, money: int, skip: bool) -> Bools:
    """Who is paid, for each row of costs in the order drawn.

    Spending stops at the first that does not fit; with `skip`, it goes on to cheaper ones.
    """
    if not skip:
        return np.asarray(costs.cumsum(axis=1) <= money, dtype=bool)
    paid, left = np.zeros(costs.shape, dtype=bool), np.full(len(costs), money, dtype=costs.dtype)
    for turn, cost in enumerate(costs.T):
        paid[:, turn] = cost <= left
        left -= cost * paid[:, turn]
    return paid


def spending_chances(costs: Money, money: int, skip: bool) -> tuple[Floats, float]:
    """The chances, and their largest standard error: 0 if they were enumerated.

    Those who cost more than all the money take no part. Equal costs get equal chances.
    """
    chance, enters = np.zeros(len(costs)), costs <= money
    if not enters.any():
        return chance, 0.0
    values, kind, counts = np.unique(costs[enters], return_inverse=True, return_counts=True)
    if prod(count + 1 for count in counts.tolist()) <= MOST_STATES:
        winners, error = _enumerated(values, counts, money, skip), 0.0
    else:
        winners, error = _simulated(values, counts, money, skip)
    chance[enters] = np.round(winners / counts, 12).clip(0, 1)[kind]
    return chance, error


def _enumerated(values: Money, counts: Money, money: int, skip: bool) -> Floats:
    """The expected winners of each cost, following every set of winners as it grows by one.

    One who was skipped can never fit later, so the next winner is any of those who still fit.
    """
    strides = np.cumprod([1, *(counts[:-1] + 1)])
    states, weights, winners = np.zeros(1, dtype=int), np.ones(1), np.zeros(len(values))
    for waiting in range(counts.sum(), 0, -1):
        paid = states[:, None] // strides % (counts + 1)
        fitting = (counts - paid) * ((paid @ values)[:, None] + values <= money)
        among = fitting.sum(axis=1, keepdims=True).clip(1) if skip else waiting
        flow = weights[:, None] * fitting / among
        winners += flow.sum(axis=0)
        states, target = np.unique((states[:, None] + strides)[fitting > 0], return_inverse=True)
        weights = np.bincount(target, flow[fitting > 0])
    return winners


def _simulated(values: Money, counts: Money, money: int, skip: bool) -> tuple[Floats, float]:
    """This generator only estimates the chances. It has no part in any draw."""
    rng, kinds = np.random.default_rng(0), np.repeat(np.arange(len(values)), counts)
    orders = int(np.clip(SIMULATED_CELLS // len(kinds), FEWEST_ORDERS, MOST_ORDERS))
    winners = np.zeros(len(values))
    for part in np.array_split(np.arange(orders), -(-orders * len(kinds) // 1_000_000)):
        drawn = rng.permuted(np.tile(kinds, (len(part), 1)), axis=1)
        winners += np.bincount(drawn[spend(values[drawn], money, skip)], minlength=len(values))
    return winners / orders, float(0.5 / np.sqrt(orders))
