"""Named columns of text that remember where each row came from."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ermodel.arrays import Bools, Ints
from ermodel.errors import InputError
from ermodel.reading.sources.column import TextColumn
from ermodel.tables.limits import check_shape
from ermodel.text.wording import fold, listing, quote

Position = int | np.integer[Any]
HEADER, CELL = "(header)", "(cell)"  # the columns that `melt` makes


@dataclass(frozen=True, eq=False)
class Table:
    """The rows under a header, from one sheet or from several."""

    file: str
    columns: dict[str, TextColumn]
    rows: Ints  # as the user sees them: a spreadsheet's row numbers, or a DataFrame's index
    sheets: tuple[str, ...]  # a single empty name unless the file is a workbook
    sheet: Ints  # per row, a position in `sheets`
    comma_locale: bool = False  # the separator is one that goes with decimal commas
    twins: frozenset[str] = frozenset()  # names that head more than one column
    remarks: tuple[str, ...] = ()  # what was skipped or assumed on the way here
    missing: tuple[str, ...] = ()  # the user's own codes for no value
    keep: tuple[str, ...] = ()  # labels that the user says are real, though they look like totals
    melted: TextColumn | None = None  # per row, the column that its CELL came from
    files: tuple[str, ...] = ()  # for each sheet, if they come from several

    @classmethod
    def of(
        cls, file: str, sheet: str, names: Sequence[str], columns: Sequence[TextColumn], rows: Ints
    ) -> "Table":
        """A table without its empty rows, and with a name of its own for every column."""
        named: dict[str, TextColumn] = {}
        for position, (header, column) in enumerate(zip(names, columns, strict=True), 1):
            if header or column.filled.any():
                name = header or f"(column {position})"
                while name in named:
                    name += f" (column {position})"
                named[name] = column
        twins = frozenset(name for name, times in Counter(names).items() if times > 1)
        table = cls(file, named, rows, (sheet,), np.zeros(len(rows), dtype=np.intp), twins=twins)
        return table.take(
            np.any([np.zeros(len(rows), dtype=bool), *(c.filled for c in named.values())], axis=0)
        )

    @classmethod
    def stack(cls, tables: Sequence["Table"]) -> "Table":
        """One sheet under another. A column that a sheet lacks is blank there."""
        spelling: dict[str, str] = {}
        sheets = []
        for table in tables:
            sheets.append({spelling.get(fold(n), n): c for n, c in table.columns.items()})
            if len(sheets[-1]) < len(table.columns):  # names that differ only in case or spacing
                sheets[-1] = table.columns
            spelling = {fold(name): name for name in table.columns} | spelling
        names = dict.fromkeys(name for sheet in sheets for name in sheet)
        check_shape(tables[0].file, sum(map(len, tables)), len(names))
        blanks = [TextColumn.of_values([""] * len(table)) for table in tables]
        parts = list(zip(sheets, blanks, strict=True))
        files = tuple(table.file for table in tables)
        return cls(
            listing(dict.fromkeys(files)),
            {n: TextColumn.stack([sheet.get(n, blank) for sheet, blank in parts]) for n in names},
            np.concatenate([table.rows for table in tables]),
            tuple(table.sheets[0] for table in tables),
            np.repeat(np.arange(len(tables)), [len(table) for table in tables]),
            twins=frozenset(name for table in tables for name in table.twins),
            remarks=tuple(remark for table in tables for remark in table.remarks),
            files=files if len(set(files)) > 1 else (),
        )

    @property
    def content(self) -> Hashable:
        """Equal for tables that hold the same cells."""
        return tuple((tuple(own.texts), own.codes.tobytes()) for own in self.columns.values())

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, name: str) -> TextColumn:
        if name in self.twins:
            raise InputError(f"{self.source} has two columns named {quote(name)}. Rename one.")
        return self.columns[name]

    @property
    def sources(self) -> list[str]:
        """The file and the sheet, for each sheet."""
        each = zip(self.files or [self.file] * len(self.sheets), self.sheets, strict=True)
        return [f"{file}, sheet {quote(name)}" if name else file for file, name in each]

    @property
    def source(self) -> str:
        """The file, with the sheet if there is only one."""
        return self.sources[0] if len(self.sheets) == 1 else self.file

    def take(self, chosen: Bools | Ints) -> "Table":
        if chosen.dtype == bool and chosen.all():
            return self
        columns = {name: column.take(chosen) for name, column in self.columns.items()}
        melted = None if self.melted is None else self.melted.take(chosen)
        rows, sheet = self.rows[chosen], self.sheet[chosen]
        return replace(self, columns=columns, rows=rows, sheet=sheet, melted=melted)

    def without(self, names: Sequence[str]) -> "Table":
        return replace(self, columns={n: c for n, c in self.columns.items() if n not in names})

    def melt(self, names: list[str], labels: list[str]) -> "Table":
        """A row for each cell of these columns: their label in HEADER, and the text in CELL."""
        which, rows = np.divmod(np.arange(len(names) * len(self)), len(self))
        long, cells = self.without(names).take(rows), TextColumn.stack([self[n] for n in names])
        made = {HEADER: TextColumn.of_values(labels).take(which), CELL: cells}
        melted = TextColumn.of_values(names).take(which)
        return replace(long, columns=long.columns | made, melted=melted)

    def groups(self, names: Sequence[str]) -> Ints:
        """For each row, a number that it shares with those that agree in these columns."""
        group = np.zeros(len(self), dtype=np.intp)
        for name in names:
            group = pd.factorize(group * len(self) + self.columns[name].codes)[0]
        return group

    def varies(self, name: str, within: Sequence[str]) -> bool:
        """Whether any rows that agree in some columns differ in another."""
        return bool((self.groups([*within, name]) != self.groups(within)).any())

    def place(self, row: Position, column: str | None = None) -> str:
        """Where the user will find a row, or a cell of it."""
        if self.melted and column in (HEADER, CELL):
            column = self.melted[row]
        place = f"{self.sources[self.sheet[row]]}, row {self.rows[row]}"
        return place if column is None else f"{place}, column {quote(column)}"

    def places(self, rows: Ints) -> str:
        """Where the user will find several rows."""
        if len(np.unique(self.sheet[rows])) > 1:
            if self.files:
                return listing(
                    [f"row {self.rows[i]} of {self.sources[self.sheet[i]]}" for i in rows]
                )
            each = [f"row {self.rows[i]} of {quote(self.sheets[self.sheet[i]])}" for i in rows]
            return f"{self.file}, {listing(each)}"
        numbers = listing([str(row) for row in self.rows[rows]])
        return f"{self.sources[self.sheet[rows[0]]]}, row{'s' * (len(rows) > 1)} {numbers}"
