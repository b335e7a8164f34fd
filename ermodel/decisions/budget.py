"""The interval rule under a money budget. Money is in whole numbers, so that sums are exact."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import lcm
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ermodel.arrays import Bools, Floats
from ermodel.decisions.line import interval_rule
from ermodel.ranks.tally import Tally

Money = NDArray[Any]


def in_coins(costs: Sequence[Fraction], budget: Fraction) -> tuple[Money, int]:
    """The costs and the budget as whole numbers of one small coin."""
    coin = lcm(*(cost.denominator for cost in costs))
    whole = [int(cost * coin) for cost in costs]
    dtype = np.int64 if sum(whole) < 2**62 else object
    return np.array(whole, dtype=dtype), min(int(budget * coin), sum(whole))


@dataclass(frozen=True)
class Division:
    """Who is funded and who is in the lottery, given that `places` proposals fit."""

    places: int
    funded: Bools
    lottery: Bools
    borderline: Bools


def budget_rule(tally: Tally, costs: Money, budget: int, width: float) -> Division:
    """Run the interval rule for every number of places that numerical error leaves possible.

    A proposal whose group is not the same for all of them goes into the lottery, as borderline.
    """
    queue = Queue(tally, costs, budget)
    fewest, most = queue.bounds(tally.slack)
    outcomes = [interval_rule(tally, places, width) for places in range(fewest, most + 1)]
    chances = np.array([outcome.chance for outcome in outcomes])
    might_join, joins = queue.joining(tally.slack)

    funded = (chances == 1).all(axis=0) & ~might_join
    rejected = (chances == 0).all(axis=0) & ~might_join
    unsure = np.array([outcome.borderline for outcome in outcomes]) | (chances % 1 == 0)
    lottery = ~funded & ~rejected
    borderline = lottery & unsure.any(axis=0) & ~joins

    # There is nothing to draw if there is money for all who could be paid at all.
    left = budget - costs[funded].sum()
    entrants = lottery & (costs <= left)
    if costs[entrants].sum() <= left and not borderline.any():
        funded, lottery = funded | entrants, lottery & ~entrants
    return Division(queue.cut(0), funded, lottery, borderline)


class Queue:
    """Classes of tied proposals, which are added in order while their costs fit."""

    def __init__(self, tally: Tally, costs: Money, budget: int) -> None:
        self.costs, self.budget = costs, budget
        self.mean, first, self.classes, self.sizes = np.unique(
            tally.mean, return_index=True, return_inverse=True, return_counts=True
        )
        self.error = np.zeros(len(first))
        np.maximum.at(self.error, self.classes, tally.error)
        self.totals = np.zeros(len(first), dtype=costs.dtype)
        np.add.at(self.totals, self.classes, costs)
        self.cheapest = costs[first]
        np.minimum.at(self.cheapest, self.classes, costs)

    def cut(self, errors: float) -> int:
        """How many proposals fit, even if the order is off by `errors` errors."""
        return int(self.sizes[self._left(errors) >= self.totals].sum())

    def bounds(self, errors: float) -> tuple[int, int]:
        """The fewest and the most proposals that fit, over the orders within `errors` errors."""
        sure, stops = self._sure_and_stops(errors)
        possible = ~sure & (self._left(-errors) >= self.totals)
        left = self.budget - self.totals[sure].sum()
        dearest_first = np.sort(self.costs[stops[self.classes]])[::-1]
        cheapest_first = np.sort(self.costs[possible[self.classes]])
        fewest, most = (int(np.sum(c.cumsum() <= left)) for c in (dearest_first, cheapest_first))
        fewest -= int(self.sizes[stops].max(initial=1)) - 1  # a class goes in whole or not at all
        return self.cut(errors) + max(fewest, 0), self.cut(errors) + most

    def joining(self, errors: float) -> tuple[Bools, Bools]:
        """Who might be, and who surely is, in a first class not to fit with a member that does."""
        stops = self._sure_and_stops(errors)[1]
        might = stops & (self.sizes > 1) & (self.cheapest <= self._left(-errors))
        return might[self.classes], (might & (stops.sum() == 1))[self.classes]

    def _sure_and_stops(self, errors: float) -> tuple[Bools, Bools]:
        """The classes that surely fit, and those that may be the first not to."""
        sure = self._left(errors) >= self.totals
        return sure, ~sure & (self._left(-errors) >= 0)

    def _left(self, errors: float) -> Money:
        """The money left when each class's turn comes, if all figures move against that class."""
        early: Floats = self.mean - errors * self.error
        late: Floats = self.mean + errors * self.error
        order = np.argsort(early)
        spent = np.concatenate([[0], self.totals[order].cumsum()])
        ahead = spent[np.searchsorted(early[order], late)] - self.totals * (early < late)
        left: Money = self.budget - ahead
        return left
