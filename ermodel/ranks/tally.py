"""The distribution of each unit's position, as far as some rounds of draws tell it."""

from collections.abc import Callable, Hashable
from functools import cached_property

import numpy as np
from scipy.special import ndtr, stdtrit

from ermodel.arrays import Bools, Floats, Ints
from ermodel.ranks.positions import Positions
from ermodel.ranks.quantiles import ROUNDING, search
from ermodel.ranks.rounds import Estimate, Round, Statistic, Statistics, pooled

ERRORS = 3  # a settled outcome is this many numerical errors from changing


def mean_statistic(positions: Positions) -> Statistics:
    return {(type(positions), "mean"): positions.averaged}


class Tally:
    """Figures are computed when they are asked for. Every array has one value for each unit.

    `first` is a round in memory. The mean positions may be known, or come from other rounds:
    that is `means`. `floor` is an error of the chances that no number of draws removes.
    """

    def __init__(
        self,
        positions: Positions,
        rounds: list[Round],
        first: Round,
        means: Estimate | list[Round] | None = None,
        floor: float = 0.0,
    ) -> None:
        self.positions, self.rounds, self._first = positions, rounds, first
        self.levels, self.classes = positions.levels, first.classes
        self.draws = sum(own.draws for own in rounds)
        self.asked: Statistics = {}  # what a closer tally should measure
        self._means_from, self._floor = means or rounds, floor
        self._chances: dict[int, Estimate] = {}
        self._events: dict[Hashable, Estimate] = {}
        self._quantiles: dict[float, Ints] = {}
        self._searched: list[Estimate] = []

    @property
    def tied(self) -> Ints:
        """How many units each one's class has."""
        return np.bincount(self.classes)[self.classes]

    @property
    def slack(self) -> float:
        """`ERRORS`, widened because the errors are themselves estimated from batches."""
        squares = np.square([float(own.draws) for own in self.rounds])
        degrees = (len(self.rounds[-1].batches) - 1) * squares.sum() ** 2 / (squares @ squares)
        return float(stdtrit(degrees, ndtr(ERRORS))) if degrees else ERRORS

    @property
    def mean(self) -> Floats:
        return np.round(self._means.mean, 9)

    @property
    def error(self) -> Floats:
        """The numerical error of `mean`."""
        return np.round(self._means.error, 9)

    @property
    def means_are_drawn(self) -> bool:
        return not isinstance(self._means_from, Estimate)

    def with_means(self, means: Estimate) -> "Tally":
        return Tally(self.positions, self.rounds, self._first, means, self._floor)

    def mean_of(self, function: Callable[[Floats], Floats]) -> Floats:
        """The mean of an elementwise function of the effect."""
        return self._estimate({function: lambda chunk: function(chunk.rows)}, self.rounds).mean

    def at_most(self, position: int, errors: float = 0) -> Floats:
        """P(position or better), moved by so many numerical errors."""
        if not 0 < position < self.levels:
            return np.full(len(self.classes), float(position > 0))
        if position not in self._chances:
            name = type(self.positions), position
            wanted: Statistics = {name: self.positions.at_most(np.array([position]))}
            found = self._estimate(wanted, self.rounds)
            tidied = Estimate(self.positions.tidied(found.mean, position), found.error)
            self._chances[position] = self._as_chance(tidied)
        return self._moved(self._chances[position], errors, self.draws)

    def chance(self, name: Hashable, event: Statistic, errors: float = 0) -> Floats:
        """The chance of any other event for each unit, which `name` tells from every other."""
        if name not in self._events:
            self._events[name] = self._as_chance(self._estimate({name: event}, self.rounds))
        return self._moved(self._events[name], errors, self.draws)

    def quantile(self, q: float) -> Ints:
        """The smallest position r with P(position <= r) >= q.

        It agrees with every chance that was asked for, though those may rest on more draws.
        """
        if q not in self._quantiles:
            self._quantiles[q] = self._search(q, self._kept if self._counted else [self._first])
        found = self._quantiles[q]
        for position, chance in self._chances.items():
            reached = chance.mean >= q - ROUNDING
            found = np.where(reached, found.clip(max=position), found.clip(min=position + 1))
        return found

    def close_quantile(self, q: float, errors: float = 0) -> Ints:
        """The quantile on all the draws in memory, with the chances moved by so many errors."""
        found = self._search(q, self._kept, errors)
        if not errors:
            self._quantiles[q] = found
        return found

    def worth(self, units: Bools) -> float:
        """How many independent draws would give these units' chances as precisely."""
        chances = [*self._chances.values(), *self._events.values(), *self._searched]
        noise = sum(float((own.error[units] ** 2 - self._floor**2).sum()) for own in chances)
        spread = sum(float((own.mean * (1 - own.mean))[units].sum()) for own in chances)
        return spread / noise if noise > 1e-20 else self.draws

    @cached_property
    def _means(self) -> Estimate:
        if isinstance(self._means_from, Estimate):
            return self._means_from
        return self._estimate(mean_statistic(self.positions), self._means_from)

    def _estimate(self, statistic: Statistics, rounds: list[Round]) -> Estimate:
        self.asked |= statistic
        each = [own.remember(statistic)[0] for own in rounds]
        return Estimate.combined(each, [own.draws for own in rounds])

    @cached_property
    def _counted(self) -> bool:
        """Whether chances are counts of draws, for want of conditional distributions."""
        return next(iter(self._first.chunks(0))).given is None

    @property
    def _kept(self) -> list[Round]:
        return [own for own in self.rounds if own.kept] or [self._first]

    def _as_chance(self, found: Estimate) -> Estimate:
        error = np.hypot(found.error, self._floor)
        return Estimate(np.round(found.mean, 12).clip(0, 1), np.round(error, 12))

    def _moved(self, chance: Estimate, errors: float, draws: int) -> Floats:
        """Counts that all agree show no error, so they move as far as luck could explain."""
        luck = np.sign(errors) * (1 - ndtr(-ERRORS) ** (1 / draws))
        agreed = self._counted & (chance.mean % 1 == 0)
        return chance.mean + np.where(agreed, luck, errors * chance.error)

    def _search(self, q: float, rounds: list[Round], errors: float = 0) -> Ints:
        size, draws = len(self.classes), [own.draws for own in rounds]
        last = Estimate(np.zeros(size), np.zeros(size))

        def at_most(positions: Ints, units: Ints) -> Floats:
            some = None if len(units) == size else units
            statistic = self.positions.at_most(positions, some)
            each = [own.measure([statistic], some)[0] for own in rounds]
            chance = self._as_chance(Estimate.combined(each, draws))
            last.mean[units], last.error[units] = chance.mean, chance.error
            return self._moved(chance, errors, sum(draws))

        ordered = self._ordered
        start = pooled(
            ordered[:, int(np.ceil((q - ROUNDING) * ordered.shape[1])) - 1], self.classes
        )
        quartiles = ordered[:, np.array([1, 3]) * ordered.shape[1] // 4]
        spread = pooled(np.maximum(np.diff(quartiles)[:, 0] / 1.35, 0.5), self.classes)
        if errors:
            self._searched.append(last)
        # Counts are exact for their draws, so the search for them goes to the very position.
        close_enough = 0 if self._counted else self.positions.close_enough
        return search(at_most, q, start, spread, self.levels, close_enough)

    @cached_property
    def _ordered(self) -> Floats:
        """Each unit's drawn positions in rising order, from which the searches start."""
        drawn = [self.positions.drawn(chunk).T for chunk in self._first]
        ordered = np.hstack(drawn, dtype=np.float32)
        ordered.sort()
        return ordered
