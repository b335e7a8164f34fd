"""What the workbook library does not tell, read from a zipped workbook's XML.

It lays each sheet out in full, so one cell in a far corner of a tiny file can take gigabytes. And
it gives a formula's stored result, which a program that never calculates leaves empty or 0.
"""

import io
import re
import zipfile
from pathlib import PurePosixPath
from xml.etree import ElementTree

from ermodel.tables.limits import check_limit

FAR_CELLS = "Delete any stray cells far from the table, or save the sheet as CSV."
# Tags that close themselves are empty cells, which cost nothing.
_CELL = rb"""c\s[^<>]*?(?<=\s)r=["']([A-Za-z]{1,3})(\d{1,9})["']([^<>]*)(?<!/)>"""
_FORMULA = rb"\s*<f(?:\s[^<>]*)?(?:/>|>[^<]*</f>)\s*(?:<v\s*/>|<v>(0?)</v>)?\s*</c>"
_ODS_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)((?:\s[^<>]*)?)>")
_ODS_REPEAT = re.compile(rb"""number-(?:rows|columns)-repeated=["'](\d{1,18})""")

Places = list[tuple[int, int]]  # rows and columns, from 1


def scan(file: str, data: bytes) -> list[Places]:
    """Each sheet's formulas that were never calculated. Refuses a workbook that is too large."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        unpacked = sum(part.file_size for part in archive.infolist())
        check_limit(f"{file}, once unpacked,", "bytes", unpacked, "Save the sheet as CSV.")
        if "content.xml" in archive.namelist():
            sheets = _ods_sheets(archive.read("content.xml"))
        else:
            asks = re.search(rb"fullCalcOnLoad=.(1|true)", archive.read("xl/workbook.xml"))
            sheets = [_xlsx_sheet(archive.read(part), bool(asks)) for part in _parts(archive)]
    check_limit(file, "workbook cells", sum(cells for cells, _ in sheets), FAR_CELLS)
    return [places for _, places in sheets]


def _parts(archive: zipfile.ZipFile) -> list[str]:
    """The files of an xlsx workbook's sheets, in order."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    files = {link.get("Id"): PurePosixPath("/xl", link.get("Target", "")) for link in links}
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).findall("{*}sheets/*")
    ids = (value for sheet in sheets for name, value in sheet.items() if name.endswith("}id"))
    return [str(files[each])[1:] for each in ids]


def _xlsx_sheet(xml: bytes, zero_is_unknown: bool) -> tuple[int, Places]:
    rows, columns = {b"0"}, {b""}
    for cell in re.finditer(_CELL, xml):
        columns.add(cell[1])
        rows.add(cell[2])
    formulas = re.findall(_CELL + _FORMULA, xml) if b"<f" in xml else []
    return max(map(int, rows)) * max(map(_column_number, columns)), [
        (int(row), _column_number(letters))
        for letters, row, kind, zero in formulas
        if (zero_is_unknown if zero else b"str" not in kind)  # a text may be empty
    ]


def _column_number(letters: bytes) -> int:
    return sum((code - 64) * 26**place for place, code in enumerate(reversed(letters.upper())))


def _ods_sheets(xml: bytes) -> list[tuple[int, Places]]:
    sheets: list[tuple[int, Places]] = []
    width = row = column = 0
    for match in _ODS_TAG.finditer(xml):
        tag, attributes = match.groups()
        repeat = _ODS_REPEAT.search(attributes)
        times = int(repeat[1]) if repeat else 1
        if tag == b"table":
            sheets.append((0, []))
            width = row = 0
        elif tag == b"table-row":
            row, column = row + times, 0
        else:
            column += times
            if b"value" in attributes or b"formula" in attributes:
                width, places = max(width, column), sheets[-1][1]
                sheets[-1] = row * width, places
                if b"value" not in attributes and attributes.endswith(b"/"):
                    places.append((row, column))
    return sheets
