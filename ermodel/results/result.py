"""What every result has in common.

This file is the one seam against the flow of imports: a result calls `views` to show itself.
"""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

import pandas as pd

from ermodel.results.anonymity import Twins
from ermodel.results.standings import Standings, level_of
from ermodel.storage.staging import Location, located
from ermodel.text.notes import WARNINGS, Note
from ermodel.text.terminal import paragraphs, unit_lines

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from ermodel.results.families.separate import AnyRanking


class Result(ABC):
    """A table with the sentences that explain it. It never changes once made."""

    plot_kind: str | None = None  # of a result that is not a table of units

    @property
    @abstractmethod
    def title(self) -> str:
        """The heading of its report."""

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
    def notes(self) -> list[Note]:
        """The findings, each with its kind."""
        return []

    @property
    def findings(self) -> list[str]:
        """What was decided, in plain sentences."""
        return list(map(str, self.notes))

    @property
    def warnings(self) -> list[str]:
        """A sentence for each fit behind the result that has not converged."""
        return []

    def standings(self) -> list[Standings]:
        """What plots and reports show: one for each line or panel of a table of units."""
        return []

    def summary(self, rows: int | None = None) -> str:
        """The result as text, with the table cut to about `rows` rows.

        The sentences follow the table, so that they stay on the screen, and warnings come last.
        """
        return "\n\n".join(filter(None, [self.body(rows), paragraphs(self.cautions)]))

    @property
    def cautions(self) -> list[str]:
        """The warnings, and the findings that cast doubt on the result."""
        doubts = (str(note) for note in self.notes if note.kind in WARNINGS)
        return list(dict.fromkeys([*doubts, *self.warnings]))

    def body(self, rows: int | None) -> str:
        """The summary without its cautions."""
        told = self._calm(self.findings), self._calm(self.background)
        return paragraphs(self._lines_of_table(rows), *told)

    def _calm(self, sentences: list[str]) -> list[str]:
        cautions = self.cautions
        return [line for line in sentences if line not in cautions]

    def _lines_of_table(self, rows: int | None) -> list[str]:
        return unit_lines(self.table, rows, level_of(self.standings()))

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

    def _page(self) -> str:
        from ermodel.views.pages.report import report

        return report(self, anonymise=False)

    def __repr__(self) -> str:
        return self.summary(rows=30)

    def _repr_html_(self) -> str:
        from ermodel.views.pages.notebook import display

        return display(self)

    def _twin(self, twins: Twins) -> "Result":
        """The same result with no assessor's name; itself if it has none."""
        return self


class Derived(Result):
    """A result that was made from a ranking, and shares its background."""

    ranking: "AnyRanking"

    @property
    def background(self) -> list[str]:
        return self.ranking.background

    @property
    def warnings(self) -> list[str]:
        return self.ranking.warnings

    def _twin(self, twins: Twins) -> Result:
        twin, own = twins.of(self.ranking), cast(Any, self)  # a dataclass, or else overrides this
        return self if twin is self.ranking else cast(Result, replace(own, ranking=twin))
