"""A validated league table."""

from dataclasses import dataclass, field
from typing import Literal, Self

import numpy as np
import pandas as pd

from ermodel.arrays import Floats, Ints
from ermodel.tables.account import Account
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

    def sha256(self) -> str:
        """A hash of the validated content, whatever file or layout it came in."""
        words = [self.units.words(), self.likelihood, self.best]
        risks = vars(self.risks).values() if self.risks else ()
        return digest(words, [self.observed, self.se, self.size, self.expected, *risks])
