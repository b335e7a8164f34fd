"""A validated league table."""

import math
from dataclasses import dataclass, field
from typing import Literal, Self

import numpy as np
import pandas as pd

from ermodel.arrays import Floats, Ints
from ermodel.tables.account import Account
from ermodel.tables.covariates import Adjustment, Column, hashed, taken
from ermodel.tables.digest import digest
from ermodel.tables.scale import Best
from ermodel.tables.units import Units

Likelihood = Literal["normal", "binomial", "poisson"]
ROLES = (
    *("unit", "estimate", "se", "lower", "upper", "sd", "size"),
    *("events", "expected", "expected_percent", "exposure"),
)


@dataclass(frozen=True, eq=False)
class Risks:
    """How many of each unit's cases have each chance of an event, by unit and then by risk."""

    unit: Ints
    risk: Floats
    cases: Floats

    @classmethod
    def of(cls, unit: Ints, risk: Floats, cases: Floats) -> Self:
        """From rows in any order."""
        order = np.lexsort((risk, unit))
        unit, risk = unit[order], risk[order]
        starts = np.flatnonzero(np.r_[True, (np.diff(unit) > 0) | (np.diff(risk) > 0)])
        return cls(unit[starts], risk[starts], np.add.reduceat(cases[order], starts))


@dataclass(frozen=True, eq=False)
class Cases:
    """The rows behind a league that is adjusted."""

    unit: Ints
    outcome: Floats
    base: Floats  # the row's cases or exposure; 1 for an estimate
    risk: Floats | None  # each case's, if known
    columns: dict[str, Column]

    def ordered(self) -> Self:
        """By unit, and then by a blend of the row's values: far quicker than by each in turn."""
        blend = np.zeros(len(self.unit))
        for number, values in enumerate(self._arrays, start=2):
            if values is not None:
                blend += values * (math.sqrt(number + math.pi) / (np.abs(values).max() or 1))
        order = np.lexsort((blend, self.unit))
        risk = None if self.risk is None else self.risk[order]
        own = self.unit[order], self.outcome[order], self.base[order]
        return type(self)(*own, risk, taken(self.columns, order))

    def sha256(self) -> str:
        return digest(hashed(self.columns)[0], [self.unit, *self._arrays])

    @property
    def _arrays(self) -> list[Floats | None]:
        return [self.outcome, self.base, self.risk, *hashed(self.columns)[1]]


@dataclass(frozen=True, eq=False)
class Standardised:
    """What stands in for a league's own figures, once the rows' columns are allowed for."""

    observed: Floats | None = None
    se: Floats | None = None
    expected: Floats | None = None
    risks: Risks | None = None  # one for each unit, which stands for all of its cases'
    mix: Risks | None = None  # a few that stand for those of the whole table
    level: float = 0.0  # the log odds that the risks give a case with average columns


@dataclass(frozen=True, eq=False)
class League:
    """One value per unit in every array, in the order of `units`."""

    units: Units
    likelihood: Likelihood
    observed: Floats  # estimates or events, in the user's own direction
    se: Floats | None  # normal only
    size: Floats | None  # None if unknown; Poisson: `expected` unless given
    expected: Floats | None  # Poisson only: an expected number or an exposure
    best: Best
    account: Account
    is_exposure: bool = False  # `expected` is an exposure, so estimates are rates, not ratios
    risks: Risks | None = None  # the chances that add up to `expected`, where they are known
    # Only if the model wants them: the source's usable rows, with the columns that have one of
    # the `ROLES` under that name, and "unit" as a row of `units`. They are never saved.
    rows: pd.DataFrame | None = field(default=None, metadata={"stored": False})
    # With `adjust`: the rows, until the fit sums them up in the last two. They are never saved.
    cases: Cases | None = field(default=None, metadata={"stored": False})
    cases_sha256: str | None = None
    adjustment: Adjustment | None = None
    standardised: Standardised | None = None

    def sha256(self) -> str:
        """A hash of the validated content, whatever file or layout it came in."""
        words: list[object] = [self.units.words(), self.likelihood, self.best]
        risks = vars(self.risks).values() if self.risks else ()
        if self.cases_sha256:  # which covers the risks
            words, risks = [*words, self.cases_sha256], ()
        return digest(words, [self.observed, self.se, self.size, self.expected, *risks])
