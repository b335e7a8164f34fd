"""A panel model of the user's own."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ermodel.arrays import Arrays, Floats
from ermodel.errors import InputError
from ermodel.families.base import Model
from ermodel.families.panel.spec import VotesSpec
from ermodel.tables import Votes
from ermodel.tables.connections import unconnected_note


@dataclass(frozen=True)
class OwnSpec(VotesSpec):
    """`function(votes)` returns a `pymc.Model` with a variable `theta`, one for each proposal.

    Code is never saved, so a loaded fit has the name alone, and cannot draw more.
    """

    name: str
    function: Callable[..., Any] | None = field(default=None, metadata={"stored": False})

    def build(self, data: Votes) -> Model:
        return Own(data, self.name, self.function)

    def describe(self, data: Votes) -> list[str]:
        return [f"Model: your own, {self.name}.", *unconnected_note(data)]


class Own(Model):
    sampler = "nuts"
    repeats = 1

    def __init__(self, votes: Votes, name: str, function: Callable[..., Any] | None) -> None:
        self.classes = np.arange(len(votes.units))
        self.sign = 1 if votes.scale.best == "high" else -1
        self.final = function is None
        self.pymc = model = function and _call(function, name, votes)
        if model is not None:
            self.dims = {
                variable: tuple("unit" if dim == "proposal" else dim for dim in dims)
                for variable, dims in model.named_vars_to_dims.items()
                if None not in dims
            }
            self.coords = {dim: v for dim, v in model.coords.items() if v is not None}
            self.observation = "one observed value of your model" if model.observed_RVs else None

    def effects(self, sampled: Arrays, repeats: int, rng: np.random.Generator) -> Floats:
        return sampled["theta"]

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
        function = compile_graph(
            inputs, outputs, random_seed=seed, mode="FAST_COMPILE", on_unused_input="ignore"
        )
        draws = zip(*(parameters[variable.name] for variable in inputs), strict=True)
        results = zip(*(function(*draw) for draw in draws), strict=True)
        return {
            rv.name: np.array(v) for (rv, _), v in zip(self._observations(), results, strict=True)
        }


def votes_frame(votes: Votes) -> pd.DataFrame:
    """The votes as a model function gets them: categorical labels, and higher grades better."""
    panels = votes.panels or ("all",)
    return pd.DataFrame(
        {
            "proposal": pd.Categorical.from_codes(votes.proposal, pd.Index(votes.units.names)),
            "assessor": pd.Categorical.from_codes(votes.assessor, pd.Index(votes.assessors)),
            "panel": pd.Categorical.from_codes(votes.panel[votes.proposal], pd.Index(panels)),
            "grade": votes.scale.upward(votes.grade),
        }
    )


def _call(function: Callable[..., Any], name: str, votes: Votes) -> Any:
    from ermodel.families.imports import double_precision, pm

    scale = {"low": votes.scale.low, "high": votes.scale.high}
    wanted = {key: scale[key] for key in inspect.signature(function).parameters if key in scale}
    try:
        with double_precision():
            model = function(votes_frame(votes), **wanted)
    except Exception as error:
        raise InputError(f"The model {name} raised {type(error).__name__}: {error}") from error
    if not isinstance(model, pm.Model):
        raise InputError(f"The model {name} must return a pymc.Model, not {type(model).__name__}.")
    if discrete := model.discrete_value_vars:
        raise InputError(
            f"The model {name} has a discrete {discrete[0]}, which NUTS cannot sample."
        )
    drawn = [variable.name for variable in [*model.free_RVs, *model.deterministics]]
    proposals = len(votes.units)
    if "theta" not in drawn or tuple(model["theta"].shape.eval(mode="FAST_COMPILE")) != (
        proposals,
    ):
        raise InputError(
            f"The model {name} needs a variable 'theta' with one value for each of the "
            f"{proposals:,} proposals, in the order of votes['proposal'].cat.categories."
        )
    # A theta in another order would rank the wrong proposals, with no other sign.
    (dim,) = model.named_vars_to_dims.get("theta", (None,))
    labels = model.coords.get(dim)
    if labels is not None and list(map(str, labels)) != votes.units.names:
        raise InputError(
            f"In the model {name}, the coordinates of 'theta' must be "
            "votes['proposal'].cat.categories, in that order."
        )
    return model
