"""The validated counts of a survey."""

from dataclasses import dataclass, field

import pandas as pd

from ermodel.arrays import Floats, Ints
from ermodel.tables.account import Account
from ermodel.tables.covariates import Column, hashed
from ermodel.tables.digest import digest
from ermodel.tables.units import Units


@dataclass(frozen=True, eq=False)
class Survey:
    """Visits, sorted by site, count and effort. A table of totals has one for each site."""

    units: Units
    site: Ints  # per visit, a row of `units`
    count: Floats  # per visit, a whole number
    effort: Floats  # per visit, above zero
    account: Account
    # Per visit, if the model wants them. They are never saved.
    other_columns: pd.DataFrame | None = field(default=None, metadata={"stored": False})
    columns: dict[str, Column] = field(default_factory=dict)  # per visit, those to adjust for

    def sha256(self) -> str:
        """A hash of the validated content, whatever file or layout it came in."""
        names, columns = hashed(self.columns)
        return digest([self.units.words(), *names], [self.site, self.count, self.effort, *columns])
