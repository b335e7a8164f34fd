"""A look at the posterior: the tallies of ranks and of effects over the draws so far."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from ermodel.arrays import Floats, Ints
from ermodel.ranks.spans import Spans, rank, widening_steps
from ermodel.ranks.tally import Batch, Layout, Tally

LATTICE_LEVELS = 2**17


@dataclass(frozen=True)
class Lattice:
    """Effects as positions from 1, the largest, so that they are tallied just as ranks are."""

    top: float
    step: float

    @classmethod
    def covering(cls, effects: Floats) -> Self:
        """Three times the range of these effects, leaving out any that are wildly far off."""
        low, high = np.quantile(effects, [0.01, 0.99], axis=0)
        middle = float(high.max() + low.min()) / 2
        step = 3 * float(high.max() - low.min()) / LATTICE_LEVELS or 1.0
        return cls(middle + step * LATTICE_LEVELS / 2, step)

    def position(self, effects: Floats) -> Floats:
        return (self.top - effects) / self.step

    def effect(self, positions: Floats | Ints) -> Floats:
        return np.asarray(self.top - positions * self.step, dtype=float)


@dataclass(frozen=True)
class Focus:
    """Where a decision needs exact probabilities, as ranks and as positions on the lattice."""

    ranks: tuple[int, ...] = ()
    effects: tuple[int, ...] = ()


def near(position: float, levels: int) -> tuple[int, ...]:
    """Marks for a line that is close to `position` but may yet move."""
    return tuple((round(position) + widening_steps(levels // 8 + 1)).tolist())


def _both_ends(units: int) -> tuple[int, ...]:
    """Marks that crowd towards the first and the last rank, where uncertain units pile up."""
    steps = np.geomspace(1, units / 6, 16).astype(int)
    return (*steps.tolist(), *(units - steps).tolist())


@dataclass(frozen=True)
class Look:
    ranks: Tally
    effects: Tally
    lattice: Lattice

    def __add__(self, other: Self) -> "Look":
        effects = self.effects if other.effects is self.effects else self.effects + other.effects
        return Look(self.ranks + other.ranks, effects, self.lattice)


class Counter:
    """Turns batches of effects into looks that can be added up.

    `pilot` is a few hundred draws, (draws, units), that show where each unit lies.
    Units with the same number in `classes` are ones that the model cannot tell apart.
    """

    def __init__(self, pilot: Floats, classes: Ints, focus: Focus) -> None:
        classes = np.unique(classes, return_inverse=True)[1]
        self._focus = focus
        self.lattice = Lattice.covering(pilot)
        typical_rank = np.median(rank(pilot).middle, axis=0)
        typical_effect = self.lattice.position(np.median(pilot, axis=0)).clip(1, LATTICE_LEVELS)
        marks = (*focus.ranks, *_both_ends(len(classes)))
        self._ranks = Layout(classes, len(classes), typical_rank, marks)
        self._effects = Layout(classes, LATTICE_LEVELS, typical_effect, focus.effects)

    def count(self, chunks: Iterable[Floats], earlier: Look | None = None) -> Look:
        """Tally one batch, given in chunks of (draws, units).

        The effects of an `earlier` look are good enough, unless a decision hangs on them.
        """
        ranks, effects = Batch(self._ranks), Batch(self._effects)
        kept = earlier.effects if earlier and not self._focus.effects else None
        for chunk in chunks:
            spans = rank(chunk)
            ranks.add(spans, spans.middle)
            if kept is None:
                positions = self.lattice.position(chunk)
                levels = (positions + 0.5).clip(1, LATTICE_LEVELS).astype(np.intp)
                effects.add(Spans(levels, levels), positions)
        return Look(ranks.close(), kept or effects.close(), self.lattice)
