"""Choose the sheets that hold the data."""

import re
from collections.abc import Callable, Sequence

from ermodel.errors import InputError
from ermodel.reading.log import Log
from ermodel.reading.roles import Wanted
from ermodel.reading.sources import FileOrFrame, open_tables
from ermodel.reading.sources.table import Table
from ermodel.tables.wording import option, quoted

HoldsData = Callable[[list[str]], bool]  # told by a sheet's column names
_COPY = re.compile(r"\(\d+\)$|copy|[ck]opie|backup", re.IGNORECASE)  # as programs name one


def data_sheets(
    source: FileOrFrame,
    sheets: Sequence[str],
    encoding: str | None,
    wanted: Wanted,
    log: Log,
    holds_data: HoldsData | None = None,
) -> list[Table]:
    """The sheets asked for, or those that `holds_data`, or else those with most wanted columns."""
    tables, hidden = open_tables(source, sheets, encoding, wanted)
    if not any(table.columns for table in tables):
        name = tables[0].source if len(tables) == 1 else "The workbook"
        raise InputError(f"{name} is empty. It needs a header row, with the data under it.")
    chosen = [
        table for table in tables if sheets or (holds_data and holds_data(list(table.columns)))
    ]
    if not chosen:
        merits = [(wanted(list(table.columns)), len(table) > 0) for table in tables]
        chosen = [t for t, merit in zip(tables, merits, strict=True) if merit == max(merits)]
    if not any(map(len, chosen)):
        raise InputError(f"{chosen[0].source} has a header but no rows of data under it.")
    chosen = [table for table in chosen if len(table)]
    if not sheets:
        _check_copies(chosen, log)
    if others := [table.sheets[0] for table in tables if table not in chosen and table.columns]:
        log.left_out.append(f"Sheets with no such data: {quoted(others)}.")
    if hidden:
        log.left_out.append(f"Hidden sheets: {quoted(hidden)}. Read one with {option('sheet')}.")
    log.notes.extend(remark for table in chosen for remark in table.remarks)
    return chosen


def _check_copies(tables: list[Table], log: Log) -> None:
    """A sheet and its backup copy would pass for two panels, and be funded twice."""
    first_with: dict[object, Table] = {}
    for table in tables if len(tables) > 1 else []:
        content = tuple((tuple(own.texts), own.codes.tobytes()) for own in table.columns.values())
        if (first := first_with.setdefault(content, table)) is table:
            continue
        names = [first.sheets[0], table.sheets[0]]
        remedy = f"are copies of each other. Name those to read with {option('sheet')}."
        if any(map(_COPY.search, names)):
            raise InputError(f"{table.file}: the sheets {quoted(names)} {remedy}")
        log.notes.append(f"The sheets {quoted(names)} {remedy}")


def only_sheet(tables: list[Table], how: str) -> Table:
    """The one table, where sheets cannot be combined."""
    if len(tables) > 1:
        raise InputError(
            f"{tables[0].file} has several sheets that could be meant: "
            f"{quoted([table.sheets[0] for table in tables])}. Choose one with {how}."
        )
    return tables[0]
