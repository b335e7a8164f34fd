"""Rank probabilities on a coarse grid, read off a tally without a table of N by N."""

from itertools import count

import numpy as np

from ermodel.arrays import Floats, Ints
from ermodel.ranks.tally import Tally


def rank_grid(units: int, most: int) -> Ints:
    """The edges, from 0 to `units`, of at most `most` bins of a round width but for the last."""
    widths = (digit * 10**power for power in count() for digit in (1, 2, 5))
    return np.append(np.arange(0, units, next(w for w in widths if w * most >= units)), units)


def at_most(ranks: Tally, units: Ints, grid: Ints) -> Floats:
    """P(rank <= r) as (units, grid). Exact if the tally counts every rank, else interpolated."""
    layout, bins = ranks.layout, ranks.layout.around
    if bins is None:
        return np.pad(ranks.cumulative()[units], ((0, 0), (1, 0)))[:, grid]
    classes = layout.classes[units]
    counts = np.asarray(ranks.around)[classes].cumsum(axis=1)
    edges = np.clip(bins.edges + bins.origin[classes, None], 0, layout.levels)
    curves = zip(edges, counts / counts[:, -1:], strict=True)
    return np.array([np.interp(grid, *curve) for curve in curves])
