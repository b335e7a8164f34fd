"""The settings of a fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from numbers import Integral, Real
from typing import Any, Literal, Self

import numpy as np

from ermodel.errors import InputError, check_choice
from ermodel.tables.levels import USUAL, checked_level

SamplerName = Literal["auto", "nuts"]
Start = Mapping[str, Any]


@dataclass(frozen=True)
class Settings:
    """How to sample. With the data and the model, these fix every draw."""

    seed: int = 2022
    sampler: SamplerName = "auto"
    chains: int = 4
    draws: int = 1000  # per chain, before any extension
    tune: int = 400  # per chain; the fast sampler needs only a tenth of it
    max_draws: int = 32_000  # per chain: the cap on extension
    rhat_threshold: float = 1.01
    min_ess: float = 400
    initial_values: tuple[dict[str, Any], ...] = ()  # one for each chain
    allow_unconverged: bool = False
    quiet: bool = False
    level: float = USUAL  # of the units' intervals in tables and plots; it moves no draw

    @classmethod
    def split(cls, options: Mapping[str, Any]) -> tuple[Self, dict[str, Any]]:
        """The checked settings among a fit's keyword options, and the other options."""
        names = {field.name for field in fields(cls)}
        given = {name: value for name, value in options.items() if name in names}
        for name, least in {"seed": 0, "chains": 2, "draws": 8, "tune": 0, "max_draws": 8}.items():
            value = given.get(name, getattr(cls, name))
            if not isinstance(value, Integral) or int(value) < least:
                raise InputError(f"{name} must be a whole number from {least} up, not {value!r}.")
            given[name] = int(value)
        for name, least in {"rhat_threshold": 1, "min_ess": 0}.items():
            value = given.get(name, getattr(cls, name))
            if not isinstance(value, Real) or not float(value) >= least:
                raise InputError(f"{name} must be a number from {least} up, not {value!r}.")
            given[name] = float(value)
        given["level"] = checked_level(given.get("level", USUAL))
        check_choice("sampler", given.get("sampler", "auto"), SamplerName)
        if "draws" not in options:
            given["draws"] = min(given["draws"], given["max_draws"])
        given["initial_values"] = _per_chain(given.get("initial_values", ()), given["chains"])
        return cls(**given), {name: value for name, value in options.items() if name not in names}

    def rng(self, *stream: int) -> np.random.Generator:
        """A generator that depends on the seed and the stream's numbers alone."""
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=stream))


def _per_chain(starts: Start | Sequence[Start], chains: int) -> tuple[dict[str, Any], ...]:
    each = [starts] * chains if isinstance(starts, Mapping) else list(starts)
    if each and (len(each) != chains or not all(isinstance(start, Mapping) for start in each)):
        raise InputError(
            f"initial_values must be one dictionary, or one for each of the {chains} chains."
        )
    return tuple({name: np.asarray(v).tolist() for name, v in start.items()} for start in each)
