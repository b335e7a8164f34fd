"""Influence and sensitivity: the part of a ranking that tests a funding decision."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, get_args

import numpy as np

from ermodel.arrays import Ints
from ermodel.checks.alternatives import Variant, title, varied, without
from ermodel.decisions.places import Places
from ermodel.errors import InputError, check_choice
from ermodel.families.base import Spec
from ermodel.families.panel.own import OwnSpec
from ermodel.results.changes import Case, Changes, refitted, sentences
from ermodel.results.check import votes_of
from ermodel.results.fit import Fit
from ermodel.results.funded import Funding
from ermodel.results.funding import Fundable
from ermodel.tables import Votes
from ermodel.tables.values import texts_of
from ermodel.text.wording import nearest, option, quote

MAX_LEFT_OUT = 100  # assessors that are each left out unasked; each costs a fit


class Influence(Changes):
    title = "Influence"


class Sensitivity(Changes):
    title = "Sensitivity"


class Robustness(Fundable):
    """For one fit, or for panels that are ranked separately."""

    def influence(
        self,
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
        names = _left_out(votes_of(self, "influence"), leave_out)
        cases = [
            Case(name, decisions, partial(_without, fit, name), panel)
            for panel, fit, decisions in self._decided(places, funding)
            for name in votes_of(fit, "influence").assessors
            if name in names
        ]
        spec = cases[0].decisions[0].ranking.spec
        if isinstance(spec, OwnSpec) and spec.function is None:
            raise InputError(
                f"A saved fit does not hold the code of your model {spec.name}, so it cannot be "
                "fitted again. Check influence on a new fit."
            )
        who = f"each of {len(names):,} assessors in turn" if len(names) > 1 else "this assessor"
        when = f"Without {who}"
        return Influence(self, *_compared(cases, "assessor", when, funding))

    def sensitivity(
        self,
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
        votes_of(self, "sensitivity")
        variants = list(dict.fromkeys(texts_of(vary))) or list(get_args(Variant))
        for variant in variants:
            check_choice(option("vary"), variant, Variant)
        cases = [
            Case(title(fit.spec, variant), decisions, partial(_varied, fit, variant), panel)
            for panel, fit, decisions in self._decided(places, funding)
            for variant in ["default"] * isinstance(fit.spec, OwnSpec) + variants
        ]
        when = "Across these variants"
        return Sensitivity(self, *_compared(cases, "variant", when, funding))

    def _decided(
        self, places: Any, funding: Mapping[str, Any]
    ) -> list[tuple[str | None, Fit, list[Funding]]]:
        """Each fit, with its panel if it is one of several, and the decisions that rest on it."""
        decision = self.fund(places, **funding)
        parts = list(decision.values()) if isinstance(decision, Mapping) else [decision]
        if isinstance(self, Fit):
            return [(None, self, parts)]
        return [(part.panel, part.ranking, [part]) for part in parts]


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


def _without(fit: Fit, assessor: str) -> tuple[Votes, Ints, Spec]:
    return *without(votes_of(fit, "influence"), assessor), fit.spec


def _varied(fit: Fit, variant: str) -> tuple[Votes, Ints, Spec]:
    votes = votes_of(fit, "sensitivity")
    return votes, np.arange(len(votes.units)), varied(fit.spec, variant, votes)


def _compared(
    cases: list[Case], subject: str, when: str, funding: Mapping[str, Any]
) -> tuple[Any, tuple[str, ...], Any]:
    insist = funding.get("allow_unconverged", False)
    changes, refits = refitted(cases, subject, funding.get("cap"), insist)
    return changes, tuple(sentences(changes, refits, funding.get("rule", ""), when)), refits
