"""Draws of the effects, and the distributions that they were drawn from."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.special import ndtr

from ermodel.arrays import Floats, Ints


class Conditional(Protocol):
    """Each unit's distribution in each draw, given all that it shares with the other units."""

    def above(self, effects: Floats) -> Floats:
        """The chance that each effect is above these values."""

    def take(self, units: Ints) -> "Conditional": ...


@dataclass(frozen=True, eq=False)
class Normals:
    mean: Floats
    sd: Floats

    def above(self, effects: Floats) -> Floats:
        scores = self.mean - effects
        scores /= self.sd
        return np.asarray(ndtr(scores, out=scores))

    def take(self, units: Ints) -> "Normals":
        return Normals(self.mean[..., units], self.sd[..., units])

    def excess(self, effect: float) -> Floats:
        """The mean of how far each effect is above this value, counting 0 where it is below."""
        z = (self.mean - effect) / self.sd
        return np.asarray(self.sd * (z * ndtr(z) + np.exp(-z * z / 2) / np.sqrt(2 * np.pi)))


@dataclass(frozen=True, eq=False)
class Draws:
    """Joint draws with the units on the last axis. Higher is better.

    With `given`, a probability is the mean of conditional probabilities, which is many times as
    precise as a count of draws.
    """

    effects: Floats
    given: Conditional | None = None
    weights: Floats | float = 1.0  # they broadcast over the axes before the units'

    def take(self, units: Ints) -> "Draws":
        return Draws(self.effects[..., units], self.given and self.given.take(units), self.weights)
