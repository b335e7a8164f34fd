"""Ranking each draw, with tied ranks shared out exactly."""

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

    def take(self, units: Ints) -> "Spans":
        first = self.first[:, units]
        return Spans(first, self.last[:, units] if self.tied else first)

    def at_most(self, ranks: Ints | int) -> Floats:
        """The share of each span that is at that rank or better."""
        if not self.tied:
            return (self.first <= ranks).astype(float)
        return np.clip((ranks - self.first + 1) / (self.last - self.first + 1), 0, 1)


def rank(effects: Floats) -> Spans:
    """Rank each row of (draws, units), largest first."""
    units = effects.shape[1]
    order = np.argsort(effects, axis=1)
    order += np.arange(0, effects.size, units)[:, None]
    places = np.arange(units, 0, -1)

    def per_unit(in_order: Ints) -> Ints:
        ranks = np.empty(effects.shape, dtype=np.int32)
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
