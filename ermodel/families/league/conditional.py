"""The units' effects given the population and the data, under which they are independent."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import ndtr

from ermodel.arrays import Floats, Ints
from ermodel.families import noise
from ermodel.families.draws import Normals
from ermodel.families.league.peak import Peak


class Component(ABC):
    """Each effect under one normal prior, as (rows, units)."""

    @abstractmethod
    def effects(self, uniform: Floats, rng: np.random.Generator) -> Floats:
        """A draw for each of `uniform`, (repeats, rows, units), which rises with it."""

    @abstractmethod
    def above(self, effects: Floats) -> Floats: ...

    @abstractmethod
    def only(self, index: tuple[Any, ...]) -> Self:
        """For a NumPy index into (rows, units)."""


@dataclass(frozen=True, eq=False)
class NormalComponent(Normals, Component):
    def effects(self, uniform: Floats, rng: np.random.Generator) -> Floats:
        effects = noise.scores(uniform)
        effects *= self.sd
        effects += self.mean
        return effects

    def only(self, index: tuple[Any, ...]) -> Self:
        return type(self)(*(own[index] for own in np.broadcast_arrays(self.mean, self.sd)))


@dataclass(frozen=True, eq=False)
class CountComponent(Component):
    """The effect is turn·t − offset, where t has the density of `peak`, and `turn` is 1 or −1."""

    peak: Peak
    turn: Any
    offset: Any
    coefficients: Floats  # of `Peak.score`

    def effects(self, uniform: Floats, rng: np.random.Generator) -> Floats:
        # Turning the strata too keeps each effect rising with its own.
        effects = self.peak.draw(0.5 + self.turn * (uniform - 0.5), rng)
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
        """As (repeats, rows, units). One number picks the component and the place within it."""
        uniform = noise.uniform((repeats, *self.shares.shape[1:]), rng)
        first, *others = self.components
        if not others:
            return first.effects(uniform, rng)
        effects = first.effects(_within(uniform, self.shares[0]), rng)
        rest = np.nonzero(uniform > self.shares[0])
        left = uniform[rest] - self.shares[0][rest[1:]]
        for component, shares in zip(others, self.shares[1:], strict=True):
            share = shares[rest[1:]]
            effects[rest] = component.only(rest[1:]).effects(_within(left, share)[None], rng)[0]
            beyond = left > share
            rest, left = tuple(own[beyond] for own in rest), (left - share)[beyond]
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


def _within(uniform: Floats, share: Floats) -> Floats:
    """Those numbers that are below `share`, stretched to be uniform again."""
    return np.minimum(uniform / (share + 1e-300), 1 - 1e-9)
