"""The units' effects given the population and the data, under which they are independent."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import ndtr

from ermodel.arrays import Floats, Ints
from ermodel.families import noise
from ermodel.families.league.peak import Peak


class Component(ABC):
    """Each effect under one normal prior, as (rows, units)."""

    @abstractmethod
    def noise(self, repeats: int, rng: np.random.Generator) -> Floats:
        """Stratified random numbers for `effects`, as (repeats, rows, units)."""

    @abstractmethod
    def effects(self, numbers: Floats, rng: np.random.Generator) -> Floats:
        """A draw for each of `numbers`, which rises with it."""

    @abstractmethod
    def above(self, effects: Floats) -> Floats: ...

    @abstractmethod
    def only(self, index: tuple[Any, ...]) -> Self:
        """For a NumPy index into (rows, units)."""


@dataclass(frozen=True, eq=False)
class NormalComponent(Component):
    mean: Floats
    sd: Floats

    def noise(self, repeats: int, rng: np.random.Generator) -> Floats:
        return noise.normal((repeats, *self.mean.shape), rng)

    def effects(self, numbers: Floats, rng: np.random.Generator) -> Floats:
        effects = numbers * self.sd
        effects += self.mean
        return effects

    def above(self, effects: Floats) -> Floats:
        return np.asarray(ndtr((self.mean - effects) / self.sd))

    def only(self, index: tuple[Any, ...]) -> Self:
        return type(self)(*(own[index] for own in np.broadcast_arrays(self.mean, self.sd)))


@dataclass(frozen=True, eq=False)
class CountComponent(Component):
    """The effect is turn·t − offset, where t has the density of `peak`, and `turn` is 1 or −1."""

    peak: Peak
    turn: Any
    offset: Any
    coefficients: Floats  # of `Peak.score`

    def noise(self, repeats: int, rng: np.random.Generator) -> Floats:
        return noise.uniform((repeats, *self.peak.mode.shape), rng)

    def effects(self, numbers: Floats, rng: np.random.Generator) -> Floats:
        # Turning the strata too keeps each effect rising with its own.
        effects = self.peak.draw(0.5 + self.turn * (numbers - 0.5), rng)
        effects *= self.turn
        effects -= self.offset
        return effects

    def above(self, effects: Floats) -> Floats:
        t = self.turn * (effects + self.offset)
        return np.asarray(ndtr(-self.turn * self.peak.score(t, self.coefficients)))

    def only(self, index: tuple[Any, ...]) -> Self:
        _, turn, offset = np.broadcast_arrays(self.peak.mode, self.turn, self.offset)
        coefficients = self.coefficients[:, *index]
        return type(self)(self.peak.only(index), turn[index], offset[index], coefficients)


@dataclass(frozen=True, eq=False)
class Mixtures:
    """A mixture with a component for each of the tails', for each of some rows of parameters."""

    components: list[Component]
    shares: Floats  # (components, rows, units)

    def draw(self, repeats: int, rng: np.random.Generator) -> Floats:
        """As (repeats, rows, units)."""
        first, *others = self.components
        numbers = first.noise(repeats, rng)
        effects = first.effects(numbers, rng)
        if not others:
            return effects
        choice, below = noise.uniform(numbers.shape, rng), self.shares.cumsum(axis=0)
        below[-1] = np.inf
        for component, low, high in zip(others, below, below[1:], strict=False):
            chosen = np.nonzero((low < choice) & (choice <= high))
            effects[chosen] = component.only(chosen[1:]).effects(numbers[chosen][None], rng)[0]
        return effects

    def above(self, effects: Floats) -> Floats:
        """P(effect > t) to about 0.0001, for any t that broadcasts to (..., rows, units)."""
        pairs = zip(self.shares, self.components, strict=True)
        return np.asarray(sum(share * component.above(effects) for share, component in pairs))

    def take(self, units: Ints) -> "Mixtures":
        components = [component.only(np.s_[:, units]) for component in self.components]
        return Mixtures(components, self.shares[:, :, units])


@dataclass(frozen=True, eq=False)
class Net:
    """The effects that are left when `shift`, as (rows, units), is taken out."""

    gross: Mixtures
    shift: Floats

    def draw(self, repeats: int, rng: np.random.Generator) -> Floats:
        return self.gross.draw(repeats, rng) - self.shift

    def above(self, effects: Floats) -> Floats:
        return self.gross.above(effects + self.shift)

    def take(self, units: Ints) -> "Net":
        return Net(self.gross.take(units), self.shift[:, units])
