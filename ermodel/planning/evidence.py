"""What a fit's draws say of each unit's chance, and of how much one review tells.

Nothing here looks inside a model, so every model can be planned for. Leniency that is not yet
known, coarse grades and scatter between visits all count as the noise that they are.
"""

from collections.abc import Callable, Iterable

import numpy as np

from ermodel.arrays import Floats
from ermodel.ranks.rounds import Chunk

LEAST_SHARE = 1e-3  # of the effects' variance that is taken to be known, and to be unknown


def unknown_shares(chunks: Iterable[Chunk]) -> Floats:
    """Each effect's posterior variance, as a share of the variance between the effects."""
    weight, total, squares = 0.0, np.zeros(1), np.zeros(1)
    for chunk in chunks:
        centred = chunk.rows - chunk.rows.mean(axis=1, keepdims=True)
        spread = centred.std(axis=1, keepdims=True)
        scores = centred / np.where(spread > 0, spread, np.inf)
        weight, total = weight + chunk.weights.sum(), total + chunk.weights @ scores
        squares = squares + chunk.weights @ scores**2
    if not squares.any():  # the effects never differ, so nothing is known of their order
        return np.ones(len(squares))
    return np.asarray(squares / weight - (total / weight) ** 2)


def prior_worth(unknown: Floats, reviews: Floats, weights: Floats | None = None) -> float:
    """How many reviews it is worth to know that a unit is one of this call.

    It solves unknown = prior / (prior + reviews) over the units that have weight.
    """
    unknown = unknown.clip(LEAST_SHARE, 1 - LEAST_SHARE)
    scatter = np.average(unknown * reviews, weights=weights)
    return float(scatter / np.average(1 - unknown, weights=weights))


def chances_taken(chunks: Iterable[Chunk], take: Callable[[list[int]], list[int]]) -> Floats:
    """Each unit's chance of being among those that `take` picks from the true order."""
    weight, total = 0.0, np.zeros(1)
    for chunk in chunks:
        taken = np.zeros(chunk.rows.shape)
        for row, order in zip(taken, np.argsort(-chunk.rows, axis=1), strict=True):
            row[take(order.tolist())] = 1
        weight, total = weight + chunk.weights.sum(), total + chunk.weights @ taken
    return np.asarray(total / weight).clip(0, 1)


def chances_within(chunks: Iterable[Chunk], costs: Floats, budget: float) -> Floats:
    """Each unit's chance that the budget covers it together with all who are truly better."""
    weight, total = 0.0, np.zeros(len(costs))
    for chunk in chunks:
        order = np.argsort(-chunk.rows, axis=1)
        spent = np.cumsum(costs[order], axis=1)
        within = np.empty(order.shape, dtype=bool)
        np.put_along_axis(within, order, spent <= budget, axis=1)
        chances = within.astype(float)
        if chunk.given is not None:
            # A unit is covered if it beats the one at whom the others leave too little for it.
            room = np.where(within, budget, budget - costs)
            rival = [np.searchsorted(*each, side="right") for each in zip(spent, room, strict=True)]
            thresholds = chunk.thresholds.reshape(len(order), -1)
            bar = np.take_along_axis(thresholds, np.where(room < 0, 0, np.add(rival, 1)), axis=1)
            chances = chunk.given.above(bar.reshape(chunk.effects.shape)).reshape(order.shape)
        weight, total = weight + chunk.weights.sum(), total + chunk.weights @ chances
    return np.asarray(total / weight).clip(0, 1)
