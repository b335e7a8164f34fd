"""Formulas whose results are errors, stale zeros or not there at all."""

import openpyxl
import pytest
import xlsxwriter
from odf import opendocument, table, text

from ermodel.reading import read_survey, read_votes

WORDS = ["sheet 'Data', row 4, column 'count'", "recalculate"]


def never_calculated(path, formula, *result, column=1):
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Notes").write_formula(1, 1, "=1+1")
        sheet = book.add_worksheet("Data")
        for row, cells in enumerate([("site", "count", "x"), ("a", 3), ("b", 5), ("c", 4)]):
            sheet.write_row(row, 0, cells)
        sheet.write_formula(3, column, formula, None, *result)
    return path


def test_a_formula_stored_as_zero_or_as_nothing_is_refused(tmp_path, refused):
    path = never_calculated(tmp_path / "book.xlsx", "=20+25")
    refused(WORDS, read_survey, path)
    openpyxl.load_workbook(path).save(path)
    refused(WORDS, read_survey, path)


def test_so_is_one_in_an_open_document(tmp_path, refused):
    sheet = table.Table(name="Data")
    for cells in [("site", "count"), ("a", "3"), ("b", "5"), ("c",)]:
        sheet.addElement(row := table.TableRow())
        for value in cells:
            row.addElement(cell := table.TableCell(valuetype="string"))
            cell.addElement(text.P(text=value))
    row.addElement(table.TableCell(formula="of:=20+25"))
    book = opendocument.OpenDocumentSpreadsheet()
    book.spreadsheet.addElement(sheet)
    book.save(tmp_path / "book.ods")
    refused(WORDS, read_survey, tmp_path / "book.ods")


def test_a_formula_with_a_result_or_in_an_unused_column_does_no_harm(tmp_path):
    path = tmp_path / "book.xlsx"
    assert read_survey(never_calculated(path, "=20+25", 45)).count.tolist() == [3, 5, 45]
    assert read_survey(never_calculated(path, "=4.5*10", 44.99999999999999 + 5e-15)).count[2] == 45
    assert read_survey(never_calculated(path, "=1+1", column=2)).count.tolist() == [3, 5, 4]


@pytest.mark.parametrize(("label", "column"), [("P10", "proposal"), ("Zoë", "assessor")])
@pytest.mark.parametrize("error", ["#N/A", "#REF!"])
def test_an_error_is_no_label(label, column, error, long_votes, write, workbook, refused):
    broken = long_votes.replace(label, error)
    for source in (write(broken), workbook({"S": broken})):
        refused(f"column '{column}': '{error}'", read_votes, source, best="high")


def test_an_error_does_not_slip_past_where(write, refused):
    counts = write("site,year,count\na,2024,1\nb,#N/A,2\nc,2024,5\n")
    refused("row 3, column 'year'", read_survey, counts, where="year=2024")
