"""The options that every table takes, and the sheets and rows that they choose."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from ermodel.arrays import Bools
from ermodel.errors import InputError
from ermodel.reading import options
from ermodel.reading.cells import Cells
from ermodel.reading.log import Log
from ermodel.reading.roles import Role, Wanted
from ermodel.reading.sheets import HoldsData, data_sheets, only_sheet
from ermodel.reading.sources import FileOrFrame
from ermodel.reading.sources.table import Table
from ermodel.reading.totals import sounds_like_summary
from ermodel.tables.options import given
from ermodel.tables.values import texts_of
from ermodel.tables.wording import counted, fold, nearest, option, quote, quoted


@dataclass(frozen=True)
class Selection:
    """The options that say which part of a source to read."""

    sheet: list[str]
    where: dict[str, list[str]]
    drop: list[str]
    keep: list[str]  # labels that are real, though they look like totals
    missing: list[str]
    encoding: str | None
    info: object

    @classmethod
    def of(cls, **given: object) -> "Selection":
        """From the options as given."""
        if unknown := given.keys() - COMMON:
            raise TypeError(f"There is no option {unknown.pop()!r}.")
        lists = {name: texts_of(given.get(name)) for name in ("sheet", "drop", "keep", "missing")}
        where, encoding = options.conditions(given.get("where")), texts_of(given.get("encoding"))
        return cls(**lists, where=where, encoding="".join(encoding) or None, info=given.get("info"))

    def options(self) -> dict[str, Any]:
        """Those that were set, and bear on the validated content."""
        return given(**{name: value for name, value in vars(self).items() if name != "info"})

    def sheets(
        self, source: FileOrFrame, wanted: Wanted, log: Log, holds_data: HoldsData | None = None
    ) -> list[Table]:
        """The sheets that hold the data."""
        return data_sheets(source, self.sheet, self.encoding, wanted, log, holds_data)

    def only_sheet(self, source: FileOrFrame, wanted: Wanted, log: Log) -> Table:
        """The one that does, where sheets cannot be combined."""
        return only_sheet(self.sheets(source, wanted, log), option("sheet"))

    def meets(self, table: Table, name: str) -> Bools:
        """The rows that meet one condition, in any letter case or spacing; 2020.0 is 2020."""
        column = Role("where", name).require(table)
        Cells(table, [column]).check_calculated()
        known = set(map(_spelling, table[column].texts))
        for value in self.where[name]:
            if _spelling(value) not in known:
                raise InputError(
                    f"{table.source}: no row has {quote(value)} in column {quote(column)}. Give "
                    f"{option('where')} one of {quoted(sorted(table[column].texts), 20)}."
                )
        wanted = set(map(_spelling, self.where[name]))
        return table[column].matches(lambda text: _spelling(text) in wanted)

    def rows(
        self,
        table: Table,
        labels: Sequence[str],
        log: Log,
        panel: str | None = None,
        columns: Sequence[str] = (),
    ) -> Table:
        """The chosen rows. `drop` is looked up in each label column in turn, then in `columns`."""
        table = replace(table, missing=tuple(self.missing))
        kept = np.ones(len(table), dtype=bool)
        for column, values in self.where.items():
            passed = self.meets(table, column)
            if failed := int((kept & ~passed).sum()):
                condition = f"{quote(column)} is not {' or '.join(map(quote, values))}"
                log.left_out.append(f"Left out {counted(failed, 'row')} where {condition}.")
            kept &= passed
        for label in self.drop:
            name, rows = _labelled(table, label, labels, panel)
            if rows.any():
                dropped = counted(int((kept & rows).sum()), "row")
                log.left_out.append(f"Dropped {quote(label)} of column {quote(name)}: {dropped}.")
            elif label not in columns:
                raise InputError(
                    f"{table.source} has no {quote(label)} to leave out with {option('drop')}."
                    f"{nearest(label, table[labels[0]].texts)}"
                )
            kept &= ~rows
        if not kept.any():
            raise InputError(
                f"{table.source}: {option('where')} and {option('drop')} leave no rows."
            )
        return table.take(kept)


COMMON = tuple(field.name for field in fields(Selection))


def _spelling(text: str) -> str:
    return re.sub(r"^(\d+)\.0$", r"\1", fold(text))


def _labelled(
    table: Table, label: str, names: Sequence[str], panel: str | None
) -> tuple[str, Bools]:
    """The first column that has the label, and the rows that have it."""
    for name in names:
        rows = table[name].matches(label.__eq__)
        if panel and name == names[0]:
            rows = _in_one_panel(table, label, name, panel, rows)
        if rows.any():
            break
    return name, rows


def _in_one_panel(table: Table, label: str, name: str, panel: str, rows: Bools) -> Bools:
    panels = table[panel].take(rows).texts
    if len(panels) > 1 and not sounds_like_summary(label):
        raise InputError(
            f"{table.source}: {quote(label)} is in several panels. Give {option('drop')} one or "
            f"more of {quoted([f'{each}/{label}' for each in panels])}."
        )
    for each in table[panel].texts if not rows.any() else ():
        if label.startswith(f"{each}/"):
            own = label.removeprefix(f"{each}/")
            rows = rows | table[panel].matches(each.__eq__) & table[name].matches(own.__eq__)
    return rows
