"""What every check has in common."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import pandas as pd

from ermodel.results.anonymity import Twins
from ermodel.results.by_panel import ByPanel
from ermodel.results.result import Derived
from ermodel.text.notes import Note
from ermodel.text.terminal import paragraphs, table_lines
from ermodel.text.wording import panel_name, printable

if TYPE_CHECKING:
    from ermodel.results.families.separate import AnyRanking, PanelRankings


class Answer(Derived):
    """A check of one fit, or the same check of each panel."""

    def body(self, rows: int | None) -> str:
        return f"{paragraphs(self._calm(self.background))}\n\n{self.section(rows)}"

    @abstractmethod
    def section(self, rows: int | None = None) -> str:
        """The summary without the background, for printing below a ranking or a decision."""


@dataclass(frozen=True, eq=False, repr=False)
class Check(Answer):
    """A table about a ranking, and the sentences that say what it means.

    The sentences are finished text, so a check that can name an assessor must override `_twin`.
    """

    ranking: "AnyRanking"
    _rows: pd.DataFrame
    _sentences: tuple[str, ...]

    @property
    def notes(self) -> list[Note]:
        return list(map(Note, self._sentences))

    def section(self, rows: int | None = None) -> str:
        tables = [table_lines(table, rows) for table in self._shown() if len(table)]
        return paragraphs([self.title], *tables, self.findings)

    @property
    def _table(self) -> pd.DataFrame:
        return self._rows

    def _shown(self) -> list[pd.DataFrame]:
        return [self._rows]


class PanelChecks(ByPanel[Check], Answer):
    """The same check on each of the panels that are ranked separately."""

    ranking: "PanelRankings"

    def __init__(self, ranking: "PanelRankings", checks: Mapping[str, Check]) -> None:
        super().__init__(checks)
        self.ranking, self.plot_kind = ranking, next(iter(checks.values())).plot_kind

    def section(self, rows: int | None = None) -> str:
        return "\n\n".join(
            f"{printable(panel_name(p))}: {own.section(rows)}" for p, own in self.items()
        )

    @cached_property
    def _table(self) -> pd.DataFrame:
        return pd.concat([own._table.assign(panel=panel) for panel, own in self.items()])

    def _twin(self, twins: Twins) -> "PanelChecks":
        return PanelChecks(twins.of(self.ranking), {p: twins.of(own) for p, own in self.items()})
