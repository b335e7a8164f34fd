"""The distribution of each unit's position, accumulated without keeping the draws.

A position is a whole number from 1, the best, to `levels`: a rank, or an effect placed on a
fine lattice. Memory grows with the number of units, never with its square.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from ermodel.arrays import Bools, Floats, Ints
from ermodel.ranks.moments import Moments
from ermodel.ranks.spans import Bins, Spans, widening_steps

EXACT_LEVELS = 512  # up to here every position is counted on its own
ROUNDING = 1e-9  # sums of fractions that should be equal are compared to this


class Layout:
    """What a tally counts. Units of one class are pooled, so that their figures are identical.

    P(position <= m) is counted exactly, with its error, at each of the `marks`. With many
    levels, quantiles come from bins that widen away from each class's `typical` position.
    """

    def __init__(self, classes: Ints, levels: int, typical: Floats, marks: Iterable[int]) -> None:
        self.classes = classes
        self.levels = levels
        self.sizes = np.bincount(classes)
        exact = levels <= EXACT_LEVELS
        wanted = np.arange(1, levels) if exact else np.fromiter(marks, dtype=int)
        self.at_marks = Bins(classes, np.union1d(wanted[(wanted > 0) & (wanted < levels)], levels))
        origin = np.rint(self.pool(typical)).astype(int)
        self.around = None if exact else Bins(classes, widening_steps(levels), origin)

    def pool(self, per_unit: Floats) -> Floats:
        return np.bincount(self.classes, per_unit) / self.sizes


@dataclass(frozen=True)
class Tally:
    """Sums over batches of draws. Every public array has one value per unit."""

    layout: Layout
    means: Moments
    at_marks: Moments
    around: Floats | float

    def __add__(self, other: Self) -> "Tally":
        means, at_marks = self.means + other.means, self.at_marks + other.at_marks
        return Tally(self.layout, means, at_marks, self.around + other.around)

    @property
    def draws(self) -> int:
        return self.means.draws

    @property
    def batches(self) -> int:
        return self.means.batches

    @property
    def mean(self) -> Floats:
        return np.round(self.means.mean, 9)[self.layout.classes]

    @property
    def error(self) -> Floats:
        """The Monte Carlo error of `mean`."""
        return np.round(self.means.error, 9)[self.layout.classes]

    def at_most(self, position: int) -> tuple[Floats, Floats]:
        """P(position or better) and its Monte Carlo error; interpolated if it is not a mark."""
        marks, classes = self.layout.at_marks.edges, self.layout.classes
        if not 0 < position < self.layout.levels:
            return np.full(len(classes), float(position > 0)), np.zeros(len(classes))
        above = int(np.searchsorted(marks, position))
        column = self.at_marks[:, above]
        chance, error = column.mean, column.error
        if marks[above] != position:
            low_mark, low = (marks[above - 1], self.at_marks[:, above - 1]) if above else (0, None)
            share = (position - low_mark) / (marks[above] - low_mark)
            chance = share * chance + (1 - share) * (low.mean if low else 0)
            error = np.maximum(error, low.error if low else 0)
        return np.round(chance, 12).clip(0, 1)[classes], np.round(error, 12)[classes]

    def cumulative(self) -> Floats:
        """P(position <= m) as (units, marks)."""
        return np.round(self.at_marks.mean, 12).clip(0, 1)[self.layout.classes]

    def quantile(self, q: float) -> Ints:
        """The smallest position r with P(position <= r) >= q."""
        marks, around = self.layout.at_marks, self.layout.around
        low, below, high, reached = _bracket(marks, self.at_marks.mean, q)
        if around is not None:
            # Both sets of counts are exact at their edges: interpolate between the closest.
            other = _bracket(around, self._shares().cumsum(axis=1), q)
            low, below = np.where(other[0] > low, other[:2], (low, below))
            high, reached = np.where(other[2] < high, other[2:], (high, reached))
        position = low + (high - low) * (q - ROUNDING - below) / (reached - below)
        return np.asarray(np.ceil(position).astype(int)[self.layout.classes])

    def mean_of(self, function: Callable[[Floats], Floats]) -> Floats:
        """The mean of a smooth function of the position, where there are many levels."""
        bins = self.layout.around
        assert bins is not None
        ends = np.clip(bins.edges + bins.origin[:, None], 0, self.layout.levels)
        middles = (ends + np.hstack([ends[:, :1], ends[:, :-1]]) + 1) / 2
        shares = self._shares()
        middles += (self.means.mean - (shares * middles).sum(axis=1))[:, None]
        values = function(np.where(shares > 0, middles, self.means.mean[:, None]))
        return np.asarray((shares * values).sum(axis=1)[self.layout.classes])

    def worth(self, units: Bools) -> float:
        """How many independent draws would give these units' probabilities as precisely."""
        rows = self.at_marks[np.unique(self.layout.classes[units])]
        noise = float(np.square(np.round(rows.error, 12)).sum())
        return float((rows.mean * (1 - rows.mean)).sum()) / noise if noise else np.inf

    def _shares(self) -> Floats:
        return np.asarray(self.around / (self.draws * self.layout.sizes[:, None]))


def _bracket(bins: Bins, at_most: Floats, q: float) -> tuple[Ints, Floats, Ints, Floats]:
    """Each class's last edge short of the share q, and the next, each with its share."""
    first, row = np.argmax(at_most >= q - ROUNDING, axis=1), np.arange(len(at_most))
    low = np.where(first > 0, bins.edges[first - 1] + bins.origin, 0)
    below = np.where(first > 0, at_most[row, first - 1], 0)
    return low, below, bins.edges[first] + bins.origin, at_most[row, first]


class Batch:
    """One batch of a tally, filled a chunk of draws at a time."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.draws = 0
        self.total: Floats = np.zeros(len(layout.classes))
        self.at_marks: Floats | float = 0.0
        self.around: Floats | float = 0.0

    def add(self, spans: Spans, positions: Floats | Ints) -> None:
        """Count `spans`, and average `positions`, their unrounded values."""
        layout = self.layout
        self.draws += len(positions)
        self.total += positions.sum(axis=0)
        if len(layout.at_marks.edges) > 1:
            self.at_marks += layout.at_marks.count(spans)
        else:
            self.at_marks += len(positions) * layout.sizes[:, None].astype(float)
        if layout.around is not None:
            self.around += layout.around.count(spans)

    def close(self) -> Tally:
        layout, draws = self.layout, self.draws
        at_most = np.cumsum(self.at_marks, axis=1) / (draws * layout.sizes[:, None])
        means = Moments(layout.pool(self.total) / draws, draws)
        return Tally(layout, means, Moments(at_most, draws), self.around)
