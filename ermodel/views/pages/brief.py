"""The short report of a check, a study, or a draw that was made from a folder."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ermodel import __version__
from ermodel.errors import InputError
from ermodel.results.draw import Draw
from ermodel.results.robustness import Influence
from ermodel.views.anonymity import Censor, anonymous
from ermodel.views.pages import opening
from ermodel.views.pages.grids import grid, plain_grid
from ermodel.views.pages.pictures import picture
from ermodel.views.pages.sections import Block
from ermodel.views.pages.templating import render
from ermodel.views.plots.kinds import has_plot
from ermodel.views.text import UNSOUND


def brief(result: Any, anonymise: bool) -> str:
    """Its sentences, its plot and its table."""
    if anonymise and isinstance(result, Influence):
        raise InputError("Influence is about assessors by name, so it cannot be anonymised.")
    table, options = result.table, {}
    if isinstance(result, Draw):
        title, shown = opening.title(result), plain_grid(table, pd.DataFrame(), "", None)
    else:
        if anonymise and "assessor" in table:
            table, options = anonymous(table), {"anonymise": True}
        first = next(iter(result.values())) if isinstance(result, Mapping) else result
        title, shown = getattr(first, "title", "Simulation study"), grid(table, {"mean": "{:.4g}"})
    plots = [picture("", result.plot(**options))] if has_plot(result) else []
    said = dict.fromkeys([*result.background, *result.findings])
    return render(
        "brief.html",
        version=__version__,
        title=title,
        warnings=[line for line in said if UNSOUND in line],
        blocks=[Block(sentences=result.findings, pictures=plots, grid=shown)],
        background=_censored(result) if anonymise else result.background,
    )


def _censored(result: Any) -> list[str]:
    withheld = {}
    if hasattr(result, "ranking"):
        data = result.ranking.data
        censored = Censor(data).account(data.account)
        withheld = dict(zip(data.account.lines(), censored.lines(), strict=True))
    return [withheld.get(line, line) for line in result.background]
