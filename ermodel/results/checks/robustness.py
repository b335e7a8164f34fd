"""Influence and sensitivity: how far a funding decision depends on an assessor or on the model."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn, get_args

import numpy as np

from ermodel.arrays import Ints
from ermodel.checks.alternatives import Variant, title, varied, without
from ermodel.decisions.places import Places
from ermodel.errors import InputError, check_choice
from ermodel.families.base import Spec
from ermodel.families.own import OwnSpec
from ermodel.results.anonymity import Twins
from ermodel.results.checks.changes import Changes, refitted
from ermodel.results.decisions.funding import Funding
from ermodel.results.decisions.refits import Refit
from ermodel.tables import Votes
from ermodel.tables.values import texts_of
from ermodel.text.wording import nearest, option, quote

if TYPE_CHECKING:
    from ermodel.results.families.panel import PanelRanking
    from ermodel.results.families.separate import PanelRankings

MAX_LEFT_OUT = 100  # without `leave_out`; each assessor who is left out costs a fit


class Influence(Changes):
    title = "Influence"

    def _twin(self, twins: Twins) -> NoReturn:
        raise InputError("Influence is about assessors by name, so it cannot be anonymised.")


class Sensitivity(Changes):
    title = "Sensitivity"


def influence(
    ranking: "PanelRanking | PanelRankings",
    places: Places | Mapping[str, Places] | None = None,
    *,
    leave_out: object = (),
    **funding: Any,
) -> Influence:
    """Which groups change if any one assessor is left out. Other options are as in `fund`.

    The model is fitted again for each assessor, or for each one named in `leave_out`.
    The scale and the number of places stay as they are.

    >>> ranking.influence(5).table
    """
    names = _left_out(ranking.data, leave_out)
    cases = [
        Refit(name, decisions, partial(_without, fit, name), panel)
        for panel, fit, decisions in _decided(ranking, places, funding)
        for name in fit.data.assessors
        if name in names
    ]
    spec = cases[0].decisions[0].ranking.spec
    if isinstance(spec, OwnSpec) and spec.function is None:
        raise InputError(
            f"A saved fit does not hold the code of your model {spec.name}, so it cannot be "
            "fitted again. Check influence on a new fit."
        )
    who = f"each of {len(names):,} assessors in turn" if len(names) > 1 else "this assessor"
    return Influence(ranking, *refitted(cases, "assessor", f"Without {who}", funding))


def sensitivity(
    ranking: "PanelRanking | PanelRankings",
    places: Places | Mapping[str, Places] | None = None,
    *,
    vary: Variant | Sequence[Variant] = (),
    **funding: Any,
) -> Sensitivity:
    """Which groups change under other models and priors. Other options are as in `fund`.

    Each variant changes one thing: the other likelihood, residuals or leniency, or priors
    twice or half as wide. `vary` picks some of them.

    >>> ranking.sensitivity(5, vary=["wider", "narrower"]).table
    """
    variants = list(dict.fromkeys(texts_of(vary))) or list(get_args(Variant))
    for variant in variants:
        check_choice(option("vary"), variant, Variant)
    cases = [
        Refit(title(fit.spec, variant), decisions, partial(_varied, fit, variant), panel)
        for panel, fit, decisions in _decided(ranking, places, funding)
        for variant in ["default"] * isinstance(fit.spec, OwnSpec) + variants
    ]
    return Sensitivity(ranking, *refitted(cases, "variant", "Across these variants", funding))


def _decided(
    ranking: "PanelRanking | PanelRankings", places: Any, funding: Mapping[str, Any]
) -> list[tuple[str | None, "PanelRanking", list[Funding]]]:
    """Each fit, with its panel if it is one of several, and the decisions that rest on it."""
    decision = ranking.fund(places, **funding)
    parts = list(decision.values()) if isinstance(decision, Mapping) else [decision]
    if isinstance(ranking, Mapping):
        return [(part.panel, ranking[part.panel], [part]) for part in parts]
    return [(None, ranking, parts)]


def _left_out(votes: Votes, leave_out: object) -> set[str]:
    names, known = texts_of(leave_out), set(votes.assessors)
    for name in names:
        if name not in known:
            raise InputError(f"There is no assessor {quote(name)}.{nearest(name, votes.assessors)}")
    if not names and len(known) > MAX_LEFT_OUT:
        raise InputError(
            f"Influence takes a fit for each assessor, and there are {len(known):,}; the limit is "
            f"{MAX_LEFT_OUT}. Name those to try in {option('leave_out')}. The check assessors "
            "shows who has many votes or strays far."
        )
    return set(names) or known


def _without(fit: "PanelRanking", assessor: str) -> tuple[Votes, Ints, Spec]:
    return *without(fit.data, assessor), fit.spec


def _varied(fit: "PanelRanking", variant: str) -> tuple[Votes, Ints, Spec]:
    return fit.data, np.arange(len(fit.data.units)), varied(fit.spec, variant, fit.data)
