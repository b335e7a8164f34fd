"""Arithmetic on chances and money."""

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from ermodel.arrays import Floats, Ints


def exact(number: float) -> Fraction:
    """The decimal that was meant, so that 0.1 + 0.2 is 0.3."""
    return Fraction(f"{number:.15g}")


def summing_to(chances: Iterable[float], places: int) -> list[Fraction]:
    """Rounded chances, scaled to sum to `places` exactly. Ties, order, 0 and 1 are kept.

    Too large a sum scales the chances of winning down; too small a sum, those of losing.
    """
    given = list(chances)
    counts = Counter(given)
    scaled = {chance: exact(chance) for chance in counts}
    between = {chance: value for chance, value in scaled.items() if 0 < value < 1}
    size, left = sum(counts[chance] for chance in between), places - counts[1]
    total = sum(counts[chance] * value for chance, value in between.items())
    for chance, value in between.items():
        over = total > left
        scaled[chance] = (
            value * left / total if over else 1 - (1 - value) * (size - left) / (size - total)
        )
    return [scaled[chance] for chance in given]


def fill(counts: Floats | Ints, places: Floats | int) -> Floats:
    """The share of each count that gets a place, when places go in order along the last axis."""
    before = np.cumsum(counts, axis=-1) - counts
    return np.asarray((places - before) / np.maximum(counts, 1)).clip(0, 1)


def by_order(positions: Floats, places: int) -> Floats:
    """The chances when the best positions are simply funded, and lots are drawn only in a tie."""
    _, level, counts = np.unique(positions, return_inverse=True, return_counts=True)
    return fill(counts, places)[level]
