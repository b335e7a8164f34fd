"""The workbook that an office opens."""

import openpyxl
import pandas as pd
import pytest

import ermodel as er
from tests.calls import panels, posterior, skip_reports, votes


@pytest.fixture
def written(tmp_path, monkeypatch):
    skip_reports(monkeypatch)

    def sheets(result, name="table.xlsx"):
        result.write(tmp_path / "out")
        book = pd.read_excel(tmp_path / "out" / name, sheet_name=None, engine="openpyxl")
        assert list(book) == ["Results", "Summary", "Legend", "Table"]
        assert list(book["Table"]) == list(result.table)
        unexplained = {*book["Results"].columns[1:], *book["Table"].columns[1:]}
        unexplained |= set(book["Results"].get("Outcome", pd.Series()).dropna())
        assert unexplained - set(book["Legend"].dropna()["Name"]) == set()
        return book["Results"]

    return sheets


@pytest.fixture(scope="module")
def call():
    labels = votes()["proposal"].unique()
    info = pd.DataFrame({"proposal": labels, "outcome": "a paper", "code": "007", "months": 12})
    info["Amount"] = votes().groupby("proposal")["amount"].first()[labels].to_numpy()
    info["title"] = [f"={label} and bees" for label in labels]
    return er.fit_panel(votes().drop(columns="amount"), best="high", info=info, quiet=True)


def test_a_decision_leads_with_title_and_outcome_and_lists_everyone(call, written, tmp_path):
    decision = call.fund(budget=2e6, cost="amount", withdraw="P01", prefunded="P02")
    sheet = written(decision).set_index("Proposal")
    assert list(sheet)[:4] == ["title", "Outcome", "Chance of funding", "Cost"]
    assert "Amount" not in sheet
    assert list(sheet["Outcome"].iloc[[0, -2, -1]]) == ["prefunded", "withdrawn", "not ranked"]
    assert list(sheet["title"][:-1]) == [f"={label} and bees" for label in sheet.index[:-1]]
    assert sheet.loc["P02", "Cost"] == votes().query("proposal == 'P02'")["amount"].iloc[0]
    table = decision.table.set_index("proposal")
    assert sheet["Expected rank"][table.index].to_numpy() == pytest.approx(table["er"])
    cells = openpyxl.load_workbook(tmp_path / "out" / "table.xlsx")["Results"]
    assert cells["D3"].number_format.endswith("0.0%")
    assert [cell.value for cell in cells[2][-2:]] == ["007", 12]


def test_a_draw_lists_the_awards_and_then_the_reserves_in_order(call, written):
    drawn = call.fund(8, interval=0.9, prefunded="P02").draw("a seed")
    sheet = written(drawn, "outcome.xlsx")
    order = ["prefunded", "funded", "won", "reserve", "rejected", "not ranked"]
    assert list(sheet["Outcome"]) == sorted(sheet["Outcome"], key=order.index)
    assert list(sheet.query("Outcome == 'reserve'")["Proposal"]) == drawn.reserve
    assert (sheet.columns[1], sheet["Proposal"][0]) == ("title", "P02")
    assert "Chance of funding" not in sheet


def test_each_panel_with_a_line_keeps_its_rows_together(written):
    sheet = written(panels(separate=True).fund("30%", withdraw="A/3"))
    assert list(sheet["Panel"]) == ["A"] * 10 + ["B"] * 10
    assert list(sheet.iloc[9, :3]) == [3, "A", "withdrawn"]


@pytest.mark.parametrize(
    ("decide", "first", "outcome"),
    [
        (lambda ranking: ranking.flag(bottom=1), "a", "flagged"),
        (lambda ranking: ranking.flag(worse_than="average"), "a", "flagged"),
        (lambda ranking: ranking.shortlist(1), "c", "shortlisted"),
        (lambda ranking: ranking, "c", None),
    ],
)
def test_those_who_are_named_come_first(decide, first, outcome, written):
    row = written(decide(posterior([0, 6, 12], draws=400))).iloc[0]
    assert (row["Unit"], row.get("Outcome")) == (first, outcome)
