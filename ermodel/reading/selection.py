"""The options that every table takes, and the sheets and rows that they choose."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ermodel.arrays import Bools
from ermodel.errors import InputError
from ermodel.reading import options
from ermodel.reading.cells import Cells
from ermodel.reading.log import Log
from ermodel.reading.roles import Role, Wanted
from ermodel.reading.sources import FileOrFrame, Table, open_tables
from ermodel.reading.totals import SOUNDS_LIKE_SUMMARY
from ermodel.tables import Account, Units
from ermodel.tables.options import given
from ermodel.tables.values import texts_of
from ermodel.text.wording import counted, fold, nearest, option, quote, quoted

COMMON = ("sheet", "drop", "keep", "missing", "where", "encoding", "info")
_COPY = re.compile(r"\(\d+\)$|copy|[ck]opie|backup", re.IGNORECASE)  # as programs name one


@dataclass(frozen=True)
class Selection:
    """Which part of a source to read, and the log of what that leaves out."""

    sheet: list[str]
    drop: list[str]
    keep: list[str]
    missing: list[str]
    where: dict[str, list[str]]
    encoding: str
    info: object
    other_columns: bool = False  # whether to keep those with no role, for the model
    log: Log = field(default_factory=Log)

    @classmethod
    def of(cls, common: dict[str, object]) -> "Selection":
        """From the options in COMMON, as they were given."""
        if unknown := common.keys() - {*COMMON, "other_columns"}:
            raise TypeError(f"There is no option {unknown.pop()!r}.")
        sheet, drop, keep, missing, where, encoding, info = map(common.get, COMMON)
        lists = texts_of(sheet), texts_of(drop), texts_of(keep), texts_of(missing)
        others = bool(common.get("other_columns"))
        return cls(*lists, options.conditions(where), "".join(texts_of(encoding)), info, others)

    def account(self, source: str, facts: Iterable[str], units: Units, **used: object) -> Account:
        """The finished account, with these options and the common ones."""
        unranked = zip(*reversed(Units(units.unranked).words()), strict=True)
        used = given(**used, **{name: getattr(self, name) for name in COMMON if name != "info"})
        told = tuple(facts), tuple(self.log.left_out), tuple(self.log.notes)
        names = tuple(map("/".join, unranked))
        return Account(source, *told, names, used, nameless=tuple(self.log.nameless))

    def sheets(
        self, source: FileOrFrame, wanted: Wanted, holds_data: Callable[[list[str]], bool]
    ) -> list[Table]:
        """The sheets asked for, or those that hold data, or else those with most wanted columns."""
        tables, hidden = open_tables(source, self.sheet, self.encoding, wanted)
        if not any(table.columns for table in tables):
            name = tables[0].source if len(tables) == 1 else "The workbook"
            raise InputError(f"{name} is empty. It needs a header row, with the data under it.")
        merits = [(wanted(list(table.columns)), len(table) > 0) for table in tables]
        chosen = [table for table in tables if self.sheet or holds_data(list(table.columns))]
        chosen = chosen or [t for t, m in zip(tables, merits, strict=True) if m == max(merits)]
        if not any(map(len, chosen)):
            raise InputError(f"{chosen[0].source} has a header but no rows of data under it.")
        chosen = [table for table in chosen if len(table)]
        if len(chosen) > 1 and not self.sheet:
            _check_copies(chosen, self.log)
        if others := [table.sheets[0] for table in tables if table not in chosen and table.columns]:
            self.log.left_out.append(f"Sheets with no such data: {quoted(others)}.")
        if hidden:
            self.log.left_out.append(f"Hidden sheets: {quoted(hidden)}. See {option('sheet')}.")
        self.log.notes.extend(remark for table in chosen for remark in table.remarks)
        return chosen

    def only_sheet(self, source: FileOrFrame, wanted: Wanted, how: str = option("sheet")) -> Table:
        """The one table, where sheets cannot be combined."""
        table, *others = tables = self.sheets(source, wanted, lambda names: False)
        if others:
            names = quoted([each.sheets[0] for each in tables])
            raise InputError(f"{table.file}: any of the sheets {names} could be meant. Use {how}.")
        return table

    def meets(self, table: Table, name: str) -> Bools:
        """The rows that meet one condition, in any letter case or spacing; 2020.0 is 2020."""
        column = Role("where", name).require(table)
        Cells(table, [column]).check_calculated()
        wanted = {_spelling(value): value for value in self.where[name]}
        for unknown in sorted(wanted.keys() - set(map(_spelling, table[column].texts))):
            raise InputError(
                f"{table.source}: no row has {quote(wanted[unknown])} in column {quote(column)}. "
                f"Give {option('where')} one of {quoted(sorted(table[column].texts), 20)}."
            )
        return table[column].matches(lambda text: _spelling(text) in wanted)

    def rows(self, table: Table, labels: dict[str, str], columns: Sequence[str] = ()) -> Table:
        """The chosen rows. `drop` is looked up in each label column in turn, then in `columns`."""
        table = replace(table, missing=tuple(self.missing), keep=tuple(self.keep))
        kept, tell = np.ones(len(table), dtype=bool), self.log.left_out.append
        for column, values in self.where.items():
            passed = self.meets(table, column)
            if failed := (kept & ~passed).sum():
                condition = f"{quote(column)} is not {' or '.join(map(quote, values))}"
                tell(f"Left out {counted(failed, 'row')} where {condition}.")
            kept &= passed
        for label in self.drop:
            name, rows = _labelled(table, label, labels)
            if rows.any():
                dropped = counted((kept & rows).sum(), "row")
                tell(f"Dropped {quote(label)} of column {quote(name)}: {dropped}.")
            elif label not in columns:
                raise InputError(
                    f"{table.source} has no {quote(label)} to leave out with {option('drop')}."
                    f"{nearest(label, table[next(iter(labels.values()))].texts)}"
                )
            kept &= ~rows
        if not kept.any():
            raise InputError(f"{table.source}: where and drop leave no rows.")
        return table.take(kept)


def _check_copies(tables: list[Table], log: Log) -> None:
    """A sheet and its backup copy would pass for two panels, and be funded twice."""
    first_with: dict[object, str] = {}
    for table in tables:
        if len(names := {first_with.setdefault(table.content, table.sheets[0]), *table.sheets}) > 1:
            told = f"{table.file}: the sheets {quoted(sorted(names))} are copies of each other."
            log.notes.append(f"{told} Name those to read with {option('sheet')}.")
            if any(map(_COPY.search, names)):
                raise InputError(log.notes[-1])


def _spelling(text: str) -> str:
    return re.sub(r"^(\d+)\.0$", r"\1", fold(text))


def _labelled(table: Table, label: str, labels: dict[str, str]) -> tuple[str, Bools]:
    """The first column that has the label, and the rows that have it."""
    for role, name in labels.items():
        rows = table[name].matches(label.__eq__)
        if role == "proposal" and "panel" in labels:
            panel = table[labels["panel"]]
            choices = [f"{each}/{label}" for each in panel.take(rows).texts]
            if len(choices) > 1 and not SOUNDS_LIKE_SUMMARY.fullmatch(label):
                raise InputError(
                    f"{table.source}: {quote(label)} is in several panels. Give {option('drop')} "
                    f"one or more of {quoted(choices)}."
                )
            if not choices:
                rows = (
                    panel.texts[panel.codes] + "/" + table[name].texts[table[name].codes] == label
                )
        if rows.any():
            break
    return name, rows
