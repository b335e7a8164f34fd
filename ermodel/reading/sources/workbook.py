"""Workbooks: xlsx, xls and ods."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from ermodel.errors import InputError
from ermodel.reading.sources.column import TextColumn
from ermodel.reading.sources.header import Recognise, under_header
from ermodel.reading.sources.markup import FAR_CELLS, Places, scan
from ermodel.reading.sources.table import Table
from ermodel.tables.limits import check_limit
from ermodel.text.wording import fold, nearest, option, quote, quoted

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

ZIP, XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
UNCALCULATED = "#NEVER CALCULATED!"  # stands for such a formula, like one of the errors


def read_workbook(
    file: str, data: bytes, sheets: Sequence[str], recognise: Recognise
) -> tuple[list[Table], list[str]]:
    """A table for each sheet asked for, or else each visible one; and the hidden sheets' names."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum, load_workbook

    with _readable(file):
        formulas = scan(file, data) if data.startswith(ZIP) else []
        book = load_workbook(io.BytesIO(data))
    grids = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in grids]
    hidden = [sheet.name for sheet in grids if sheet.visible != SheetVisibleEnum.Visible]
    chosen = [_find_sheet(file, sheet, names) for sheet in sheets]
    uncalculated = dict(zip(book.sheet_names, formulas, strict=False))
    tables, cells = [], 0
    for name in dict.fromkeys(chosen or [name for name in names if name not in hidden]):
        with _readable(file):
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            cells += (sheet.end[0] + 1) * (sheet.end[1] + 1) if sheet.end else 0
            check_limit(file, "workbook cells", cells, FAR_CELLS)
            grid = _grid(sheet, uncalculated.get(name, []))
        tables.append(under_header(file, name.strip(), grid, recognise))
    return tables, [] if chosen else hidden


@contextmanager
def _readable(file: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except BaseException as error:
        # A panic in the library's Rust arrives as an exception that cannot be imported.
        if isinstance(error, Exception) or type(error).__name__ == "PanicException":
            raise InputError(
                f"{file} cannot be read as a workbook ({error}). Open it in a spreadsheet, and "
                "save it as xlsx or CSV with no password."
            ) from None
        raise


def _find_sheet(file: str, wanted: str, names: list[str]) -> str:
    found = [wanted] if wanted in names else [name for name in names if fold(name) == fold(wanted)]
    if len(found) != 1:
        raise InputError(
            f"{file} has no sheet {quote(wanted)}. Choose {option('sheet')} from "
            f"{quoted(names, 30)}.{nearest(wanted, names)}"
        )
    return found[0]


def _grid(sheet: "CalamineSheet", uncalculated: Places) -> list[TextColumn]:
    from python_calamine import CellError

    # By default an error such as #DIV/0! would arrive as a blank, and pass for an absence.
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for row, column in uncalculated:
        rows.extend([] for _ in range(row - len(rows)))
        rows[row - 1] += [""] * (column - len(rows[row - 1]))
        rows[row - 1][column - 1] = UNCALCULATED

    def shown(cell: object) -> object:
        if type(cell) is float and cell % 1:
            return float(f"{cell:.15g}")  # the digits that a spreadsheet keeps
        return cell.value if type(cell) is CellError else cell

    return [TextColumn.of_values(list(map(shown, cells))) for cells in zip_longest(*rows)]
