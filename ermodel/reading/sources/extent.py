"""Measure a zipped workbook before it is loaded.

The workbook library lays each sheet out in full, so one cell in a far corner of a tiny file can
take gigabytes.
"""

import io
import re
import zipfile

from ermodel.tables.limits import check_limit

FAR_CELLS = "Delete any stray cells far from the table, or save the sheet as CSV."
# Tags that close themselves are empty cells, which cost nothing.
_XLSX_CELL = re.compile(rb"""c\s[^<>]*?(?<=\s)r=["']([A-Za-z]{1,3})(\d{1,9})["'][^<>]*(?<!/)>""")
_ODS_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)((?:\s[^<>]*)?)>")
_ODS_REPEAT = re.compile(rb"""number-(?:rows|columns)-repeated=["'](\d{1,18})""")
_CHUNK = 1 << 22


def check_extent(file: str, data: bytes) -> None:
    """Refuse an xlsx or ods file that unpacks to too much, or whose cells span too much."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = archive.infolist()
        unpacked = sum(part.file_size for part in parts)
        check_limit(f"{file}, once unpacked,", "bytes", unpacked, "Save the sheet as CSV.")
        cells = 0
        for part in parts:
            measure = _ods_cells if part.filename == "content.xml" else _xlsx_cells
            with archive.open(part) as stream:
                cells += measure(stream.read(part.file_size))
            check_limit(file, "workbook cells", cells, FAR_CELLS)


def _xlsx_cells(xml: bytes) -> int:
    height = width = start = 0
    while start < len(xml):
        end = xml.find(b">", start + _CHUNK) + 1 or len(xml)
        if cells := _XLSX_CELL.findall(xml, start, end):
            height = max(height, *map(int, {row for _, row in cells}))
            width = max(width, *map(_column_number, {letters for letters, _ in cells}))
        start = end
    return height * width


def _column_number(letters: bytes) -> int:
    return sum((code - 64) * 26**place for place, code in enumerate(reversed(letters.upper())))


def _ods_cells(xml: bytes) -> int:
    earlier = height = width = row = column = 0
    for match in _ODS_TAG.finditer(xml):
        tag, attributes = match.groups()
        repeat = _ODS_REPEAT.search(attributes)
        times = int(repeat[1]) if repeat else 1
        if tag == b"table":
            earlier += height * width
            height = width = row = 0
        elif tag == b"table-row":
            row, column = row + times, 0
        else:
            column += times
            if b"value" in attributes or b"formula" in attributes:
                height, width = row, max(width, column)
    return earlier + height * width
