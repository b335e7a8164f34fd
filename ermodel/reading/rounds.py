"""Votes or counts that came in rounds, in several files or on several sheets."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from ermodel.errors import InputError
from ermodel.reading.log import Log
from ermodel.reading.sources import FileOrFrame, Table
from ermodel.text.wording import fold, listing, option, quote, quoted

Sources = FileOrFrame | Sequence[FileOrFrame]

_ROUND = re.compile(r"round[\W_]*\d+|\d+(st|nd|rd|th)[\W_]*round", re.IGNORECASE)


def sheets_of_each(sources: Sources, read: Callable[[FileOrFrame], list[Table]]) -> list[Table]:
    """The sheets of every file. Files of one name are told apart by their place in the list."""
    listed: Any = sources if isinstance(sources, list | tuple) else [sources]
    each = list(map(read, listed))
    if not each:
        raise InputError("The list of files is empty. Give at least one.")
    names = Counter(sheets[0].file for sheets in each)
    return [
        replace(sheet, file=f"{sheet.file} no. {number}") if names[sheet.file] > 1 else sheet
        for number, sheets in enumerate(each, 1)
        for sheet in sheets
    ]


def stacked(tables: list[Table], log: Log) -> Table:
    """Rounds with the same columns, one under another.

    A column that one lacked would pass for visits not made, and a copy would count each twice.
    """
    first, *others = tables
    for table in others:
        if odd := {*map(fold, first.columns)} ^ {*map(fold, table.columns)}:
            names = [name for name in (*first.columns, *table.columns) if fold(name) in odd]
            raise InputError(
                f"Only one of {first.source} and {table.source} has {quoted(names)}. "
                "Give every round the same columns."
            )
    for one, other in combinations(tables, 2):
        if one.content == other.content:
            raise InputError(f"{other.source} is a copy of {one.source}. Give each round once.")
    if others:
        log.notes.append(f"{listing([own.source for own in tables])} were read as one survey.")
    return Table.stack(tables) if others else first


def named_as_rounds(sheets: Sequence[Table]) -> bool:
    """Whether there are workbooks of several sheets, and all those are called like `Round 2`."""
    several = _sharing_a_file(sheets)
    return bool(several) and all(_ROUND.fullmatch(sheet.sheets[0]) for sheet in several)


def panel_sheets(sheets: Sequence[Table], has_column: Sequence[bool], rounds: bool) -> bool:
    """Whether the sheets without a panel column are panels. If any has a panel, all need one."""
    panels = set() if rounds else {sheet.sheets[0] for sheet in _sharing_a_file(sheets)}
    for sheet, own in zip(sheets, has_column, strict=True):
        if (panels or any(has_column)) and not own and sheet.sheets[0] not in panels:
            raise InputError(
                f"{sheet.source} does not say which panel each proposal is in, as the other votes "
                "do. Give it a column 'panel'."
            )
    return bool(panels)


def widened(sheet: Table, assessor: str, grade: str) -> Table:
    """A sheet with a row for each vote, given a column for each assessor as another round has."""
    people, grades = sheet[assessor], sheet[grade]
    for row in np.flatnonzero(grades.filled & ~people.filled)[:1]:
        raise InputError(f"{sheet.place(row, assessor)} is blank. Say whose vote it is.")
    own = {name: grades.put(people.codes != code, "") for code, name in enumerate(people.texts)}
    own.pop("", None)
    return replace(sheet, columns=sheet.without([assessor, grade]).columns | own)


def check_each_counts(whole: Table, chosen: Table) -> None:
    """Refuse to lose a whole round to a condition on a column that only another file has."""
    kept = {chosen.files[sheet] for sheet in np.unique(chosen.sheet)} if chosen.files else set()
    for file in sorted(set(whole.files) - kept):
        raise InputError(
            f"No row of {quote(file)} is left. Give it the column that {option('where')} asks "
            "about, or leave the file out."
        )


def _sharing_a_file(sheets: Sequence[Table]) -> list[Table]:
    counts = Counter(sheet.file for sheet in sheets)
    return [sheet for sheet in sheets if counts[sheet.file] > 1]
