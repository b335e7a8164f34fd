"""What one reader is told."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import pandas as pd

from ermodel.results.result import Result
from ermodel.text.notes import Note
from ermodel.text.terminal import paragraphs

Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Section:
    """Sentences, then any table, then more sentences. A table's first row is its heading."""

    heading: str
    sentences: Sequence[str]
    rows: Rows = ()
    after: Sequence[str] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Result):
    """The verdict on one unit, and the reasons. It names no assessor and no other unit."""

    _title: str
    verdict: str
    sections: list[Section]
    _background: list[str]
    _warnings: list[str]
    _steps: dict[str, float] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return self._title

    @property
    def background(self) -> list[str]:
        return list(self._background)

    @property
    def warnings(self) -> list[str]:
        return list(self._warnings)

    @property
    def notes(self) -> list[Note]:
        told = (line for own in self.sections for line in (*own.sentences, *own.after))
        return list(map(Note, (self.verdict, *told)))

    def body(self, rows: int | None) -> str:
        told = (
            [own.heading, *own.sentences, *_lines(own.rows), *own.after] for own in self.sections
        )
        return paragraphs([self.title, self.verdict], *told, self.background)

    @property
    def _table(self) -> pd.DataFrame:
        values = pd.Series(self._steps, dtype=float)
        change = values.diff().to_numpy()
        return pd.DataFrame({"step": values.index, "change": change, "value": values.to_numpy()})


def ledger(steps: dict[str, float], total: str, decimals: int, unit: str = "") -> Rows:
    """From the value after each step, a sum that adds up as it is printed."""
    values = [round(value, decimals) for value in steps.values()]
    changes = [after - before for before, after in pairwise(values)]
    figures = [
        f"{values[0]:z,.{decimals}f}",
        *(f"{change:+z,.{decimals}f}" for change in changes),
        f"{values[-1]:z,.{decimals}f}",
    ]
    return [(), *zip([*steps, total], (own + unit for own in figures), strict=True)]


def _lines(rows: Rows) -> list[str]:
    rows = [row for row in rows if row]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "    " + "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])])
        for first, *rest in rows
    ]
