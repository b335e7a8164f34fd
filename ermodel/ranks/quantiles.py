"""Each unit's quantile, found by searching its own distribution function."""

from collections.abc import Callable
from itertools import count

import numpy as np
from scipy.special import ndtri

from ermodel.arrays import Floats, Ints

ROUNDING = 1e-9  # sums of fractions that should be equal are compared to this
PATIENCE = 5  # steps of interpolation, after which every other step halves the interval


def search(
    at_most: Callable[[Ints, Ints], Floats],
    q: float,
    start: Floats,
    spread: Floats,
    levels: int,
    close_enough: float,
) -> Ints:
    """The smallest position whose chance reaches `q`. `at_most(positions, units)` gives chances.

    Chances are close to a straight line on the normal scale, so three or four steps usually do.
    """
    size, goal = len(start), ndtri(q)
    low, high = np.zeros(size, dtype=int), np.full(size, levels)
    last, last_gap = np.full(size, np.nan), np.full(size, np.nan)
    guess, slope, open_ = start.astype(float), spread.astype(float), np.arange(size)
    for step in count():
        open_ = open_[high[open_] - low[open_] > 1]
        if not len(open_):
            break
        aim = (low + high) / 2 if step >= PATIENCE and step % 2 else np.ceil(guess)
        tried = aim[open_].clip(low[open_] + 1, high[open_] - 1).astype(int)
        chance = at_most(tried, open_)
        gap = goal - ndtri(chance.clip(1e-6, 1 - 1e-6))
        reached, near = chance >= q - ROUNDING, np.abs(gap) < close_enough
        high[open_] = np.where(reached | near, tried, high[open_])
        low[open_] = np.where(near, tried - 1, np.where(reached, low[open_], tried))
        with np.errstate(all="ignore"):
            secant = (tried - last[open_]) / (last_gap[open_] - gap)
        slope[open_] = np.where(np.isfinite(secant) & (secant > 0), secant, slope[open_])
        guess[open_], last[open_], last_gap[open_] = tried + gap * slope[open_], tried, gap
    return high
