"""Delimited text: CSV and its relatives."""

import csv
import io
import math
from collections import Counter
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd

from ermodel.arrays import Ints
from ermodel.errors import InputError
from ermodel.reading.sources.column import TextColumn
from ermodel.reading.sources.header import HEAD, Recognise, header_row, under_header
from ermodel.reading.sources.split import split_cells
from ermodel.reading.sources.table import Table
from ermodel.tables.limits import check_limit, check_shape
from ermodel.tables.values import tidy

SEPARATORS = ",;\t|"
NEWLINE, QUOTE = ord("\n"), ord('"')
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_SAVE = "Save the table as CSV UTF-8 or as xlsx."
SAMPLE = 1_000_000  # characters in which to look for the header


def read_text(file: str, data: bytes, recognise: Recognise) -> Table:
    """The table in a text file, whatever its encoding and separator."""
    text, encoding = _decode(file, data)
    encoded = text.encode()
    check_limit(file, "rows", _occurrences(encoded, "\n"))
    separator = max(SEPARATORS, key=lambda mark: _merit(_head(text, mark), recognise))
    check_limit(file, "cells", _occurrences(encoded, separator))
    widths = _row_widths(file, encoded, separator)
    check_shape(file, len(widths), int(widths.max(initial=0)))
    table = under_header(file, "", _grid(file, encoded, separator, widths), recognise)
    if len(table):
        head = _head(text, separator) or [[]]
        _check_widths(table, widths[table.rows - 1], head[header_row(head, recognise)], separator)
    assumed = [f"{file} was read as Windows-1252 text."] if encoding == "cp1252" else []
    return replace(table, comma_locale=separator != ",", remarks=(*table.remarks, *assumed))


def _decode(file: str, data: bytes) -> tuple[str, str]:
    from charset_normalizer import from_bytes

    # Tables are not prose, so the library's sense of tidy text misleads: a single − makes it prefer
    # Windows-1252. Valid multi-byte sequences, which shorten the text, are better evidence.
    fits = from_bytes(data, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    match = min(fits, key=lambda fit: len(str(fit)), default=None)
    if match is None:
        raise InputError(
            f"{file} is neither a workbook nor text in UTF-8, UTF-16 or Windows-1252. {_SAVE}"
        )
    text = str(match).lstrip("\ufeff")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{file}, line {line} holds a NUL character, which text does not. {_SAVE}")
    return text, match.encoding


def _occurrences(data: bytes, character: str) -> int:
    return int(np.count_nonzero(np.frombuffer(data, dtype=np.uint8) == ord(character)))


def _head(text: str, separator: str) -> list[list[str]]:
    lines = io.StringIO(text[:SAMPLE])
    rows = (
        list(map(tidy, row))
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=True)
    )
    try:
        return list(islice(filter(any, rows), HEAD))
    except csv.Error:
        return []


def _merit(head: list[list[str]], recognise: Recognise) -> tuple[int, int, int]:
    """The right separator brings out the column names, and rows of one length."""
    lengths = Counter(len(row) for row in head if len(row) > 1)
    length, rows = lengths.most_common(1)[0] if lengths else (1, 0)
    return max(map(recognise, head), default=0), rows, length


def _row_widths(file: str, data: bytes, separator: str) -> Ints:
    """Each row's number of cells. pandas pads short rows, which would hide a shifted cell."""
    characters = np.frombuffer(b"\n" + data.removesuffix(b"\n") + b"\n", dtype=np.uint8)
    is_quote = characters == QUOTE
    before_opening = characters[:-1][is_quote[1:]][::2]
    if np.isin(before_opening, [ord(separator), NEWLINE, QUOTE]).all():
        # Every other quotation mark opens a cell, so counting them tells what is inside one.
        marks = characters[is_quote | (characters == ord(separator)) | (characters == NEWLINE)]
        if before_opening.size:
            marks = marks[~np.logical_xor.accumulate(marks == QUOTE) & (marks != QUOTE)]
        return np.diff(np.flatnonzero(marks == NEWLINE))
    lines = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        return np.fromiter(map(len, reader), dtype=np.intp)
    except csv.Error:
        raise _unclosed_quote(file, data) from None


def _grid(file: str, data: bytes, separator: str, widths: Ints) -> list[TextColumn]:
    if not data.strip():
        return []
    try:
        grid = split_cells(data, separator, len(widths), int(widths.max(initial=1)))
    except pd.errors.ParserError:
        raise _unclosed_quote(file, data) from None
    if b'"' in data:
        _check_swallowed_rows(file, grid, separator)
    return grid


def _unclosed_quote(file: str, data: bytes) -> InputError:
    odd = (n for n, line in enumerate(io.BytesIO(data), 1) if line.count(b'"') % 2)
    line = next(odd, None)
    return InputError(
        f"{file}{f', line {line}' if line else ''}: a quotation mark opens a cell that does not "
        "end. Remove the mark or close it."
    )


def _check_swallowed_rows(file: str, grid: list[TextColumn], separator: str) -> None:
    """Two stray quotation marks make one cell of all the rows between them."""

    def holds_rows(text: str) -> bool:
        counts = [line.count(separator) for line in text.split("\n")]
        whole = len(grid) - 1
        return len(counts) > 1 and {counts[0] + counts[-1], *counts[1:-1]} == {whole}

    for column in grid if len(grid) > 1 else []:
        if "\n" not in "".join(column.texts):
            continue
        if (rows := np.flatnonzero(column.matches(holds_rows))).size:
            raise InputError(
                f"{file}, row {rows[0] + 1}: a quotation mark opens a cell that seems to take in "
                "the next rows. Remove the stray marks, or the line breaks in that cell."
            )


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
