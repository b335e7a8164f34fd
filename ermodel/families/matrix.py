"""The fixed effects of a model: named terms, each with a prior and a value in every row."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from ermodel.arrays import Floats, Ints


@dataclass(frozen=True)
class Term:
    """A coefficient with a normal prior of SD `sd`.

    In a league that is in units of the data's own spread, or of τ. In a panel it is in units of
    the noise in one vote.
    """

    name: str
    power: int | None  # of z, the standardised log size; None for a covariate
    sd: float
    in_tau: bool = False
    reach: float = np.inf  # the term is level beyond this z, either way


LEVEL, SLOPE, CURVATURE = Term("level", 0, 5.0), Term("slope", 1, 2.5), Term("curvature", 2, 2.5)
COVARIATE_SD = 2.5
VOTE_COVARIATE_SD = 25.0  # as wide as that, even where the noise is a tenth of the grades' spread
# The z that evenly spread sizes reach. A polynomial's prior would grow without bound beyond it,
# and give a unit of outlying size an even chance of being last whatever its results.
REACH = 3**0.5
SIZE_TERMS = {
    "constant": (LEVEL,),
    "line": (LEVEL, SLOPE),
    "quadratic": (LEVEL, SLOPE, CURVATURE),
    # Where units of a size do not differ, τ is near zero, and then size cannot order them either.
    "restrained": (
        LEVEL,
        Term("slope", 1, 1.0, True, REACH),
        Term("curvature", 2, 0.3, True, REACH),
    ),
}


@dataclass(frozen=True, eq=False)
class DesignMatrix:
    """A row is a panel's vote or a league's unit. A league's first term is its level."""

    terms: tuple[Term, ...]
    z: Floats
    covariates: Mapping[str, Floats]

    @classmethod
    def of(cls, centre: str, z: Floats, covariates: Mapping[str, Floats]) -> Self:
        """The covariates must be standardised, since their prior takes no note of their units."""
        others = (Term(name, None, COVARIATE_SD) for name in covariates)
        return cls((*SIZE_TERMS[centre], *others), z, covariates)

    @classmethod
    def of_votes(cls, votes: int, covariates: Mapping[str, Floats]) -> Self:
        """Standardised covariates alone, as a panel's centre is not estimated."""
        terms = tuple(Term(name, None, VOTE_COVARIATE_SD) for name in covariates)
        return cls(terms, np.zeros(votes), covariates)

    def __len__(self) -> int:
        return len(self.terms)

    @property
    def names(self) -> list[str]:
        return [term.name for term in self.terms]

    @property
    def depends_on_size(self) -> bool:
        return any(term.power for term in self.terms)

    @cached_property
    def columns(self) -> Floats:
        """As (terms, rows)."""
        return np.array([self._column(term) for term in self.terms]).reshape(-1, len(self.z))

    @cached_property
    def in_tau(self) -> Floats:
        """1 for each term whose prior is in units of τ, and 0 for the others."""
        return np.array([float(term.in_tau) for term in self.terms])

    def prior_sds(self, tau: Any) -> Any:
        """With the terms on the last axis, where `tau` has length 1."""
        sds = np.array([term.sd for term in self.terms])
        return tau * (sds * self.in_tau) + sds * (1 - self.in_tau) if self.in_tau.any() else sds

    def take(self, rows: Ints) -> Self:
        covariates = {name: values[rows] for name, values in self.covariates.items()}
        return replace(self, z=self.z[rows], covariates=covariates)

    def at(self, z: Floats) -> Self:
        """For units of these sizes that are average in every covariate."""
        return replace(self, z=z, covariates=dict.fromkeys(self.covariates, 0 * z))

    def _column(self, term: Term) -> Floats:
        if term.power is None:
            return self.covariates[term.name]
        return np.asarray(self.z.clip(-term.reach, term.reach) ** term.power)
