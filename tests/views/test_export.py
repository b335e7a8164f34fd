import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from ermodel.storage.spreadsheets import Sheet, csv_text, write_workbook

TEXTS = [
    "=1+1",
    "+A1",
    "-A1",
    "@SUM(A1)",
    " =1",
    "{=1}",
    "<r>x & y</r>",
    "$x^$",
    "http://a.example",
    "007",
]


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_no_cell_of_a_csv_file_is_a_formula_whatever_the_separator(separator):
    labels = [*TEXTS, "a;=1+1;b", "a\t=1+1", "a\r=1+1", 'a;"=1+1"']
    text = csv_text(pd.DataFrame({"=label": labels, "effect": 1.5, "title": labels}))
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
    assert [cell for row in rows for cell in row if cell.startswith(tuple("=+-@"))] == []


def test_other_text_and_numbers_are_written_as_they_are():
    labels = ["007", "-5", "NA", "<script>", "$x^$", "a, b; c", "Zürich"]
    table = pd.DataFrame({"label": labels, "effect": -0.25, "cost": 1234567890.12})
    read = pd.read_csv(io.StringIO(csv_text(table)), dtype={"label": str}, keep_default_na=False)
    pd.testing.assert_frame_equal(read, table, check_exact=True)


def test_a_workbook_holds_text_as_text_and_numbers_as_numbers(tmp_path):
    order = pd.array([1, None] * 5, dtype="Int64")
    table = pd.DataFrame({"=label": TEXTS, "er": 1.25, "order": order, "x": np.nan, "mark": True})
    write_workbook(
        tmp_path / "table.xlsx", {"Table": Sheet(table), "Summary": ["=2+2 is withdrawn."]}
    )
    book = openpyxl.load_workbook(tmp_path / "table.xlsx")
    sheet = book["Table"]
    cells = [*sheet["A"], book["Summary"]["A1"]]
    assert [cell.value for cell in cells] == ["=label", *TEXTS, "=2+2 is withdrawn."]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}
    assert [cell.value for cell in sheet[2][1:]] == [1.25, 1, None, True]
    assert (sheet["C3"].value, sheet["B2"].number_format) == (None, "#,##0.00")
    assert sheet.freeze_panes == "B2"
