"""Which units are named at one end of the table: by their chance of being there, or by count."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ermodel.arrays import Bools, Floats, Ints
from ermodel.ranks.quantiles import ROUNDING
from ermodel.ranks.tally import Tally

End = Literal["top", "bottom"]


@dataclass(frozen=True)
class Named:
    """A unit that numerical error could still move is borderline, and is not named."""

    named: Bools
    borderline: Bools

    @property
    def possible(self) -> Bools:
        return self.named | self.borderline

    def __and__(self, other: "Named") -> "Named":
        """Those whom both name."""
        named = self.named & other.named
        return Named(named, self.possible & other.possible & ~named)


def chance_at_end(ranks: Tally, end: End, count: int, errors: float = 0) -> Floats:
    """P(among the `count` units at that end), moved by `errors` numerical errors."""
    if end == "top":
        return ranks.at_most(count, errors)
    return np.round(1 - ranks.at_most(ranks.levels - count, -errors), 12)


def by_chance(ranks: Tally, end: End, count: int, threshold: float) -> Named:
    """Name those whose chance is above the threshold."""
    low, high = (chance_at_end(ranks, end, count, way * ranks.slack) for way in (-1, 1))
    most = count / ranks.tied  # tied units share the places
    named = low > threshold + ROUNDING
    return Named(named, ~named & (np.minimum(high, most) > threshold + ROUNDING))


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
