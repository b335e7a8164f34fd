"""Tables for spreadsheets."""

import io
import re
from pathlib import Path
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

WIDEST_COLUMN = 50  # characters
# Pale colours that people with colour blindness can tell apart.
SHADES = {"funded": "#CDE5F5", "won": "#CDE5F5", "lottery": "#FCE8B8", "reserve": "#FCE8B8"}
SHADES |= {"accept": SHADES["funded"], "discuss": SHADES["lottery"]}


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


def write_new_sheet(path: Path, tables: dict[str, pd.DataFrame], sentences: list[str]) -> None:
    """A workbook, or the first table as CSV. It appears whole, and replaces nothing."""
    if path.suffix.lower() not in (".xlsx", ".csv"):
        raise InputError(f"Cannot write {path}: the name must end in .xlsx or .csv.")
    with workshop(path) as folder:
        if path.suffix.lower() == ".csv":
            write_csv(folder / "new", next(iter(tables.values())))
        else:
            write_workbook(folder / "new", tables, sentences)
        if path.exists():
            raise InputError(f"{path} exists, and may have been filled in. Use another name.")
        move(folder / "new", path)


def write_csv(path: Path, table: pd.DataFrame) -> None:
    # The byte order mark tells spreadsheets that the text is UTF-8.
    path.write_bytes(csv_text(table).encode("utf-8-sig"))


def write_workbook(path: Path, tables: dict[str, pd.DataFrame], sentences: list[str]) -> None:
    """A sheet for each table, and one for the sentences. Text is always written as text."""
    import xlsxwriter

    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        for title, table in tables.items():
            _table_sheet(book, title, table)
        sheet, wrapped = book.add_worksheet("Summary"), book.add_format({"text_wrap": True})
        sheet.set_column(0, 0, 120)
        for row, sentence in enumerate(sentences):
            _write_text(sheet, row, 0, sentence, wrapped)
    path.write_bytes(buffer.getvalue())


def _table_sheet(book: Any, title: str, table: pd.DataFrame) -> None:
    sheet, bold = book.add_worksheet(title), book.add_format({"bold": True, "bottom": 1})
    shades = {word: book.add_format({"bg_color": colour}) for word, colour in SHADES.items()}
    for index, (name, column) in enumerate(table.items()):
        style = book.add_format({"num_format": _number_format(column)})
        sheet.set_column(index, index, _width(column), style)
        _write_text(sheet, 0, index, str(name), bold)
        shaded = shades if name in ("group", "outcome") else {}
        for row, (value, missing) in enumerate(zip(column, column.isna(), strict=True), start=1):
            if isinstance(value, str):
                _write_text(sheet, row, index, value, shaded.get(value))
            elif not missing:
                sheet.write(row, index, value)
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, len(table), table.shape[1] - 1)
    sheet.ignore_errors({"number_stored_as_text": f"A1:XFD{len(table) + 1}"})
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.repeat_rows(0)


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    if text.startswith("<r>"):  # XlsxWriter would take it for markup of its own
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text, style)


def _number_format(column: "pd.Series[Any]") -> str:
    if column.dtype.kind != "f":
        return "General" if column.dtype.kind in "biu" else "@"
    if column.name in TWO_DECIMALS:
        return "#,##0.00"
    if (column.dropna() * 2 % 1 == 0).all():
        return "General"
    return "0.000" if column.abs().max() >= 0.05 else "0.00E+00"


def _width(column: "pd.Series[Any]") -> int:
    shown = column.dropna().map("{:,.3f}".format if column.dtype.kind == "f" else str)
    longest = max(map(len, shown), default=0)
    return min(max(longest + 2, len(str(column.name)) + 4), WIDEST_COLUMN)  # 4: the filter's arrow
