"""Tables for spreadsheets."""

import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from textwrap import wrap
from typing import Any

import pandas as pd

from ermodel.errors import InputError
from ermodel.storage.staging import move, workshop
from ermodel.text.columns import TWO_DECIMALS

# What a spreadsheet would run as a formula; a plain signed number is harmless.
# Text that looks guarded already gets one more apostrophe, so no two labels come out alike.
_FORMULA = re.compile(r"(?!'*[+-]\d+(\.\d+)?$)'*\s*[=+\-@]")
# Where the list separator is not a comma, a spreadsheet starts a new cell after these.
_INNER_FORMULA = re.compile(r"(?<=[;\t\r\n])(?='*\"*[=+\-@])")
_GUARDS = re.compile(r"^'+(?=\s*[=+\-@])|(?<=[;\t\r\n])'+(?=\"*[=+\-@])")

WIDEST_COLUMN, SENTENCES = 50, 90  # characters
LINE, MOST_LINES = 15, 27  # the height of a line in points, and how many a row can hold
# Pale colours that people with colour blindness can tell apart.
SHADES = {"funded": "#CDE5F5", "won": "#CDE5F5", "lottery": "#FCE8B8", "reserve": "#FCE8B8"}
SHADES |= dict.fromkeys(("prefunded", "accept", "shortlisted"), SHADES["funded"])
SHADES |= dict.fromkeys(("discuss", "flagged"), SHADES["lottery"])


@dataclass(frozen=True, eq=False)
class Sheet:
    table: pd.DataFrame
    forms: Sequence[str] = ()  # of its first columns, as Python writes them
    wrapped: bool = False  # whether it is for reading, with long texts on several lines


Sheets = Mapping[str, Sheet | list[str]]  # by title; a list holds a heading and sentences


def csv_text(table: pd.DataFrame) -> str:
    """The full table as CSV. Text that would run as a formula gets a leading apostrophe."""
    safe = table.rename(columns=as_text)
    for name in safe.select_dtypes(exclude=["number", "bool"]):
        safe[name] = safe[name].map(as_text)
    return safe.to_csv(index=False, float_format="%.12g", lineterminator="\n")


def as_text(value: object) -> object:
    """The value as it stands in a CSV file."""
    if not isinstance(value, str):
        return value
    return _INNER_FORMULA.sub("'", f"'{value}" if _FORMULA.match(value) else value)


def unguarded(text: str) -> str:
    """Without any apostrophe before a formula, whether `as_text` or the user put it there."""
    return _GUARDS.sub("", text)


def write_new_sheet(path: Path, sheets: Sheets, table: pd.DataFrame) -> None:
    """A workbook of the sheets, or the table as CSV. It appears whole, and replaces nothing."""
    if path.suffix.lower() not in (".xlsx", ".csv"):
        raise InputError(f"Cannot write {path}: the name must end in .xlsx or .csv.")
    with workshop(path) as folder:
        if path.suffix.lower() == ".csv":
            write_csv(folder / "new", table)
        else:
            write_workbook(folder / "new", sheets)
        if path.exists():
            raise InputError(f"{path} exists, and may have been filled in. Use another name.")
        move(folder / "new", path)


def write_csv(path: Path, table: pd.DataFrame) -> None:
    # The byte order mark tells spreadsheets that the text is UTF-8.
    path.write_bytes(csv_text(table).encode("utf-8-sig"))


def write_workbook(path: Path, sheets: Sheets) -> None:
    """Text is always written as text."""
    import xlsxwriter

    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        for title, content in sheets.items():
            sheet = book.add_worksheet(title)
            sheet.set_landscape()
            sheet.fit_to_pages(1, 0)
            if isinstance(content, Sheet):
                _write_table(book, sheet, content)
            else:
                _write_sentences(book, sheet, content)
    path.write_bytes(buffer.getvalue())


def _write_sentences(book: Any, sheet: Any, sentences: list[str]) -> None:
    bold, wrapped = (
        book.add_format({"bold": True}),
        book.add_format({"text_wrap": True, "valign": "top"}),
    )
    sheet.set_column(0, 0, SENTENCES)
    for row, sentence in enumerate(sentences):
        _write_text(sheet, row, 0, sentence, wrapped if row else bold)
        sheet.set_row(row, LINE * _lines(sentence, SENTENCES) + 3)


def _write_table(book: Any, sheet: Any, content: Sheet) -> None:
    table, layout = content.table, {"text_wrap": content.wrapped, "valign": "top"}
    lines = [1] * (len(table) + 1)
    for index, ((name, column), form) in enumerate(zip_longest(table.items(), content.forms)):
        # An indent keeps text apart from the numbers to its left.
        side = {"align": "right"} if column.dtype.kind in "iuf" else {"align": "left", "indent": 1}
        look = layout | side | {"num_format": _number_format(column, form or "")}
        heading = str(name).split() if content.wrapped else [str(name)]
        sheet.set_column(index, index, width := _width(column, heading), book.add_format(look))
        bold = book.add_format(look | {"bold": True, "bottom": 1, "num_format": "@"})
        _write_text(sheet, 0, index, str(name), bold)
        words = SHADES if str(name).lower() in ("group", "outcome") else {}
        shaded = {word: book.add_format(look | {"bg_color": own}) for word, own in words.items()}
        for row, (value, missing) in enumerate(zip(column, column.isna(), strict=True), start=1):
            if isinstance(value, str):
                _write_text(sheet, row, index, value, shaded.get(value))
            elif not missing:
                sheet.write(row, index, value)
        for row, text in enumerate([name, *column]) if content.wrapped else ():
            if isinstance(text, str):
                lines[row] = max(lines[row], _lines(text, width))
    lines[0] += content.wrapped  # a line of its own for the filter's arrow
    for row, count in enumerate(lines):
        if count > 1:
            sheet.set_row(row, LINE * count)
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, len(table), table.shape[1] - 1)
    sheet.ignore_errors({"number_stored_as_text": f"A1:XFD{len(table) + 1}"})
    sheet.repeat_rows(0)
    sheet.hide_gridlines(0)  # 0: they are printed too


def _lines(text: str, width: int) -> int:
    """How many it takes up when wrapped. LibreOffice does not fit the rows' heights by itself."""
    return 1 if len(text) <= width - 3 else min(len(wrap(text, width - 3)), MOST_LINES)


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    if text.startswith("<r>"):  # XlsxWriter would take it for markup of its own
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text, style)


def _number_format(column: "pd.Series[Any]", form: str) -> str:
    if column.dtype.kind in "iuf" and (fixed := re.search(r"\.(\d+)([f%])", form)):
        return f"#,##0.{'0' * int(fixed[1])}".rstrip(".") + "%" * (fixed[2] == "%")
    if column.dtype.kind in "iuf" and "," in form:
        return "#,##0" if (column.dropna() % 1 == 0).all() else "#,##0.00"
    if column.dtype.kind != "f":
        return "General" if column.dtype.kind in "biu" else "@"
    if column.name in TWO_DECIMALS:
        return "#,##0.00"
    if (column.dropna() * 2 % 1 == 0).all():
        return "General"
    return "0.000" if column.abs().max() >= 0.05 else "0.00E+00"


def _width(column: "pd.Series[Any]", heading: list[str]) -> int:
    shown = column.dropna().map("{:,.3f}".format if column.dtype.kind == "f" else str)
    longest = max(map(len, shown), default=0)
    # A heading takes two lines at most, and leaves room for the filter's arrow.
    above = max([*map(len, heading), len(" ".join(heading)) // 2]) + 4
    return min(max(longest + 3, above), WIDEST_COLUMN)
