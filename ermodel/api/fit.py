"""The steps that every `fit_*` takes."""

import inspect
from collections.abc import Callable
from dataclasses import fields
from typing import Any, TypeVar

from ermodel.errors import InputError
from ermodel.families.base import Spec
from ermodel.families.own import OwnSpec
from ermodel.reading import COMMON, Sources
from ermodel.results.families import ranking_of
from ermodel.results.ranking import Data, Ranking
from ermodel.sampling.posterior import sample
from ermodel.sampling.settings import Settings
from ermodel.text.wording import nearest, option

Table = TypeVar("Table")


def fit(data: Data, spec: Spec, settings: Settings) -> Ranking:
    return ranking_of(data, spec, sample(spec.build(data), settings))


def read(
    reader: Callable[..., Table], source: Sources, options: dict[str, Any], spec: Spec
) -> Table:
    """Read with the options that a fit has left over, none of which may be unknown."""
    known = {*inspect.signature(reader).parameters, *COMMON} - {"source", "common"}
    if unknown := [name for name in options if name not in known]:
        names = [*known, *(field.name for field in fields(Settings))]
        raise InputError(f"There is no option {unknown[0]!r}.{nearest(unknown[0], names)}")
    if isinstance(spec, OwnSpec) and options.get("adjust"):
        raise InputError(
            f"{option('adjust')} is for the built-in models. A model of your own gets every column."
        )
    return reader(source, other_columns=isinstance(spec, OwnSpec), **options)
