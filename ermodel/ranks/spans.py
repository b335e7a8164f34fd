"""Ranking each draw, and counting ranks in bins with tied ranks shared out exactly."""

from dataclasses import dataclass

import numpy as np

from ermodel.arrays import Floats, Ints, snapped


@dataclass(frozen=True)
class Spans:
    """The first and last rank that each unit spans in each draw, both (draws, units)."""

    first: Ints
    last: Ints

    @property
    def tied(self) -> bool:
        return self.first is not self.last

    @property
    def middle(self) -> Floats | Ints:
        """The ranks, with ties at their average."""
        return (self.first + self.last) / 2 if self.tied else self.first


def rank(effects: Floats) -> Spans:
    """Rank each row of (draws, units), largest first."""
    units = effects.shape[1]
    order = np.argsort(effects, axis=1)
    order += np.arange(0, effects.size, units)[:, None]
    places = np.arange(units, 0, -1)

    def per_unit(in_order: Ints) -> Ints:
        ranks = np.empty(effects.shape, dtype=np.intp)
        ranks.reshape(-1)[order] = in_order
        return ranks

    ascending = np.sort(effects, axis=1)
    rises = ascending[:, 1:] != ascending[:, :-1]
    if rises.all():
        ranks = per_unit(places)
        return Spans(ranks, ranks)
    edge = np.ones((len(effects), 1), dtype=bool)
    last = np.minimum.accumulate(np.where(np.hstack([edge, rises]), places, units), axis=1)
    first = np.maximum.accumulate(np.where(np.hstack([rises, edge]), places, 1)[:, ::-1], axis=1)
    return Spans(per_unit(first[:, ::-1]), per_unit(last))


def average_ranks(values: Floats) -> Floats:
    """Ranks of one row of values, largest first. Values equal up to rounding error tie."""
    return np.asarray(rank(snapped(values)[None]).middle[0], dtype=float)


class Bins:
    """Bins of whole numbers, one row of them for each class of units.

    Bin j holds the values above `edges[j - 1]` and up to `edges[j]`, measured from the
    class's `origin`. The last edge must be at or above every value.
    """

    def __init__(self, classes: Ints, edges: Ints, origin: Ints | None = None) -> None:
        self.edges = edges
        self.shape = (int(classes.max()) + 1, len(edges))
        self.origin = np.zeros(self.shape[0], dtype=int) if origin is None else origin
        lowest = -int(self.origin.max())
        self._bin_of = np.searchsorted(edges, np.arange(lowest, edges[-1] + 2))
        self._shift = self.origin[classes] + lowest
        self._row = classes * (len(edges) + 1)

    def count(self, spans: Spans) -> Floats:
        """How many draws fall in each bin. A tie over m ranks puts 1/m on each."""
        if not spans.tied:
            return self._sums(self._cells(spans.first), None)
        share = 1 / (spans.last - spans.first + 1)
        at_most = self._ramp(spans.first - 1, share) - self._ramp(spans.last, share)
        return np.diff(at_most, axis=1, prepend=0)

    def _ramp(self, before: Ints, share: Floats) -> Floats:
        """For each edge, the total of `share` for each whole number from above `before` to it."""
        cells = self._cells(before + 1)
        shares, skipped = (self._sums(cells, v.ravel()).cumsum(1) for v in (share, share * before))
        ramp: Floats = shares * (self.edges + self.origin[:, None]) - skipped
        return ramp

    def _cells(self, values: Ints) -> Ints:
        cells: Ints = self._bin_of.take(values - self._shift)
        cells += self._row
        return cells.ravel()

    def _sums(self, cells: Ints, weights: Floats | None) -> Floats:
        rows, bins = self.shape
        sums = np.bincount(cells, weights, minlength=rows * (bins + 1))
        return sums.reshape(rows, bins + 1)[:, :bins].astype(float)


def widening_steps(reach: int) -> Ints:
    """Offsets from -reach to reach: every whole number near 0, then steps that grow by 12%."""
    exact, growth = 12, 1.12
    far = exact * growth ** np.arange(np.log(max(reach / exact, 1)) / np.log(growth))
    steps = np.concatenate([np.arange(min(exact, reach)), far.astype(int), [reach]])
    return np.union1d(-steps, steps)
