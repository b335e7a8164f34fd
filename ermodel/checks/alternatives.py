"""The other calls and other models against which a decision is checked."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np

from ermodel.arrays import Ints
from ermodel.errors import InputError
from ermodel.families.base import Spec
from ermodel.families.panel.priors import WIDTHS
from ermodel.families.panel.spec import PanelSpec
from ermodel.tables import Votes

Variant = Literal["likelihood", "residuals", "leniency", "wider", "narrower"]

CHOICES = {
    "likelihood": ("normal", "ordinal", "grades"),
    "residuals": ("constant", "heterogeneous", "residuals"),
    "leniency": ("learned", "fixed", "leniency"),
}
FACTORS = {"wider": 2.0, "narrower": 0.5}


def without(votes: Votes, *assessors: str) -> tuple[Votes, Ints]:
    """The votes of everybody else, on the same scale, and the rows of the proposals they cover."""
    theirs = np.isin(votes.assessor, [votes.assessors.index(name) for name in assessors])
    fewer, kept = votes.subset(~theirs)
    if len(kept) < 2:
        raise InputError("Fewer than two proposals would have a vote.")
    return fewer, kept


def title(spec: Spec, variant: str) -> str:
    """What the variant is, next to the fitted model."""
    if variant in FACTORS:
        return f"{variant} priors"
    if variant not in CHOICES:
        return "default model"
    return f"{_other(spec, variant)} {CHOICES[variant][2]}"


def varied(spec: Spec, variant: str, votes: Votes) -> PanelSpec:
    """The model with one thing changed. A user's own is set against the built-in ones."""
    built_in = spec if isinstance(spec, PanelSpec) else PanelSpec()
    if variant in CHOICES:
        changes: dict[str, Any] = {variant: _other(spec, variant)}
        if variant == "leniency":  # each comes with its own priors
            changes["priors_from"] = None
        return replace(built_in, **changes)
    if variant not in FACTORS:
        return built_in
    if not isinstance(spec, PanelSpec):
        raise InputError("A model of your own states its own priors.")
    bounds = spec.bounds(votes)
    widths = {name: FACTORS[variant] * getattr(bounds, name) for name in WIDTHS}
    return replace(spec, priors=replace(spec.priors, **widths))


def _other(spec: Spec, option: str) -> str:
    usual, other, _ = CHOICES[option]
    return other if getattr(spec, option, usual) == usual else usual
