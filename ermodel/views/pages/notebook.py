"""A result as Jupyter shows it."""

import numpy as np
import pandas as pd

from ermodel.results.result import Result
from ermodel.views.pages.grids import Column, Grid, first_rows, grid
from ermodel.views.pages.templating import render
from ermodel.views.text import FORMATS, UNSOUND, WORDS, rows_to_show, unit_columns

ROWS = 20


def display(result: Result) -> str:
    table, findings, background = result.table, result.findings, result.background
    warnings = [line for line in background if UNSOUND in line]
    return render(
        "notebook.html",
        warnings=warnings,
        findings=[line for line in findings if line not in warnings],
        grid=_of_units(table) if "rank_q05" in table else first_rows(grid(table), ROWS),
        background=[line for line in background if line not in warnings],
    )


def _of_units(table: pd.DataFrame) -> Grid:
    kept = rows_to_show(table, ROWS if len(table) > 1.5 * ROWS else len(table))
    texts = unit_columns(table.iloc[kept], FORMATS)
    columns = [
        Column(name, own, name in FORMATS and name not in WORDS)
        for name, own in texts.items()
        if any(own)
    ]
    skipped = {row: int(n) for row, n in enumerate(np.diff(kept, prepend=-1) - 1) if n}
    return Grid(columns, texts.get("outcome") or texts.get("group") or texts[""], skipped)
