"""Whether a fit was made as published terms say."""

from collections.abc import Callable, Iterator
from typing import Any

from ermodel.decisions.policy.file import FITTING, VARIANTS, Terms
from ermodel.errors import InputError
from ermodel.families.panel.priors import Priors
from ermodel.families.panel.spec import PanelSpec
from ermodel.reading import options
from ermodel.reading.criteria import declared_scales
from ermodel.storage.records import Record
from ermodel.tables.options import BEST, choice


def fitting_options(terms: Terms) -> dict[str, Any]:
    """What the terms say of the fit, checked, and in the form in which a record has it."""
    stated = terms.options(FITTING)
    criteria = options.weights(stated.get("criteria"))
    readers: dict[str, Callable[[Any], object]] = {
        "best": lambda best: choice("best", best, BEST),
        "criteria": lambda _: criteria,
        "scale": lambda scale: declared_scales(scale, sorted(criteria)),
        "priors": Priors.of,
        "adjust": options.comma_list,
    }
    PanelSpec(**terms.options(VARIANTS))
    due = {name: readers[name](own) if name in readers else own for name, own in stated.items()}
    return Record.of(due).content


def unlike_terms(terms: Terms, read_with: object, model: object) -> Iterator[str]:
    """`read_with` and `model` are the options of the reading and the model, recorded or not."""
    made = Record.of({"read": read_with, "model": model}).content
    used, stated = made["model"] | made["read"], terms.options(FITTING)
    for name, value in fitting_options(terms).items():
        if (value or None) != (used.get(name) or None):
            yield f"The fit was not made with {name} = {stated[name]!r}, as {terms.source} says."


def require_as_published(terms: Terms | None, read_with: object, model: object) -> None:
    for difference in unlike_terms(terms, read_with, model) if terms else ():
        raise InputError(f"{difference} Fit again, with that option.")
