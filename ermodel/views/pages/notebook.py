"""A result as Jupyter shows it."""

import numpy as np
import pandas as pd

from ermodel.results.explanations.sheet import Explanation
from ermodel.results.result import Result
from ermodel.results.standings import level_of
from ermodel.text.cells import chances_in, rows_to_show, unit_columns
from ermodel.text.columns import PRINTED
from ermodel.views.pages.grids import Grid, grid, row_groups
from ermodel.views.pages.templating import render

ROWS = 20


def display(result: Result) -> str:
    if isinstance(result, Explanation):
        return render("told.html", sheet=result)
    table, warnings = result.table, result.warnings
    return render(
        "notebook.html",
        warnings=warnings,
        findings=[line for line in result.findings if line not in warnings],
        grid=_of_units(table, level_of(result.standings()))
        if "rank_q05" in table
        else _first_rows(table),
        background=[line for line in result.background if line not in warnings],
    )


def _first_rows(table: pd.DataFrame) -> Grid:
    more, shown = len(table) - ROWS, grid(table[:ROWS], chances=chances_in(table))
    return Grid(shown.columns, skipped={ROWS: more} if more > 0 else {})


def _of_units(table: pd.DataFrame, level: float) -> Grid:
    kept = rows_to_show(table, ROWS)
    columns = unit_columns(table.iloc[kept], PRINTED, level)
    skipped = {row: int(n) for row, n in enumerate(np.diff(kept, prepend=-1) - 1) if n}
    return Grid([own for own in columns if any(own.cells)], row_groups(columns), skipped)
