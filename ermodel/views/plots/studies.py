"""Each study's main figure."""

from itertools import cycle
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.figure import SubFigure
from matplotlib.patches import Patch

from ermodel.results.study import StudyResult
from ermodel.views.plots import marks

# Each study's title, and its main measures with their headings and the methods to show.
ALL = ()
SITES = ("raw", "shrunk", "bootstrap", "bootstrap, ties by row", "default", "normal tails")
CENTRES = ("line", "quadratic", "mixture", "chosen", "told", "default")
SPREADS = ("empirical: constant", "empirical: size", "default: constant", "default: size")
MAIN: dict[str, tuple[str, dict[str, tuple[str, tuple[str, ...]]]]] = {
    "sites": (
        "Finding the best site, by the true spread between sites",
        {
            "best site crowned, %": ("The winner is the best site, %", SITES),
            "the same, true top five, %": ("90% rank intervals cover the true top five, %", SITES),
        },
    ),
    "centres": (
        "Flags for the bottom ten of 100, by the shape of the true centre",
        {
            "chance: named": ("Units flagged", CENTRES),
            "chance: right": ("Rightly flagged", CENTRES),
            "chance: innocent small": ("Small units wrongly flagged", CENTRES),
        },
    ),
    "spreads": (
        "A constant spread against one that changes with size",
        {
            "chance: right": ("Rightly flagged", SPREADS),
            "chance: innocent small": ("Small units wrongly flagged", SPREADS),
            "90% intervals cover, small, %": ("90% intervals cover small units, %", SPREADS),
        },
    ),
    "adjusted": (
        "Ranking 50 hospitals, where the sicker patients go to the better ones",
        {
            "mean error of the expected rank": ("Mean distance from the true rank", ALL),
            "90% intervals hold the rank, %": ("90% rank intervals cover, %", ALL),
        },
    ),
    "averages": (
        "The panel model against plain averages, funding 25 of 100",
        {
            "wrongly funded": ("Funded, but not in the true top 25", ALL),
            "ranks off": ("Mean distance from the true rank", ALL),
        },
    ),
    "planning": (
        "Reviews spread evenly or planned in rounds, for 200 proposals",
        {
            "10% funded: wrong awards": ("Wrong awards of 20", ALL),
            "30% funded: wrong awards": ("Wrong awards of 60", ALL),
        },
    ),
}
SHAPES = "osD^vPX*"


def study(sheet: SubFigure, result: StudyResult) -> float:
    table = result.table
    settings = table.iloc[:, : table.columns.tolist().index("method")]
    table["scenario"], scenarios = pd.factorize(settings.astype(str).agg(", ".join, axis=1))
    if result.name == "calibration":
        return _tenths(sheet, table, settings)
    heading, measures = MAIN.get(result.name) or (f"Study {result.name}", _most_compared(table))
    parts = {
        title: table[(table["measure"] == name) & (table["method"].isin(methods) | (not methods))]
        for name, (title, methods) in measures.items()
    }
    methods = pd.concat(parts.values())["method"].unique()
    looks = dict(zip(methods, zip(cycle(marks.SERIES), cycle(SHAPES)), strict=False))
    axes = sheet.subplots(1, len(parts), sharey=True, squeeze=False)[0]
    for ax, (title, part) in zip(axes, parts.items(), strict=True):
        for turn, (method, own) in enumerate(by_method := part.groupby("method", sort=False)):
            at = own["scenario"] + 0.75 * ((turn + 0.5) / by_method.ngroups - 0.5)
            colour, shape = looks[method]
            ax.errorbar(
                own["mean"], at, xerr=2 * own["mcse"], fmt=shape, color=colour, ms=4.5, lw=1
            )
        for row in range(0, len(scenarios), 2):
            ax.axhspan(row - 0.5, row + 0.5, color="#f4f4f4", lw=0, zorder=0)
        ax.set_xlabel(fill(title, 84 // len(parts)))
        ax.locator_params(axis="x", nbins=5)
        ax.grid(axis="x", color="#e2e2e2")
    axes[0].set_yticks(np.arange(len(scenarios)), scenarios)
    axes[0].set(ylim=(len(scenarios) - 0.5, -0.5), ylabel=", ".join(settings.columns))
    marks.title(sheet, heading)
    keys = [marks.key(name, colour, marker=shape, ls="") for name, (colour, shape) in looks.items()]
    keys.append(marks.key("± 2 Monte Carlo errors", lw=1))
    return max((0.1 + 0.1 * len(methods)) * len(scenarios), 2.4) + 0.9 + marks.legend(sheet, keys)


def _tenths(sheet: SubFigure, table: pd.DataFrame, settings: pd.DataFrame) -> float:
    """Where the truth falls among the draws: a histogram for each quantity and scenario."""
    tenths = table[table["measure"].str.startswith("tenth")]
    quantities = tenths["method"].unique().tolist()
    grid = sheet.add_gridspec(len(quantities), tenths["scenario"].nunique())
    band: marks.Style = {"color": "#00000022", "lw": 0}
    for (_, quantity), own in tenths.groupby(["scenario", "method"]):
        row = quantities.index(quantity)
        ax = sheet.add_subplot(grid[row, own["scenario"].iloc[0]])
        reach = 196 * np.sqrt(0.09 / own["replicates"].iloc[0])
        ax.bar(np.arange(len(own)), own["mean"], 0.9, color=marks.SKY)
        ax.axhspan(10 - reach, 10 + reach, **band)
        top = 1.05 * max(10 + 2 * reach, own["mean"].max())
        ax.set(xticks=[], yticks=[10], yticklabels=["10%"], ylim=(0, top))
        ax.set_xlabel(str(quantity), size=8, labelpad=2)
        if row == 0:
            scenario = settings.loc[own.index[0]].items()
            names = (v if isinstance(v, str) else f"{k} {v}" for k, v in scenario)
            ax.set_title("\n".join(names), size=8)  # stacked, as the columns are narrow
    marks.title(sheet, "Where the truth falls among the draws, in tenths: level is calibrated")
    keys = [Patch(label="where 19 bars in 20 should end", **band)]
    return 0.75 * len(quantities) + 0.9 + marks.legend(sheet, keys)


def _most_compared(table: pd.DataFrame) -> dict[str, tuple[str, tuple[str, ...]]]:
    """For a study with no figure of its own: the measures that the most methods share."""
    shared = table.groupby("measure", sort=False)["method"].nunique().nlargest(3)
    return {name: (name, ALL) for name in shared.index}
