"""Join a table of titles, amounts and the like on the units' labels."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ermodel.arrays import Ints
from ermodel.errors import InputError
from ermodel.reading.log import Log
from ermodel.reading.roles import Role, Wanted
from ermodel.reading.selection import Selection
from ermodel.reading.sources import FileOrFrame, Table
from ermodel.tables import Units
from ermodel.tables.values import texts_of
from ermodel.text.wording import fold, option, quote, quoted


def join_info(
    selection: Selection, labels: pd.DataFrame, columns: dict[str, str]
) -> tuple[pd.DataFrame, tuple[Table, Ints]]:
    """The info's columns with a row for each unit; and as they were, with each row's unit."""
    source, sheet = file_and_sheet(selection.info)
    roles = [(Role(role, name), Role(role)) for role, name in columns.items()]
    own = replace(selection, sheet=sheet, log=Log(notes=selection.log.notes))
    wanted = Wanted([role for pair in roles for role in pair])
    table = own.only_sheet(source, wanted, f"{option('info')}, as FILE:SHEET")
    if isinstance(source, pd.DataFrame):
        table = replace(table, file="the info DataFrame")
    keys, names = [], list(table.columns)
    for same, synonym in roles:
        if len(found := same.candidates(names) or synonym.candidates(names)) == 1:
            keys += found
        elif not (keys and labels.iloc[:, 0].is_unique):
            raise InputError(
                f"{table.source} needs a column {quote(str(same.given))}, so that {option('info')} "
                f"can tell which {labels.columns[0]} each row is about. It has {quoted(names, 30)}."
            )
    table = table.take(table[keys[0]].filled)
    unit = _match(table, keys, Units(labels), selection.log)
    table, unit = table.take(unit >= 0), unit[unit >= 0]
    last, carried = np.full(len(labels), -1), {}
    last[unit] = np.arange(len(unit))
    for name, column in table.without(keys).columns.items():
        for row in np.flatnonzero(column.codes != column.codes[last[unit]])[:1]:
            raise InputError(
                f"{table.places(np.array([row, last[unit[row]]]))}, column {quote(name)}: "
                f"{quote(table[keys[0]][row])} has both {quote(column[row])} and "
                f"{quote(column[last[unit[row]]])}. Keep one row for it."
            )
        texts = np.where(last < 0, "", column.texts[column.codes[last]])
        carried[f"{name} (info)" if name in labels else name] = texts
    return pd.DataFrame(carried, dtype="str"), (table.without(keys), unit)


def check_apart(info: object, votes: Table) -> None:
    """Refuse to take the sheet that `info` names for a panel, just because it could be one."""
    file, sheet = file_and_sheet(info) if info is not None and votes.sheets[1:] else ("", [])
    if sheet and Path(str(file)).name == votes.file and fold(sheet[0]) in map(fold, votes.sheets):
        raise InputError(
            f"{votes.file}: sheet {quote(sheet[0])} is the {option('info')}, but could hold votes "
            f"too. Name the sheets of votes with {option('sheet')}."
        )


def file_and_sheet(info: object) -> tuple[FileOrFrame, list[str]]:
    if isinstance(info, pd.DataFrame):
        return info, []
    if isinstance(info, tuple | list) and len(info) == 2 and isinstance(info[0], str | os.PathLike):
        return info[0], texts_of(info[1])
    if not isinstance(info, str | os.PathLike):
        raise InputError(f"{option('info')} takes FILE, FILE:SHEET or a DataFrame, not {info!r}.")
    file, _, sheet = os.fspath(info).rpartition(":")
    # A colon may belong to the path itself, as after a drive letter.
    return (file, texts_of(sheet)) if os.path.isfile(file) else (info, [])  # noqa: PTH113


def _match(table: Table, keys: list[str], units: Units, log: Log) -> Ints:
    """Each row's unit, or -1. Letter case and spacing do not count."""
    own = zip(*(map(fold, texts) for texts in units.words()[: len(keys)]), strict=True)
    position, names = {label: row for row, label in enumerate(own)}, units.names
    theirs = list(zip(*(table[key].texts[table[key].codes] for key in keys), strict=True))
    unit = np.array([position.get(tuple(map(fold, label)), -1) for label in theirs], dtype=np.intp)
    unknown = ["/".join(reversed(theirs[row])) for row in np.flatnonzero(unit < 0)]
    if len(unknown) == len(unit):
        raise InputError(
            f"{table.source}: none of its labels ({quoted(unknown, 3)}) is among those ranked "
            f"({quoted(names, 3)}). Give {option('info')} a table with the same labels."
        )
    if unknown:
        log.notes.append(f"{table.source} has rows that match nothing: {quoted(unknown, 30)}.")
    if lacking := [names[row] for row in np.setdiff1d(np.arange(len(units)), unit)]:
        log.notes.append(f"{table.source} has no row for {quoted(lacking, 30)}.")
    return unit
