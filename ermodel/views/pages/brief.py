"""The short report of a check, a study, or a draw that was made from a folder."""

import pandas as pd

from ermodel import __version__
from ermodel.results.result import Result
from ermodel.views.pages.grids import grid, plain_grid
from ermodel.views.pages.pictures import picture
from ermodel.views.pages.sections import Block
from ermodel.views.pages.templating import render
from ermodel.views.plots.kinds import has_plot, plot


def brief(result: Result) -> str:
    """Its sentences, its plot and its table."""
    if result.standings():
        shown = plain_grid(result.table, pd.DataFrame(), "", None)
    else:
        shown = grid(result.table, {"mean": "{:.4g}"})
    plots = [picture("", plot(result, None, {}))] if has_plot(result) else []
    return render(
        "brief.html",
        version=__version__,
        title=result.title,
        warnings=result.warnings,
        blocks=[Block(sentences=result.findings, pictures=plots, grid=shown)],
        background=result.background,
    )
