"""What every result has in common."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

import pandas as pd

from ermodel.storage.staging import Location, located

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Result(ABC):
    """A table with the sentences that explain it. It never changes once made."""

    @property
    def table(self) -> pd.DataFrame:
        """One row for each unit, best first. Changing it leaves the result as it was."""
        return self._table.reset_index(drop=True)

    @property
    @abstractmethod
    def _table(self) -> pd.DataFrame:
        """The same, indexed by each unit's row in the validated data."""

    @property
    @abstractmethod
    def background(self) -> list[str]:
        """What was read, which model was fitted, and whether it converged."""

    @property
    def findings(self) -> list[str]:
        """What was decided, in plain sentences."""
        return []

    def summary(self, rows: int | None = None) -> str:
        """The result as text, with the table cut to about `rows` rows."""
        from ermodel.views.text import summary

        return summary(self.background, self.table, self.findings, rows)

    def plot(self, kind: str | None = None, **options: Any) -> "Figure":
        """A matplotlib figure; by default the result's main one. docs/plots.md has the kinds.

        Options: `units`, the labels to show by name; `panel`, where each has its own ranking or
        line; and `anonymise`, for the kind "leniency".

        >>> decision.plot().savefig("funding.png")
        >>> ranking.plot("rankogram", units=["P07", "P12"])
        """
        from ermodel.views.plots.kinds import plot

        return plot(self, kind, options)

    def report(self, path: Location, anonymise: bool = False) -> None:
        """Write the report, one HTML file that works offline. It replaces only an earlier report.

        `anonymise` leaves out the assessors' names.
        """
        from ermodel.views.pages.report import write_report

        write_report(self, located(path), anonymise)

    def __repr__(self) -> str:
        return self.summary(rows=30)

    def _repr_html_(self) -> str:
        from ermodel.views.pages.notebook import display

        return display(self)
