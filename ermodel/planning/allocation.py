"""How many more reviews each unit gets, by what they are expected to gain."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri, owens_t

from ermodel.arrays import Floats, Ints

SUREST = 1e-12  # no chance is taken to be nearer to 0 or 1
FIRST_DEPTH = 16  # reviews of one unit that are weighed, until some unit takes them all


@dataclass(frozen=True, eq=False)
class Doubt:
    """What is still unknown of each unit, with its effect taken to be normal.

    Knowledge is counted in reviews. That a unit is one of this call, before anybody has read it,
    is worth `prior` reviews, so n reviews leave prior / (prior + n) of the effects' variance.
    """

    chance: Floats  # that it belongs above the line
    reviews: Floats  # so far
    prior: Floats | float
    stake: Floats | float = 1.0  # what a wrong decision on it weighs: one award, or its cost
    line: Ints | None = None  # the number of the one that it competes at; None if that is known

    @property
    def distance(self) -> Floats:
        """From the line, in posterior standard deviations."""
        return np.asarray(np.abs(ndtri(self.chance.clip(SUREST, 1 - SUREST))))

    @property
    def variance(self) -> Floats:
        return self.prior / (self.prior + self.reviews)

    def learned(self, more: Ints) -> Floats:
        """The part of the variance that `more` reviews remove, which is that of the new mean."""
        return np.asarray(self.variance * more / (self.prior + self.reviews + more))

    def of_rivals(self, variances: Floats) -> Floats | float:
        """The variance of the line that a unit must pass: a mean of the others, the near ones most.

        It is next to nothing where many are near the line, and decisive where two are.
        """
        if self.line is None:
            return 0.0
        weights = np.exp(-(self.distance**2) / 2).clip(1e-6)
        squares, total = (
            np.bincount(self.line, own)[self.line] - own
            for own in (weights**2 * variances, weights)
        )
        return np.asarray(squares / total.clip(1e-6) ** 2)

    def values(self, more: Ints, moving: Floats | float = 0.0) -> Floats:
        """The merit that `more` reviews add to the awards on average; units on the last axis.

        `moving` is the variance of the line's own move, as the rivals are reviewed too. This is
        the knowledge gradient. It allocates better than the fall in wrong awards does, since it
        also values reviews that a later round will build on.
        """
        gap = self.distance * np.sqrt(self.variance + self.of_rivals(self.variance))
        return np.asarray(
            self.stake * (_excess(gap, self.learned(more) + moving) - _excess(gap, moving))
        )

    def errors(self, more: Ints) -> Floats:
        """Each unit's stake, times its chance of ending on the wrong side after `more` reviews."""
        whole, learned = (own + self.of_rivals(own) for own in (self.variance, self.learned(more)))
        with np.errstate(divide="ignore"):
            return np.asarray(2 * self.stake * owens_t(self.distance, np.sqrt(whole / learned - 1)))


def _excess(gap: Floats, variance: Floats | float) -> Floats:
    """The mean of how far a normal move goes beyond the gap, counting 0 where it falls short."""
    sd = np.sqrt(variance).clip(1e-100)
    return np.asarray(
        sd * np.exp(-((gap / sd) ** 2) / 2) / np.sqrt(2 * np.pi) - gap * ndtr(-gap / sd)
    )


def allocate(doubt: Doubt, total: int, most: Ints | None = None) -> Ints:
    """Share out `total` reviews, with at most `most` for each unit."""
    most = np.full(len(doubt.chance), total) if most is None else most
    shares = _greedily(doubt, total, most, 0.0)
    if doubt.line is None:
        return shares
    return _greedily(doubt, total, most, doubt.of_rivals(doubt.learned(shares)))


def _greedily(doubt: Doubt, total: int, most: Ints, moving: Floats | float) -> Ints:
    depth = FIRST_DEPTH + total // len(most)
    while True:
        more = np.arange(1, depth + 1)[:, None]
        allowed = more <= most
        rates = np.where(allowed, _rates(doubt.values(more, moving) * allowed), -np.inf)
        best = np.argsort(-rates.T, axis=None, kind="stable")[: min(total, allowed.sum())]
        shares = np.bincount(best // depth, minlength=len(most))
        if shares.max() < depth:
            return shares
        depth *= 2


def _rates(values: Floats) -> Floats:
    """The value of each further review, from the values of 1, 2, ... reviews down the rows.

    One review cannot move a unit across the line where three might, so the first few count as a
    block, each at the block's average.
    """
    position = np.arange(len(values))[:, None]
    average = values / (position + 1)
    in_block = position <= average.argmax(axis=0)
    return np.where(in_block, average.max(axis=0), np.diff(values, axis=0, prepend=0))


def wrong_awards(chance: Floats, stake: Floats, room: float) -> float:
    """The stakes that go to the wrong units on average, if the likeliest are funded in order."""
    order = np.argsort(-chance, kind="stable")
    funded = order[np.cumsum(stake[order]) <= room]
    return float(stake[funded] @ (1 - chance[funded]))


def gains(doubt: Doubt, more: Ints, wrong_now: Floats) -> Floats:
    """The expected fall in each line's `wrong_now`, shared out by the value of the reviews."""
    line = np.zeros_like(more) if doubt.line is None else doubt.line
    before, after = (np.bincount(line, doubt.errors(own)) for own in (0 * more, more))
    fall = wrong_now * (1 - after / before.clip(1e-300)).clip(0)
    each = doubt.values(more)
    return np.asarray(each * (fall / np.bincount(line, each).clip(1e-300))[line])
