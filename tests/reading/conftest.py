import csv
import io
import json

import pandas as pd
import pytest

from ermodel.errors import InputError


@pytest.fixture
def write(tmp_path):
    """Save text or bytes as a file."""

    def save(content, name="table.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save


@pytest.fixture
def workbook(tmp_path):
    """Save sheets, each given as CSV text, as a workbook in which numbers are numbers."""

    def save(sheets, name="book.xlsx"):
        path = tmp_path / name
        grids = {
            sheet: [[typed(cell) for cell in row] for row in csv.reader(io.StringIO(text))]
            for sheet, text in sheets.items()
        }
        if path.suffix == ".xls":
            save_xls(grids, path)
            return path
        with pd.ExcelWriter(path, engine="odf" if path.suffix == ".ods" else "openpyxl") as book:
            for sheet, grid in grids.items():
                frame = pd.DataFrame([dict(enumerate(row)) for row in grid], dtype=object)
                frame.to_excel(book, sheet_name=sheet, index=False, header=False)
        return path

    return save


def typed(cell):
    try:
        return float(cell)
    except ValueError:
        return cell or None


def save_xls(grids, path):
    import xlwt

    book = xlwt.Workbook()
    for name, grid in grids.items():
        sheet = book.add_sheet(name)
        for row, cells in enumerate(grid):
            for column, cell in enumerate(cells):
                sheet.write(row, column, cell)
    book.save(path)


@pytest.fixture
def refused():
    """Check that a call is refused with a message that holds each of some words."""

    def check(words, function, *arguments, **options):
        with pytest.raises(InputError) as caught:
            function(*arguments, **options)
        for word in [words] if isinstance(words, str) else words:
            assert word in str(caught.value)

    return check


@pytest.fixture
def long_votes():
    return (
        "proposal,assessor,grade\n"
        "P1,Müller,4.5\nP1,Zoë,5\nP1,Li,3\n"
        "P2,Müller,2.5\nP2,Zoë,1\nP2,Li,3.5\n"
        "P10,Müller,6\nP10,Li,5.5\n"
    )


@pytest.fixture
def graded():
    """A long table with these grades, three for each proposal."""

    def table(grades):
        rows = [(f"P{i // 3}", "xyz"[i % 3], grade) for i, grade in enumerate(grades)]
        return pd.DataFrame(rows, columns=["proposal", "assessor", "grade"], dtype=object)

    return table


@pytest.fixture
def read_twice():
    """Read, and check that the options kept for a record read the same content again."""

    def read(reader, source, **options):
        table = reader(source, **options)
        kept = json.loads(json.dumps(table.account.options))
        assert reader(source, **kept).sha256() == table.sha256()
        return table

    return read
