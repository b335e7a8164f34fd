"""Which units are named at one end of the table: by their chance of being there, or by count."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ermodel.arrays import Bools, Floats, Ints
from ermodel.decisions.settle import ERRORS, slack
from ermodel.ranks.tally import ROUNDING, Tally

End = Literal["top", "bottom"]


@dataclass(frozen=True)
class Named:
    """A unit that Monte Carlo error could still move is borderline, and is not named."""

    named: Bools
    borderline: Bools


def cut(end: End, count: int, units: int) -> int:
    """The last rank above the boundary between that end and the rest."""
    return count if end == "top" else units - count


def chance_at_end(ranks: Tally, end: End, count: int) -> tuple[Floats, Floats]:
    """P(among the `count` units at that end), and its Monte Carlo error."""
    chance, error = ranks.at_most(cut(end, count, len(ranks.mean)))
    return (chance if end == "top" else np.round(1 - chance, 12)), error


def by_chance(ranks: Tally, end: End, count: int, threshold: float, given: bool = False) -> Named:
    """Name those whose chance is above the threshold.

    `given` draws may be so few that they all agree by luck, and so show no error at all.
    """
    chance, error = chance_at_end(ranks, end, count)
    margin = slack(ranks) * error
    if given and 0 < count < len(chance) and len(ranks.layout.sizes) > 1:
        margin = np.maximum(margin, ERRORS * np.sqrt(threshold * (1 - threshold) / ranks.draws))
    most = count / ranks.layout.sizes[ranks.layout.classes]  # tied units share the places
    named = chance - margin > threshold + ROUNDING
    return Named(named, ~named & (np.minimum(chance + margin, most) > threshold + ROUNDING))


def by_count(positions: Floats, margin: Floats, classes: Ints, end: End, count: int) -> Named:
    """Name the `count` units whose positions, from the best up, are nearest to that end.

    Tied units are named together or not at all, so a tie across the boundary leaves fewer.
    """
    depth = positions if end == "top" else -positions
    early, late = depth - margin, depth + margin
    could_be_ahead = np.searchsorted(np.sort(early), late, side="right")
    surely_ahead = np.searchsorted(np.sort(late), early, side="left")
    named = could_be_ahead <= count
    might_fit = surely_ahead + np.bincount(classes)[classes] <= count
    return Named(named, ~named & might_fit & (margin > 0))


def nobody(units: int) -> Named:
    return Named(np.zeros(units, dtype=bool), np.zeros(units, dtype=bool))
