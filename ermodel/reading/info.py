"""Join a table of titles, amounts and the like on the units' labels."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ermodel.arrays import Ints
from ermodel.errors import InputError
from ermodel.reading.log import Log
from ermodel.reading.roles import Role, Wanted
from ermodel.reading.selection import Selection
from ermodel.reading.sheets import only_sheet
from ermodel.reading.sources import FileOrFrame
from ermodel.reading.sources.table import Table
from ermodel.reading.spare import UnusedColumns
from ermodel.tables.units import Units
from ermodel.tables.values import texts_of
from ermodel.tables.wording import fold, option, quote, quoted


def join_info(
    selection: Selection, labels: pd.DataFrame, columns: Sequence[str], log: Log
) -> tuple[pd.DataFrame, UnusedColumns]:
    """The info's columns with a row for each unit, and the same as a source of costs."""
    pairs = zip(labels.columns, columns, strict=True)
    roles = [(Role(role, column), Role(role)) for role, column in pairs]
    source, sheet = _file_and_sheet(selection.info)
    wanted = Wanted([role for pair in roles for role in pair])
    sheets = replace(selection, sheet=sheet).sheets(source, wanted, Log(notes=log.notes))
    table = only_sheet(sheets, f"{option('info')}, as FILE:SHEET")
    if isinstance(source, pd.DataFrame):
        table = replace(table, file="the info DataFrame")
    keys = _key_columns(table, roles, labels)
    table = table.take(table[keys[0]].filled)
    unit = _match(table, keys, labels, log)
    names = [name for name in table.columns if name not in keys]
    _check_repeats(table, names, unit, keys[0])
    carried = {}
    for name in names:
        column = table.columns[name]
        texts = np.full(len(labels), "", dtype=object)
        texts[unit[unit >= 0]] = column.texts[column.codes[unit >= 0]]
        carried[f"{name} (info)" if name in labels else name] = texts
    return pd.DataFrame(carried, dtype="str"), UnusedColumns(table, names, unit)


def check_apart(info: object, votes: Table) -> None:
    """Refuse to take the sheet that `info` names for a panel, just because it could be one."""
    if info is None or len(votes.sheets) < 2:
        return
    file, sheet = _file_and_sheet(info)
    if sheet and Path(str(file)).name == votes.file and fold(sheet[0]) in map(fold, votes.sheets):
        raise InputError(
            f"{votes.file}: sheet {quote(sheet[0])} is the {option('info')}, but could hold votes "
            f"too. Name the sheets of votes with {option('sheet')}."
        )


def _file_and_sheet(info: object) -> tuple[FileOrFrame, list[str]]:
    if isinstance(info, pd.DataFrame):
        return info, []
    if isinstance(info, tuple | list) and len(info) == 2 and isinstance(info[0], str | os.PathLike):
        return info[0], texts_of(info[1])
    if not isinstance(info, str | os.PathLike):
        raise InputError(f"{option('info')} takes FILE, FILE:SHEET or a DataFrame, not {info!r}.")
    file, _, sheet = os.fspath(info).rpartition(":")
    # A colon may belong to the path itself, as after a drive letter.
    return (file, texts_of(sheet)) if os.path.isfile(file) else (info, [])  # noqa: PTH113


def _key_columns(table: Table, roles: list[tuple[Role, Role]], labels: pd.DataFrame) -> list[str]:
    """The columns to join on: named as in the main table, or by a synonym."""
    names = list(table.columns)
    found = [same.candidates(names) or synonym.candidates(names) for same, synonym in roles]
    needed = 1 if labels.iloc[:, 0].is_unique else 2
    for (role, _), candidates in list(zip(roles, found, strict=True))[:needed]:
        if len(candidates) != 1:
            raise InputError(
                f"{table.source} needs a column {quote(str(role.given))}, so that "
                f"{option('info')} can tell which {labels.columns[0]} each row is about. "
                f"Its columns are {quoted(names, 30)}."
            )
    return [candidates[0] for candidates in found if len(candidates) == 1]


def _match(table: Table, keys: list[str], labels: pd.DataFrame, log: Log) -> Ints:
    """Each row's unit, or -1. Letter case and spacing do not count."""
    own = zip(*(map(fold, texts) for texts in Units(labels).words()[: len(keys)]), strict=True)
    position = {label: row for row, label in enumerate(own)}
    theirs = list(zip(*(table[key].texts[table[key].codes] for key in keys), strict=True))
    unit = np.array([position.get(tuple(map(fold, label)), -1) for label in theirs], dtype=np.intp)
    names = Units(labels).names
    unknown = ["/".join(reversed(theirs[row])) for row in np.flatnonzero(unit < 0)]
    if len(unknown) == len(unit):
        raise InputError(
            f"{table.source}: none of its labels ({quoted(unknown, 3)}) is among those ranked "
            f"({quoted(names, 3)}). Give {option('info')} a table with the same labels."
        )
    if unknown:
        log.notes.append(f"{table.source} has rows that match nothing: {quoted(unknown, 30)}.")
    if lacking := [names[row] for row in np.setdiff1d(np.arange(len(labels)), unit)]:
        log.notes.append(f"{table.source} has no row for {quoted(lacking, 30)}.")
    return unit


def _check_repeats(table: Table, names: list[str], unit: Ints, key: str) -> None:
    rows = np.flatnonzero(unit >= 0)
    first = np.zeros(unit.max() + 1, dtype=np.intp)
    first[unit[rows[::-1]]] = rows[::-1]
    for name in names:
        column = table.columns[name]
        for row in rows[column.codes[rows] != column.codes[first[unit[rows]]]][:1]:
            other = first[unit[row]]
            raise InputError(
                f"{table.places(np.array([other, row]))}, column {quote(name)}: "
                f"{quote(table[key][row])} has both {quote(column[other])} and "
                f"{quote(column[row])}. Keep one row for it."
            )
