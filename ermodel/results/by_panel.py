"""One result for each panel, seen as a whole."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

import pandas as pd

from ermodel.results.result import Result
from ermodel.results.standings import Standings
from ermodel.text.notes import WARNINGS, Note
from ermodel.text.wording import panel_name

Part = TypeVar("Part", bound=Result)


class ByPanel(Result, Mapping[str, Part]):
    """A mapping from each panel to its own result, with one table for all of them."""

    def __init__(self, parts: Mapping[str, Part]) -> None:
        self._parts = dict(parts)

    def __getitem__(self, panel: str) -> Part:
        return self._parts[panel]

    def __iter__(self) -> Iterator[str]:
        return iter(self._parts)

    def __len__(self) -> int:
        return len(self._parts)

    @property
    def title(self) -> str:
        return next(iter(self.values())).title

    def standings(self) -> list[Standings]:
        return [replace(own, panel=p) for p, part in self.items() for own in part.standings()]

    @property
    def notes(self) -> list[Note]:
        """One for each panel, but for its warnings, which keep their kind; then the general."""
        found, general = [], dict[str, Note]()
        for panel, part in self.items():
            notes, name = part.notes, panel_name(panel)
            general |= {note.text: note for note in notes if note.general}
            if calm := [str(n) for n in notes if n.kind not in WARNINGS and not n.general]:
                found.append(Note(f"{name}: {' '.join(calm)}"))
            found += [Note(f"{name}: {n}", n.kind) for n in notes if n.kind in WARNINGS]
        return [*found, *general.values()]

    @cached_property
    def _table(self) -> pd.DataFrame:
        tables = [part._table for part in self.values()]
        # Not every panel has every column, and those of `info` stay last.
        columns: list[str] = []
        for own in (list(table.columns) for table in tables):
            for before, name in zip([None, *own], own, strict=False):
                if name not in columns:
                    columns.insert(columns.index(before) + 1 if before else 0, name)
        table = pd.concat(tables)[columns]
        if "converged" in table:  # only the tables of unconverged fits have the column
            table["converged"] = table["converged"].fillna(True).astype(bool)
        return table
