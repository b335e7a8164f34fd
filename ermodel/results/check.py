"""What the answers to a panel chair's questions have in common."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import pandas as pd

from ermodel.errors import InputError
from ermodel.results.by_panel import ByPanel
from ermodel.results.result import Result
from ermodel.tables import Votes


class Answer(Result):
    """A result about a ranking, whose background it shares."""

    ranking: Any  # a `Ranking`, or `PanelRankings`

    @property
    def background(self) -> list[str]:
        return list(self.ranking.background)

    def summary(self, rows: int | None = None) -> str:
        from ermodel.views.text import printable

        return "\n".join([*map(printable, self.background), "", self.section(rows)])

    @abstractmethod
    def section(self, rows: int | None = None) -> str:
        """The summary without the background, for printing below a ranking or a decision."""


@dataclass(frozen=True, eq=False, repr=False)
class Check(Answer):
    """A table about a ranking, and the sentences that say what it means."""

    title: ClassVar[str]

    ranking: Any  # a `Ranking`, or `PanelRankings`
    _rows: pd.DataFrame
    _sentences: tuple[str, ...]

    @property
    def findings(self) -> list[str]:
        return list(self._sentences)

    def section(self, rows: int | None = None) -> str:
        from ermodel.views.text import printable

        tables = [_lines(table, rows) for table in self._shown() if len(table)]
        blocks = [[self.title], *tables, self.findings]
        return "\n\n".join("\n".join(map(printable, block)) for block in blocks)

    @property
    def _table(self) -> pd.DataFrame:
        return self._rows

    def _shown(self) -> list[pd.DataFrame]:
        return [self._rows]


class PanelChecks(ByPanel[Check], Answer):
    """The same check on each of the panels that are ranked separately."""

    def __init__(self, ranking: Any, checks: Mapping[str, Check]) -> None:
        super().__init__(checks)
        self.ranking = ranking

    def section(self, rows: int | None = None) -> str:
        from ermodel.views.text import printable

        return "\n\n".join(f"Panel {printable(p)}: {own.section(rows)}" for p, own in self.items())

    @cached_property
    def _table(self) -> pd.DataFrame:
        return pd.concat([own._table.assign(panel=panel) for panel, own in self.items()])


def votes_of(ranking: Any, check: str) -> Votes:
    if not isinstance(ranking.data, Votes):
        raise InputError(f"The check {check} needs votes, so it is for fits made by fit_panel.")
    return ranking.data


def _lines(table: pd.DataFrame, rows: int | None) -> list[str]:
    from ermodel.views.text import LONGEST_LABEL, printable

    def aligned(name: str, column: "pd.Series[float]") -> list[str]:
        texts = [name, *(printable(_cell(value)) for value in column.tolist())]
        width = min(max(map(len, texts)), LONGEST_LABEL)
        return [t.rjust(width) if column.dtype.kind in "if" else t.ljust(width) for t in texts]

    shown = table.iloc[:rows]
    columns = [aligned(str(name), column) for name, column in shown.items()]
    lines = ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]
    return lines + [f"... {len(table) - len(shown):,} more"] * (len(shown) < len(table))


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" * value
    if pd.isna(value):
        return ""
    return f"{value:z.2f}" if isinstance(value, float) else str(value)
