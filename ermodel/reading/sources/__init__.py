"""From a file or a DataFrame to tables of text. Knows nothing of what the columns mean."""

import os
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ermodel.errors import InputError
from ermodel.reading.sources.column import TextColumn
from ermodel.reading.sources.frame import read_frame
from ermodel.reading.sources.header import Recognise
from ermodel.reading.sources.table import Table
from ermodel.reading.sources.text import read_text
from ermodel.reading.sources.workbook import XLS, ZIP, read_workbook
from ermodel.tables.limits import LIMITS, check_limit
from ermodel.tables.values import tidy
from ermodel.text.wording import option

__all__ = ["FileOrFrame", "Table", "TextColumn", "open_tables"]

FileOrFrame = str | os.PathLike[str] | pd.DataFrame

OTHER_FORMATS = {
    "a PDF": (b"%pdf",),
    "a web page or other document": (b"<!doctype", b"<html", b"<?xml", b"{\\rtf"),
}


def open_tables(
    source: FileOrFrame, sheets: Sequence[str], encoding: str, recognise: Recognise
) -> tuple[list[Table], list[str]]:
    """The tables in a source, one for each sheet; and the names of any hidden sheets."""
    if isinstance(source, pd.DataFrame):
        table = read_frame(source)
    else:
        file, data = _contents(source)
        if data.startswith((ZIP, XLS)):
            return read_workbook(file, data, sheets, recognise)
        table = read_text(file, data, encoding, recognise)
    if sheets:
        raise InputError(f"Leave out {option('sheet')}: {table.file} is not a workbook.")
    return [table], []


def _contents(source: object) -> tuple[str, bytes]:
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Give a path or a pandas DataFrame, not a {type(source).__name__}.")
    path = Path(os.path.expanduser(source))  # noqa: PTH111, as Path's raises on an unknown user
    file, limit = tidy(path.name), LIMITS["bytes"]
    try:
        size = path.stat().st_size
        with path.open("rb") as stream:  # a pipe has no size, so it is read only up to the limit
            data = stream.read(size * (size <= limit) if path.is_file() else limit + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {tidy(str(path))}: {reason}. Check the path.") from None
    check_limit(file, "bytes", max(size, len(data)))
    for kind, starts in OTHER_FORMATS.items():
        if data[:9].lower().startswith(starts):
            raise InputError(f"{file} is {kind}, not a table. Save the table as CSV or xlsx.")
    return file, data
