"""The short report of a check, a study, or a draw that was made from a folder."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ermodel import __version__
from ermodel.results.draw import Draw
from ermodel.views.pages import opening
from ermodel.views.pages.grids import grid, plain_grid
from ermodel.views.pages.pictures import picture
from ermodel.views.pages.sections import Block
from ermodel.views.pages.templating import render
from ermodel.views.plots.kinds import has_plot
from ermodel.views.text import UNSOUND


def brief(result: Any) -> str:
    """Its sentences, its plot and its table."""
    table = result.table
    if isinstance(result, Draw):
        title, shown = opening.title(result), plain_grid(table, pd.DataFrame(), "", None)
    else:
        first = next(iter(result.values())) if isinstance(result, Mapping) else result
        title, shown = getattr(first, "title", "Simulation study"), grid(table, {"mean": "{:.4g}"})
    plots = [picture("", result.plot())] if has_plot(result) else []
    said = dict.fromkeys([*result.background, *result.findings])
    return render(
        "brief.html",
        version=__version__,
        title=title,
        warnings=[line for line in said if UNSOUND in line],
        blocks=[Block(sentences=result.findings, pictures=plots, grid=shown)],
        background=result.background,
    )
