"""Delimited text: CSV and its relatives."""

import csv
import io
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd

from ermodel.arrays import Ints
from ermodel.errors import InputError
from ermodel.reading.sources.column import TextColumn, Texts
from ermodel.reading.sources.header import HEAD, Recognise, header_row, under_header
from ermodel.reading.sources.table import Table
from ermodel.tables.limits import check_limit, check_shape
from ermodel.tables.notation import any_number
from ermodel.tables.values import tidy
from ermodel.text.wording import option

SEPARATORS = ",;\t|"
UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32")
# What Excel writes as plain CSV, depending on the language of Windows.
CODE_PAGES = (*(f"cp{page}" for page in (*range(1250, 1258), 874, 932, 949)), "gb18030", "big5")
SAMPLE = 1_000_000  # bytes in which to look for the header


def read_text(file: str, data: bytes, encoding: str, recognise: Recognise) -> Table:
    """The table in a text file, whatever its separator."""
    data, remarks = _as_utf8(file, data, encoding)
    check_limit(file, "rows", data.count(b"\n"))
    separator = max(SEPARATORS, key=lambda mark: _merit(_head(data, mark), recognise))
    check_limit(file, "cells", data.count(separator.encode()))
    try:
        # pandas pads short rows, which would hide a shifted cell, so their cells are counted.
        widths = np.fromiter(map(len, _rows(data, separator)), dtype=np.intp)
        check_shape(file, len(widths), int(widths.max(initial=0)))
        cells = _cells(data, separator, int(widths.max())) if data.strip() else []
    except (csv.Error, pd.errors.ParserError):
        odd = (n for n, line in enumerate(io.BytesIO(data), 1) if line.count(b'"') % 2)
        raise _stray_quote(f"{file}, line {next(odd, 1)}") from None
    if b'"' in data:
        _check_swallowed_rows(file, cells, separator)
    table = under_header(file, "", list(map(TextColumn.of_texts, cells)), recognise)
    if len(table):
        head = _head(data, separator) or [[]]
        _check_widths(table, widths[table.rows - 1], head[header_row(head, recognise)], separator)
    return replace(table, comma_locale=separator != ",", remarks=(*table.remarks, *remarks))


def _as_utf8(file: str, data: bytes, encoding: str) -> tuple[bytes, list[str]]:
    from chardet import detect

    known = (*UNICODE, *CODE_PAGES)
    used = encoding or detect(data, max_bytes=len(data) + 1, include_encodings=known)["encoding"]
    remedy = f"name the right one with {option('encoding')}, or save the table as CSV UTF-8."
    try:
        text = data.decode(used or "utf-8").lstrip("\ufeff")
    except (UnicodeError, LookupError):
        raise InputError(
            f"{file} is neither a workbook nor text in {encoding or 'a known encoding'}: {remedy}"
        ) from None
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{file}, line {line} holds a NUL character in this encoding: {remedy}")
    sure = encoding or not used or used.lower() in UNICODE
    remark = f"{file} was read in the encoding {used}. If labels look wrong, {remedy}"
    return text.encode(errors="replace"), [] if sure else [remark]


def _rows(data: bytes, separator: str) -> Iterator[list[str]]:
    lines = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", errors="ignore")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _head(data: bytes, separator: str) -> list[list[str]]:
    rows = (list(map(tidy, row)) for row in _rows(data[:SAMPLE], separator))
    try:
        return list(islice(filter(any, rows), HEAD))
    except csv.Error:
        return []


def _merit(head: list[list[str]], recognise: Recognise) -> tuple[int, int, int]:
    """The right separator brings out the column names, and rows of one length."""
    lengths = Counter(len(row) for row in head if len(row) > 1)
    length, rows = lengths.most_common(1)[0] if lengths else (1, 0)
    return max(map(recognise, head), default=0), rows, length


def _cells(data: bytes, separator: str, width: int) -> list[Texts]:
    # A full first row tells pandas the width, whatever titles or blank lines follow.
    first = separator.join(map(str, range(width))) + "\n"
    frame = pd.read_csv(
        io.BytesIO(first.encode() + data),
        sep=separator,
        dtype=object,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
    )
    return [cells.to_numpy() for _, cells in frame.items()]


def _stray_quote(place: str) -> InputError:
    return InputError(
        f"{place}: a quotation mark opens a cell that takes in the next rows. Remove the mark, "
        "or close it on that line."
    )


def _check_swallowed_rows(file: str, grid: list[Texts], separator: str) -> None:
    """Two stray marks make one cell of the rows between them: their cells, numbers included."""

    def holds_rows(text: str) -> bool:
        counts = [line.count(separator) for line in text.split("\n")]
        fits = len(counts) > 1 and {counts[0] + counts[-1], *counts[1:-1]} == {len(grid) - 1}
        cells = map(str.strip, text.replace("\n", separator).split(separator))
        return fits and any(c in known or not math.isnan(any_number(c)) for c in cells if c)

    broken = [column for column in grid if "\n" in "".join(column)]
    known = set().union(*grid) if broken else set()
    for column in broken:
        for row in np.flatnonzero(list(map(holds_rows, column)))[:1]:
            raise _stray_quote(f"{file}, row {row + 1}")


def _check_widths(table: Table, widths: Ints, header: list[str], separator: str) -> None:
    """Refuse a row whose cells may have slipped into the wrong columns."""
    named = max((position for position, name in enumerate(header, 1) if name), default=0)
    ragged = (widths < named) & (widths > 1)  # a single cell is a footnote or a bare label
    for position in range(named + 1, int(widths.max()) + 1):
        unnamed = table.columns.get(f"(column {position})")
        if unnamed is not None:
            ragged |= unnamed.filled & (widths > len(header))
    if ragged.any():
        row = int(ragged.argmax())
        raise InputError(
            f"{table.place(row)} has {widths[row]} cells where the header has {len(header)}. "
            f"Give every row the same number of {separator!r}, and put quotation marks around a "
            "cell that holds one."
        )
