"""What the rest of ermodel asks of a model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Literal, Protocol

import numpy as np

from ermodel.arrays import Arrays, Floats, Ints
from ermodel.families.draws import Draws
from ermodel.families.joint import JointNormal

Algorithm = Literal["metropolis", "nuts", "direct"]


class Summary(Protocol):
    """The posterior of each unit's effect."""

    @property
    def ends(self) -> tuple[float, float]:
        """The quantiles that bound the table's intervals."""

    @property
    def mean(self) -> Floats: ...

    def quantile(self, q: float) -> Floats: ...

    def mean_of(self, function: Callable[[Floats], Floats]) -> Floats:
        """The mean of an elementwise function of the effect."""


class Model(ABC):
    """A posterior in two layers.

    A sampler draws the free variables of `pymc`, which leave out whatever can be integrated
    out. Given those `sampled` values, `effects` draws the units' effects with NumPy alone.
    """

    sampler: Algorithm
    classes: Ints  # units with the same number are ones that the model cannot tell apart
    repeats = 8  # the most draws of the effects for one sampled draw; 1 if that fixes them
    jointly_normal = False  # True if the model has `joint`
    final = False  # True if there can be no draws beyond the stored ones
    fallback: "Model | None" = None  # the same posterior, in a form that suits NUTS better
    traps = False  # True if a chain can be caught on a lesser peak, and may be moved off it
    batch = 4096  # how many points' densities fit in memory at once
    dims: Mapping[str, tuple[str, ...]] = {}  # of the parameters; the units' dimension is "unit"
    coords: Mapping[str, Sequence[str]] = {}  # of the other dimensions
    sign = 1  # -1 if low values are best on the user's scale
    directed: tuple[str, ...] = ("theta",)  # the parameters that change sign with the direction
    rescaled: tuple[str, ...] = ()  # sampled copies of other parameters, which reports leave out

    @cached_property
    def pymc(self) -> Any:
        """The `pymc.Model` that is sampled, or None if the method has none."""
        from ermodel.families.imports import double_precision, pm

        if self.sampler == "direct":
            return None
        with double_precision(), pm.Model(coords=self.coords, model=None) as model:
            self.define()
        return model

    @property
    def work(self) -> int:
        """Roughly how many values it takes to draw all the effects once."""
        return len(self.classes)

    def define(self) -> None:
        """Add priors and likelihood to the current `pymc.Model`."""
        raise NotImplementedError

    def trusts(self, sampled: Arrays) -> bool:
        """For a form with a `fallback`: whether its approximations hold at these draws."""
        return True

    def joint(self, sampled: Arrays) -> Iterator[JointNormal]:
        """The effects' joint normal distribution for each row of `sampled`."""
        raise NotImplementedError

    def joint_of(self, units: Ints, sampled: Arrays) -> Iterator[JointNormal]:
        """That of a few units, which a large model can find for less."""
        return (node.take(units) for node in self.joint(sampled))

    def independent(self, count: int, rng: np.random.Generator) -> Arrays:
        """For the direct sampler: `count` independent draws of the sampled values."""
        raise NotImplementedError

    @abstractmethod
    def effects(self, sampled: Arrays, repeats: int, rng: np.random.Generator) -> Floats:
        """`repeats` draws for each row of `sampled`, as (draws, units). Higher is better."""

    def draws(self, sampled: Arrays, repeats: int, rng: np.random.Generator) -> Draws:
        """The effects as (repeats, rows, units), with their conditional distributions if known."""
        return Draws(self.effects(sampled, repeats, rng).reshape(repeats, -1, len(self.classes)))

    def parameters(self, sampled: Arrays, rng: np.random.Generator) -> Arrays:
        """One joint draw of every parameter for each row of `sampled`; `theta` is the effects."""
        return {**sampled, "theta": self.effects(sampled, 1, rng)}

    def turned(self, parameters: Arrays) -> Arrays:
        """From higher as better to the direction of the user's own values, or back again."""
        if self.sign > 0:
            return parameters
        return {name: -v if name in self.directed else v for name, v in parameters.items()}

    def natural(self, effects: Floats) -> Floats:
        """Effects on the scale of `estimate`, by one monotone function for all units."""
        return self.sign * effects

    def estimates(self, summary: Summary) -> Arrays:
        """Table columns of the model's own, such as `estimate`. They may replace `effect`."""
        return {}

    # For model checks. `parameters` is (draws, ...), and results are (draws, observations).

    observation: str | None = None  # what one observation is; None if the model offers no checks

    def observed(self) -> Arrays:
        """The observations, on the user's scale."""
        raise NotImplementedError

    def log_likelihood(self, parameters: Arrays) -> Arrays:
        raise NotImplementedError

    def predict(self, parameters: Arrays, rng: np.random.Generator) -> Arrays:
        """New observations for the same units, on the user's scale."""
        raise NotImplementedError


class Spec(Protocol):
    """A choice of model, as plain values that can be saved with a fit."""

    def build(self, data: Any) -> Model: ...

    def describe(self, data: Any) -> list[str]:
        """Sentences that say which model this is, and anything the user should know of it."""

    def best(self, data: Any) -> Literal["high", "low"]:
        """Which end of the `raw` column is best."""

    def columns(self, data: Any) -> Arrays:
        """What the data say of each unit, for the table: `raw`, and columns such as `votes`."""
