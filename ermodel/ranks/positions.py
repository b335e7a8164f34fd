"""The two scales on which units are placed: ranks, and effects on a fine lattice.

A position is a whole number from 1, the best, to `levels`. So one rule runs on either scale.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, Self

import numpy as np

from ermodel.arrays import Floats, Ints
from ermodel.families.draws import Draws, Normals
from ermodel.ranks.rounds import Chunk, Statistic

LATTICE_LEVELS = 2**17
NEGLIGIBLE = 1e-5  # a smaller chance of a rank, or of missing it, counts as none
KNOTS = 65  # of the curve that gives an effect its typical rank


class Positions(Protocol):
    @property
    def levels(self) -> int: ...

    @property
    def close_enough(self) -> float:
        """How near, in standard deviations, the search for a quantile must come."""

    def drawn(self, chunk: Chunk) -> Floats | Ints:
        """Each unit's position in each draw, as (draws, units)."""

    def averaged(self, chunk: Chunk) -> Floats | Ints:
        """Values that have the mean position as their mean."""

    def at_most(self, positions: Ints, units: Ints | None = None) -> Statistic:
        """The statistic whose mean is the chance of each unit's position, or a better one."""

    def tidied(self, chances: Floats, position: int) -> Floats:
        """All the units' estimated chances of this position, made to obey what they must."""


@dataclass(frozen=True, eq=False)
class Ranks:
    levels: int
    close_enough = 0.0

    def drawn(self, chunk: Chunk) -> Floats | Ints:
        return chunk.spans.middle

    def averaged(self, chunk: Chunk) -> Floats | Ints:
        return self.drawn(chunk)

    def at_most(self, positions: Ints, units: Ints | None = None) -> Statistic:
        def statistic(chunk: Chunk) -> Floats:
            if chunk.given is None:
                return (chunk.spans if units is None else chunk.spans.take(units)).at_most(
                    positions
                )
            # A unit has rank r or better if it is above the r-th largest of the other effects.
            own = chunk.effects if units is None else chunk.effects[..., units]
            at, after = chunk.thresholds[..., positions], chunk.thresholds[..., positions + 1]
            return _above(chunk, np.where(own >= at, after, at), units)

        return statistic

    def tidied(self, chances: Floats, position: int) -> Floats:
        """They sum to the number of ranks, which conditional probabilities do only on average."""
        certain = np.minimum(chances, 1 - chances) < NEGLIGIBLE
        chances = np.where(certain, np.rint(chances), chances)
        room = chances * (1 - chances)
        return np.asarray(chances + (position - chances.sum()) * room / (room.sum() or 1))


@dataclass(frozen=True, eq=False)
class ControlledRanks(Ranks):
    """Ranks in a large table, where each effect's own distribution is known exactly.

    A unit's rank there follows closely from its own effect. That part is computed, and the draws
    estimate only what is left: a control variate.
    """

    marginals: Draws  # a weighted mixture of normals for each unit
    typical: Floats  # of each column of `Chunk.thresholds`

    def averaged(self, chunk: Chunk) -> Floats:
        effects, ranks, expected = self._typical_ranks
        return np.asarray(self.drawn(chunk) - np.interp(chunk.rows, effects, ranks) + expected)

    def at_most(self, positions: Ints, units: Ints | None = None) -> Statistic:
        plain, threshold = super().at_most(positions, units), self.typical[positions]
        exact = self.marginals.weights @ _above(Chunk(self.marginals), threshold, units)
        return lambda chunk: plain(chunk) - _above(chunk, threshold, units) + exact

    @cached_property
    def _typical_ranks(self) -> tuple[Floats, Floats, Floats]:
        """A broken line from effect to rank, and its exact mean for each unit."""
        ranks = np.linspace(self.levels, 1, KNOTS).round()
        effects, normals = self.typical[ranks.astype(int)], self.marginals.given
        assert isinstance(normals, Normals)
        bends = np.diff(np.diff(ranks) / np.diff(effects), prepend=0, append=0)
        each = sum(bend * normals.excess(knot) for bend, knot in zip(bends, effects, strict=True))
        return effects, ranks, ranks[0] + np.dot(self.marginals.weights, each)


@dataclass(frozen=True)
class Lattice:
    top: float
    step: float
    levels = LATTICE_LEVELS
    close_enough = 0.001

    @classmethod
    def covering(cls, effects: Floats) -> Self:
        """Three times the range of these effects, leaving out any that are wildly far off."""
        low, high = np.quantile(effects, [0.01, 0.99], axis=0)
        middle = float(high.max() + low.min()) / 2
        step = 3 * float(high.max() - low.min()) / LATTICE_LEVELS or 1.0
        return cls(middle + step * LATTICE_LEVELS / 2, step)

    def effect(self, positions: Floats | Ints) -> Floats:
        return np.asarray(self.top - positions * self.step, dtype=float)

    def drawn(self, chunk: Chunk) -> Ints:
        return np.rint(self.averaged(chunk)).clip(1, self.levels).astype(np.int32)

    def averaged(self, chunk: Chunk) -> Floats:
        return (self.top - chunk.rows) / self.step

    def at_most(self, positions: Ints, units: Ints | None = None) -> Statistic:
        threshold = self.effect(positions + 0.5)
        return lambda chunk: _above(chunk, threshold, units)

    def tidied(self, chances: Floats, position: int) -> Floats:
        return chances


def _above(chunk: Chunk, thresholds: Floats, units: Ints | None) -> Floats:
    if chunk.given is None:
        return ((chunk.rows if units is None else chunk.rows[:, units]) > thresholds).astype(float)
    chances = (chunk.given if units is None else chunk.given.take(units)).above(thresholds)
    return np.broadcast_to(chances, (*chunk.effects.shape[:-1], chances.shape[-1]))
