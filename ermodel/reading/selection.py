"""The rows that the user chose, with `where` and `drop`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ermodel.arrays import Bools
from ermodel.errors import InputError
from ermodel.reading import options
from ermodel.reading.log import Log
from ermodel.reading.roles import Role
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

    @classmethod
    def of(cls, sheet: object, where: object, drop: object, keep: object) -> "Selection":
        """From the options as given."""
        return cls(texts_of(sheet), options.conditions(where), texts_of(drop), texts_of(keep))

    def options(self) -> dict[str, Any]:
        """Those that were set."""
        return given(**vars(self))

    def rows(
        self,
        table: Table,
        labels: Sequence[str],
        log: Log,
        panel: str | None = None,
        columns: Sequence[str] = (),
    ) -> Table:
        """The chosen rows. `drop` is looked up in each label column in turn, then in `columns`."""
        kept = np.ones(len(table), dtype=bool)
        for column, values in self.where.items():
            passed = _holding(table, Role("where", column).require(table), values)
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


def _holding(table: Table, name: str, values: list[str]) -> Bools:
    """The rows with any of the values, in any letter case or spacing; 2020.0 is 2020."""
    column = table[name]
    spellings = [_spelling(text) for text in column.texts]
    for value in values:
        if _spelling(value) not in spellings:
            raise InputError(
                f"{table.source}: no row has {quote(value)} in column {quote(name)}. Give "
                f"{option('where')} one of {quoted(sorted(column.texts), 20)}."
            )
    wanted = set(map(_spelling, values))
    return np.array([spelling in wanted for spelling in spellings])[column.codes]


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
