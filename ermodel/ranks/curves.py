"""The chance of every rank, or of every bin of ranks, by counting draws."""

from itertools import count
from weakref import WeakKeyDictionary

import numpy as np

from ermodel.arrays import Floats, Ints
from ermodel.errors import InputError
from ermodel.ranks.approximations import KEPT_VALUES, Approximations
from ermodel.ranks.rounds import pooled

MAX_SQUARE_UNITS = 10_000  # a full table of rank probabilities is then 800 MB
FEWEST_DRAWS, MOST_DRAWS = 2_000, 32_000
MATCHED_UNITS = 512  # up to here, a full table is made to agree with the expected ranks
_MATCHED: WeakKeyDictionary[Approximations, Floats] = WeakKeyDictionary()  # several plots need it


def rank_grid(units: int, most: int) -> Ints:
    """The edges, from 0 to `units`, of at most `most` bins of a round width but for the last."""
    widths = (digit * 10**power for power in count() for digit in (1, 2, 5))
    return np.append(np.arange(0, units, next(w for w in widths if w * most >= units)), units)


def at_most(approximations: Approximations, units: Ints, grid: Ints) -> Floats:
    """P(rank <= r) as (units, grid), where the grid rises to the last rank."""
    if len(approximations.units) > MATCHED_UNITS:
        return _counted(approximations, units, grid)
    return np.pad(rank_probabilities(approximations)[units].cumsum(axis=1), ((0, 0), (1, 0)))[
        :, grid
    ]


def _counted(approximations: Approximations, units: Ints, grid: Ints) -> Floats:
    classes = approximations.classes
    members = np.flatnonzero(np.isin(classes, classes[units]))
    draws = np.clip(KEPT_VALUES / len(classes) / 5, FEWEST_DRAWS, MOST_DRAWS)
    cell_of = np.searchsorted(grid, np.arange(len(classes) + 2))
    rows = np.arange(len(members)) * (len(grid) + 1)
    # Each draw adds a step to its unit's curve, or for a tie a ramp over the ranks that it spans.
    steps, slopes = np.zeros((2, len(members), len(grid) + 1))
    for own in approximations.rounds_with(draws):
        for chunk in own:
            spans, weights = chunk.spans.take(members), chunk.weights[:, None]
            if not spans.tied:
                np.add.at(steps.reshape(-1), cell_of[spans.first] + rows, weights)
                continue
            share = weights / (spans.last - spans.first + 1)
            for before, slope in ((spans.first - 1, share), (spans.last, -share)):
                np.add.at(slopes.reshape(-1), cell_of[before + 1] + rows, slope)
                np.add.at(steps.reshape(-1), cell_of[before + 1] + rows, -slope * before)
    curves = np.cumsum(steps, axis=1, out=steps)[:, :-1]
    if slopes.any():
        curves += slopes.cumsum(axis=1)[:, :-1] * grid
    curves /= curves[:, -1:].copy()
    return pooled(curves.T, classes[members]).T[np.searchsorted(members, units)]


def rank_probabilities(approximations: Approximations) -> Floats:
    """P(rank = r) as (units, ranks): the one table whose size is the square of the units."""
    units = len(approximations.units)
    if units > MAX_SQUARE_UNITS:
        raise InputError(
            f"A table of rank probabilities for {units:,} units would take "
            f"{8 * units**2 / 1e9:.1f} GB; the limit is {MAX_SQUARE_UNITS:,} units. "
            "Use the rank quantiles in the table, or p_top in a decision."
        )
    if (chances := _MATCHED.get(approximations)) is None:
        chances = np.diff(_counted(approximations, np.arange(units), np.arange(units + 1))).clip(0)
        if units > MATCHED_UNITS:
            return chances
        chances = _MATCHED[approximations] = _matched(chances, approximations.table.ranks.mean)
    return chances.copy()


def _matched(chances: Floats, expected: Floats) -> Floats:
    """The nearest table that has these expected ranks, and whose rows and columns sum to 1."""
    gaps = np.arange(1, len(expected) + 1) - expected[:, None]
    for _ in range(200):
        bias, columns = (chances * gaps).sum(axis=1), chances.sum(axis=0)
        if max(np.abs(bias).max(), np.abs(columns - 1).max()) < 1e-8:
            break
        tilt = bias / ((chances * gaps**2).sum(axis=1) + 1e-4)
        chances = chances * np.exp(np.clip(-tilt[:, None] * gaps, -1, 1))
        chances /= chances.sum(axis=0)
        chances /= chances.sum(axis=1, keepdims=True)
    return chances
