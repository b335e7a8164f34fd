"""Results in a terminal and in Jupyter."""

import os
import sys
from pathlib import Path

import pandas as pd
import pytest

import ermodel as er
from ermodel.text.cells import cells, number_format
from tests import calls
from tests.views.reading import AWKWARD, draws, unconverged, words


def test_a_decision_shows_its_findings_and_its_table():
    decision = calls.call().fund(6)
    shown = words(decision._repr_html_())
    assert shown.startswith(" ".join(decision.findings))
    assert all(f" {label} " in shown for label in decision.table["proposal"])


def test_a_long_table_keeps_its_ends_and_counts_what_it_skips():
    ranking = draws(600)
    page = ranking._repr_html_()
    assert page.count("<tr>") == 1 + 20
    assert "… 580 more" in page
    assert all(f">{label}</td>" in page for label in ranking.table["unit"].iloc[[0, -1]])


def test_labels_are_neither_markup_nor_mathematics():
    page = calls.posterior(range(len(AWKWARD)), labels=AWKWARD, draws=200).fund(2)._repr_html_()
    assert "<script>" not in page
    assert "tex2jax_ignore mathjax_ignore" in page
    assert all(label in words(page) for label in AWKWARD)


@pytest.mark.slow
def test_other_results_show_their_own_columns():
    assert "mean_grade" in calls.panels(separate=True).assessors()._repr_html_()
    assert "Panel B: 3 places" in calls.panels(separate=True).fund("30%")._repr_html_()


def test_an_unconverged_fit_says_so_first():
    assert words(unconverged()._repr_html_()).startswith("NOT CONVERGED")


def test_a_joined_column_never_passes_for_a_mark():
    votes = er.simulate_call(3).table.assign(grade=3)
    info = pd.DataFrame({"proposal": votes["proposal"].unique(), "flagged": "no"})
    table = er.fit_panel(votes, best="high", info=info, quiet=True).summary().split("\n\n")[0]
    assert "flagged" not in table


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ([1.5, 5.25], ["1.50", "5.25"]),
        ([100.21, 100.44], ["100.210", "100.440"]),
        ([0.000171, 0.0, None], ["0.000171", "0.000000", ""]),
        ([123456.7, 654321.0], ["123,457", "654,321"]),
    ],
)
def test_decimals_suit_the_values(values, shown):
    column = pd.Series(values, dtype=float)
    assert cells(column, number_format(column)) == shown


@pytest.mark.slow
def test_a_notebook_shows_a_table_and_one_picture_without_pyplot(monkeypatch):
    nbformat, nbclient = pytest.importorskip("nbformat"), pytest.importorskip("nbclient")
    # So that the kernel is this Python.
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    sources = [
        "import numpy, ermodel; ranking = ermodel.from_draws(numpy.eye(20)[:, :3], best='high')",
        "ranking",
        "ranking.plot()",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    nbclient.NotebookClient(notebook, kernel_name="python3").execute()
    (table,), (picture,) = (cell.outputs for cell in notebook.cells[1:])
    assert "<table>" in table.data["text/html"]
    assert "image/png" in picture.data
