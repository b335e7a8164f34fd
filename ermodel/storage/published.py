"""Whether a fit was made as published terms say."""

from collections.abc import Callable, Iterator
from typing import Any

from ermodel.decisions.policy.file import FITTING, Terms
from ermodel.families.panel.priors import Priors
from ermodel.reading import options
from ermodel.reading.criteria import declared_scales
from ermodel.storage.records import Record


def unlike_terms(terms: Terms, read_with: object, model: object) -> Iterator[str]:
    """`read_with` and `model` are the options of the reading and the model, recorded or not."""
    stated = terms.options(FITTING)
    made = Record.of({"read": read_with, "model": model}).content
    used: dict[str, Any] = made["model"] | made["read"]
    readers: dict[str, Callable[[Any], object]] = {
        "criteria": options.weights,
        "scale": lambda scale: declared_scales(scale, sorted(used.get("criteria", ()))),
        "priors": Priors.of,
        "adjust": options.comma_list,
    }
    due = {name: readers[name](own) if name in readers else own for name, own in stated.items()}
    for name, value in Record.of(due).content.items():
        if (value or None) != (used.get(name) or None):
            yield f"{name} is {stated[name]!r} in {terms.source}, but the fit was not made so."
