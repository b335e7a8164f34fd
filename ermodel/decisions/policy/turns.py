"""The order of the walk: the funded group, the lottery and the rest, in turns."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ermodel.arrays import Bools, Floats, Ints

FUNDED, LOTTERY, REST = range(3)
GROUPS = ("funded", "lottery", "rejected")
TRIES = 64  # orders on which to try whether numerical error changes who is taken


@dataclass(frozen=True)
class Turns:
    """Each proposal's part of the order and its turn, from 1. Tickets order a shared turn."""

    part: Ints
    turn: Ints

    @classmethod
    def of(cls, part: Ints, ranks: Floats, priority: Floats) -> "Turns":
        """The lottery goes by priority, and the others by expected rank; smallest first."""
        keys = np.column_stack([part, np.where(part == LOTTERY, priority, ranks)])
        return cls(part, np.unique(keys, axis=0, return_inverse=True)[1].ravel() + 1)

    @property
    def last(self) -> list[int]:
        """The last turn of the funded group, and that of the lottery."""
        return [int(self.turn[self.part <= part].max(initial=0)) for part in (FUNDED, LOTTERY)]

    @property
    def lottery(self) -> range:
        """The lottery's positions in the order."""
        return range(int(np.sum(self.part < LOTTERY)), int(np.sum(self.part <= LOTTERY)))


def narrowed(part: Ints, ranks: Floats, costs: list[int], money: int, most: int) -> Ints:
    """The parts, with only the `most` members around the line left in the lottery.

    It is cut at both ends, so that about the same share of it wins. Those above are funded.
    Tied members leave together, and those tied across the line stay however many they are.
    """
    pool = np.flatnonzero(part == LOTTERY)
    if len(pool) <= most:
        return part
    pool = pool[np.argsort(ranks[pool])]
    cost = np.array(costs, dtype=object)
    left = money - cost[part == FUNDED].sum()
    # The only places where the pool can be cut, and the last of them that the money reaches.
    cuts = np.append(np.unique(ranks[pool], return_index=True)[1], len(pool))
    spent = np.append(0, cost[pool].cumsum())[cuts]
    at = int(np.sum(spent <= left)) - 1
    fit, first, past = cuts[at], cuts[at], cuts[at]
    if spent[at] < left and at + 1 < len(cuts) and cuts[at + 1] - fit > 1:
        past = cuts[at + 1]
    if spare := max(most - (past - first), 0):
        above = min(max(int(spare * fit / len(pool) + 0.5), int(first == past and most > 1)), fit)
        first = cuts[np.searchsorted(cuts, fit - min(above, spare - (first == past)))]
        past = max(past, cuts[np.searchsorted(cuts, first + most, side="right") - 1])
    part = part.copy()
    part[pool[:first]], part[pool[past:]] = FUNDED, REST
    return part


def too_close(
    ranks: Floats, margin: Floats, outcome: Callable[[Floats, Floats], Ints]
) -> tuple[Floats, Bools]:
    """The ranks, made equal where numerical error could swap two with effect; and who those are.

    `outcome` maps ranks and tickets to what becomes of each proposal.
    """
    levels, level = np.unique(ranks, return_inverse=True)
    reach = np.zeros(len(levels))
    np.maximum.at(reach, level, margin)
    swayed = np.zeros(len(levels), dtype=bool)
    if (np.diff(levels) <= reach[1:] + reach[:-1]).any():
        rng = np.random.default_rng(0)
        for _ in range(TRIES):
            moved = levels + reach * rng.choice([-1, 1], len(levels))
            tickets = rng.random(len(ranks))[np.argsort(np.argsort(level))]
            swayed[level[outcome(moved[level], tickets) != outcome(ranks, tickets)]] = True
    joined, unsure, at = levels.copy(), np.zeros(len(levels), dtype=bool), np.flatnonzero(swayed)
    for one, other in pairwise(at):
        if levels[other] - levels[one] <= reach[one] + reach[other]:
            joined[one : other + 1], unsure[[one, other]] = joined[one], True
    return joined[level], unsure[level]
