"""Equally weighted joint draws, and rank intervals that hold for all units at once."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from ermodel.arrays import Floats, Ints
from ermodel.ranks.approximations import Approximations
from ermodel.ranks.rounds import Chunk, Round, pooled

MOST_DRAWS, MOST_VALUES = 32_000, 4_000_000  # beyond the table's own draws
IN_TAIL = 10  # the fewest draws beyond a quantile that shapes an interval


def joint_rounds(approximations: Approximations) -> list[Round]:
    return approximations.rounds_with(min(MOST_DRAWS, MOST_VALUES / len(approximations.units)))


def even_draws(rounds: list[Round], take: Callable[[Chunk], Any]) -> Any:
    """The rows that `take` gives, repeated or left out by their weights at even steps."""
    parts = []
    for own in rounds:
        rows, weights = zip(*((take(chunk), chunk.weights) for chunk in own), strict=True)
        reached = np.concatenate(weights).cumsum()
        steps = (np.arange(len(reached)) + 0.5) * reached[-1] / len(reached)
        parts.append(np.concatenate(rows)[np.searchsorted(reached, steps)])
    return np.concatenate(parts)


def drawn_spans(approximations: Approximations) -> tuple[Ints, Ints]:
    """The first and last rank that each unit spans in each draw, both (draws, units)."""
    both = even_draws(
        joint_rounds(approximations), lambda c: np.stack([c.spans.first, c.spans.last], axis=1)
    )
    return both[:, 0], both[:, 1]


def joint_intervals(first: Ints, last: Ints, classes: Ints, level: float) -> tuple[Ints, Ints]:
    """Each unit's ends, such that a further draw has every rank inside with a chance of `level`.

    A third of the draws give each unit a middle and a reach to either side, on the normal scores
    of the ranks. The others find the one multiple of all reaches that holds enough whole draws.
    Draws that shaped the intervals would fit them too well, above all in a long table.
    """
    draws, units = first.shape
    shaping = max(draws // 3, 1)
    held = int(np.ceil(level * (draws - shaping + 1)))
    if held > draws - shaping:
        return np.ones(units, dtype=int), np.full(units, units)

    def score(ranks: Any) -> Floats:
        return np.asarray(ndtri(ranks / (units + 1)))

    tail = min(max((1 - level) / units, IN_TAIL / shaping), 0.25)
    best, upper = np.quantile(first[:shaping], [tail, 0.5], axis=0)
    lower, worst = np.quantile(last[:shaping], [0.5, 1 - tail], axis=0)
    shape = np.array([best - 0.5, (upper + lower) / 2, worst + 0.5])
    low, middle, high = score(pooled(shape, classes))
    scores = score(np.arange(units + 1))
    needed = np.maximum(
        ((middle - scores[first[shaping:]]) / (middle - low)).max(axis=1),
        ((scores[last[shaping:]] - middle) / (high - middle)).max(axis=1),
    )
    multiple = np.sort(needed)[held - 1] + 1e-9
    start, end = ((units + 1) * ndtr(middle + multiple * (edge - middle)) for edge in (low, high))
    return np.ceil(start).astype(int).clip(1, units), np.floor(end).astype(int).clip(1, units)


def share_inside(first: Ints, last: Ints, low: Ints, high: Ints) -> float:
    """The share of draws in which every unit's rank is in its interval."""
    return float(((first >= low) & (last <= high)).all(axis=1).mean())
