"""A PyMC model of the user's own, for the data of any family."""

import inspect
import runpy
from collections.abc import Callable
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from ermodel.arrays import Arrays, Floats
from ermodel.errors import InputError
from ermodel.families import frames
from ermodel.families.base import Model, Spec, Summary
from ermodel.families.league.spec import LeagueSpec
from ermodel.families.panel.spec import PanelSpec
from ermodel.families.sites.spec import SitesSpec
from ermodel.tables import Best, League, Survey, Votes
from ermodel.tables.connections import unconnected_note

FunctionOrFile = Callable[..., Any] | str | PathLike[str]
# For each kind of data: the usual model, which knows its raw values, and what a function gets.
KINDS: dict[type, tuple[Spec, Callable[[Any], frames.Arguments]]] = {
    Votes: (PanelSpec(), frames.of_votes),
    League: (LeagueSpec(), frames.of_league),
    Survey: (SitesSpec(), frames.of_survey),
}


@dataclass(frozen=True)
class OwnSpec:
    """`function(table)` returns a `pymc.Model` with a variable `theta`, one for each unit.

    Code is never saved, so a loaded fit has the name alone, and cannot draw more.
    """

    name: str
    function: Callable[..., Any] | None = field(default=None, metadata={"stored": False})

    @classmethod
    def instead_of(cls, built_in: Spec, model: FunctionOrFile) -> Self:
        """The user's model. `built_in` is what the other options chose, and must be the usual."""
        if built_in not in [usual for usual, _ in KINDS.values()]:
            raise InputError(
                "A model of your own states its own likelihood and priors. Leave out the options "
                "that choose among the built-in models, or model (--model)."
            )
        if callable(model):
            return cls(getattr(model, "__name__", type(model).__name__), model)
        import ermodel.families.imports  # noqa: F401  # before the file imports PyMC, to quieten it

        try:
            function = runpy.run_path(str(model)).get("model")
        except Exception as error:
            raise InputError(f"Cannot run {model}: {type(error).__name__}: {error}") from error
        if not callable(function):
            raise InputError(f"{model} must define a function `model` that returns a pymc.Model.")
        return cls(Path(model).name, function)

    def build(self, data: Any) -> Model:
        return Own(data, self)

    def best(self, data: Any) -> Best:
        return KINDS[type(data)][0].best(data)

    def columns(self, data: Any) -> Arrays:
        return KINDS[type(data)][0].columns(data)

    def describe(self, data: Any) -> list[str]:
        notes = unconnected_note(data) if isinstance(data, Votes) else []
        return [f"Model: your own, {self.name}.", *notes]


class Own(Model):
    sampler = "nuts"
    repeats = 1

    def __init__(self, data: Any, spec: OwnSpec) -> None:
        self.classes = np.arange(len(data.units))
        self.sign = 1 if spec.best(data) == "high" else -1
        # A function gets grades with higher as better, but any other values as the user gave them.
        self.of_grades = isinstance(data, Votes)
        self.final = spec.function is None
        self.pymc = model = spec.function and _call(spec.function, spec.name, data)
        if model is not None:
            self.dims = {
                variable: tuple("unit" if dim == data.units.noun else dim for dim in dims)
                for variable, dims in model.named_vars_to_dims.items()
                if None not in dims
            }
            self.coords = {dim: v for dim, v in model.coords.items() if v is not None}
            self.observation = "one observed value of your model" if model.observed_RVs else None

    def effects(self, sampled: Arrays, repeats: int, rng: np.random.Generator) -> Floats:
        return sampled["theta"] if self.of_grades else self.sign * sampled["theta"]

    def natural(self, effects: Floats) -> Floats:
        return effects if self.of_grades else super().natural(effects)

    def estimates(self, summary: Summary) -> Arrays:
        if self.of_grades:
            return {}
        low, high = np.sort([self.sign * summary.quantile(q) for q in summary.ends], axis=0)
        return {"estimate": self.sign * summary.mean, "estimate_low": low, "estimate_high": high}

    def observed(self) -> Arrays:
        values = self.pymc.rvs_to_values
        return {rv.name: values[rv].eval(mode="FAST_COMPILE") for rv in self.pymc.observed_RVs}

    def log_likelihood(self, parameters: Arrays) -> Arrays:
        from ermodel.families.imports import double_precision, pm

        with double_precision():
            densities = [pm.logp(rv, value) for rv, value in self._observations()]
        return self._each_draw(densities, parameters, 0)

    def predict(self, parameters: Arrays, rng: np.random.Generator) -> Arrays:
        return self._each_draw(self.pymc.observed_RVs, parameters, int(rng.integers(2**31)))

    def _observations(self) -> list[tuple[Any, Any]]:
        return [(rv, self.pymc.rvs_to_values[rv]) for rv in self.pymc.observed_RVs]

    def _each_draw(self, outputs: list[Any], parameters: Arrays, seed: int) -> Arrays:
        from pymc.pytensorf import compile as compile_graph

        inputs = self.pymc.free_RVs
        parameters = parameters if self.of_grades else self.turned(parameters)
        function = compile_graph(
            inputs, outputs, random_seed=seed, mode="FAST_COMPILE", on_unused_input="ignore"
        )
        draws = zip(*(parameters[variable.name] for variable in inputs), strict=True)
        results = zip(*(function(*draw) for draw in draws), strict=True)
        return {
            rv.name: np.array(v) for (rv, _), v in zip(self._observations(), results, strict=True)
        }


def _call(function: Callable[..., Any], name: str, data: Any) -> Any:
    from ermodel.families.imports import double_precision, pm

    table, further = KINDS[type(data)][1](data)
    asked = list(inspect.signature(function).parameters)[1:]
    try:
        with double_precision():
            model = function(table, **{key: further[key] for key in asked if key in further})
    except Exception as error:
        raise InputError(f"The model {name} raised {type(error).__name__}: {error}") from error
    if not isinstance(model, pm.Model):
        raise InputError(f"The model {name} must return a pymc.Model, not {type(model).__name__}.")
    if discrete := model.discrete_value_vars:
        raise InputError(
            f"The model {name} has a discrete {discrete[0]}, which NUTS cannot sample."
        )
    drawn = [variable.name for variable in [*model.free_RVs, *model.deterministics]]
    count, noun = len(data.units), data.units.noun
    order = f"the categories of the column {noun!r}"
    if "theta" not in drawn or tuple(model["theta"].shape.eval(mode="FAST_COMPILE")) != (count,):
        raise InputError(
            f"The model {name} needs a variable 'theta' with one value for each of the "
            f"{count:,} {noun}s, in the order of {order}."
        )
    # A theta in another order would rank the wrong units, with no other sign.
    (dim,) = model.named_vars_to_dims.get("theta", (None,))
    labels = model.coords.get(dim)
    if labels is not None and list(map(str, labels)) != data.units.names:
        raise InputError(
            f"In the model {name}, the coordinates of 'theta' must be {order}, in that order."
        )
    return model
