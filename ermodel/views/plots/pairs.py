"""Units compared with each other: pair by pair, and all at once."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.figure import SubFigure

from ermodel.arrays import Ints
from ermodel.errors import InputError
from ermodel.results.checks.joint import joint_check
from ermodel.results.checks.pairs import Differences
from ermodel.results.standings import Standings
from ermodel.tables.levels import USUAL
from ermodel.views.plots import marks
from ermodel.views.plots.canvas import INK
from ermodel.views.plots.choosing import NAMED, across
from ermodel.views.plots.intervals import Intervals, rank_rows
from ermodel.views.plots.marks import BLUE, GREY, RED, key
from ermodel.views.plots.rows import ROW, name_rows

CHOSEN = 40  # units in the plot of a ranking
STEPS = (0, 0.05, 0.25, 0.75, 0.95, 1)
SHADES = (RED, "#f3cdb0", "#f4f4f4", "#b3d5e8", BLUE)


def pairs(sheet: SubFigure, standings: Standings, *, units: object = None) -> float:
    count = len(standings)
    # Neighbours in a long table are never told apart, so these come from across it.
    places = across(standings, NAMED if count <= NAMED else CHOSEN)
    places = places if units is None else standings.choose(units, CHOSEN)
    if len(places) < 2:
        raise InputError("units must name at least two labels to compare.")
    names = np.array(standings.fit.data.units.names)[standings.table.index[places]].tolist()
    some = f", {len(places):,} of {len(standings):,}" * (len(places) < len(standings))
    marks.title(sheet, f"Which of each pair is better{some}", standings)
    return _matrix(sheet, standings.fit.compare(names).table, names)


def differences(sheet: SubFigure, result: Differences) -> float:
    table, sound = result.table, not result.warnings
    if table["a"].nunique() > 1:
        marks.title(sheet, "Which of each pair is better", sound=sound)
        return _matrix(sheet, table, list(pd.unique(pd.concat([table["a"], table["b"]]))))
    ax, rows = sheet.subplots(), np.arange(len(table))
    named, chance = len(table) <= NAMED, table["chance"].to_numpy()
    colours = np.select([chance > STEPS[-2], chance < STEPS[1]], [BLUE, RED], GREY)
    ends = [table[end].to_numpy() for end in ("difference_low", "difference_high")]
    marks.bars(ax, rows + (not named), ends, False, colors=colours, lw=marks.bar_width(len(rows)))
    ax.plot(table["difference"], rows + (not named), "o", color=INK, ms=4 if named else 1, mew=0)
    ax.axvline(0, color=INK, ls="--", lw=1)
    first = marks.short(table["a"][0], 26)
    ax.set_xlabel(f"{first} less each of the others, with a {100 * result.level:g}% interval")
    ax.set_ylim(len(rows) + 0.5 * (not named) - 0.3 * named, -0.7)
    marks.plain_numbers(ax.xaxis)
    if named:
        name_rows(ax, marks.labels(table["b"].tolist(), rows))
    else:
        ax.set_ylabel("The others, in the order of the table")
    marks.title(sheet, f"{first} compared", sound=sound)
    sides = {"is better (chance above 95%)": BLUE, "is worse": RED}
    keys = [key(f"{first} {side}", colour, lw=3) for side, colour in sides.items()]
    height = max(ROW * len(rows), 0.6) if named else 3.6
    return height + 0.85 + marks.legend(sheet, [*keys, key("unclear", GREY, lw=3)])


def joint(
    sheet: SubFigure, standings: Standings, *, units: object = None, level: float = USUAL
) -> float:
    found = joint_check(standings.fit, level)
    own = found.table.set_axis(standings.fit.standings()[0].table.index).loc[standings.table.index]
    outer, inner = (
        [own[f"{kind}_{end}"].to_numpy(float) for end in ("low", "high")]
        for kind in ("rank", "single")
    )
    captions = f"{100 * level:g}% for one {standings.noun}", f"{100 * level:g}% for all at once"
    marks.title(sheet, "Rank intervals that hold together", standings)
    bars = Intervals(standings["er"], outer, inner, standings.groups, captions)
    return rank_rows(sheet, standings, units, bars)


def _matrix(sheet: SubFigure, table: pd.DataFrame, names: list[str]) -> float:
    ax, count, index = sheet.subplots(), len(names), pd.Index(names)
    a, b = (index.get_indexer(pd.Index(table[side])) for side in "ab")
    chances = np.full((count, count), np.nan)
    chances[a, b], chances[b, a] = table["chance"], 1 - table["chance"]
    edges, named = np.arange(count + 1) + (-0.5 if count <= NAMED else 0.5), count <= NAMED
    cells = ax.pcolormesh(
        edges,
        edges,
        chances,
        cmap=ListedColormap(SHADES),
        norm=BoundaryNorm(STEPS, len(SHADES), clip=True),
        ec="white",
        lw=0.5 * named,
        rasterized=not named,
    )
    ax.invert_yaxis()
    height, below = float(np.clip(2 * ROW * count, 1.8, 4.6)), 0.0
    if named:
        height, below = max(height, 0.8 * ROW * count), _name_both(ax, names, np.arange(count))
    else:
        marks.whole_ticks(ax.xaxis, count)
        marks.whole_ticks(ax.yaxis, count)
        ax.set(xlabel="Place among those compared", ylabel="Place among those compared")
    for row, column in np.argwhere(~np.isnan(chances)) if count <= 14 else ():
        chance = chances[row, column]
        text = ">99%" if chance > 0.99 else "<1%" if chance < 0.01 else f"{chance:.0%}"
        colour = INK if STEPS[1] <= chance < STEPS[-2] else "white"
        ax.text(column, row, text, ha="center", va="center", size=7, color=colour)
    label = "Chance that the row is better"
    bar = sheet.colorbar(cells, label=label, shrink=min(1, 2.6 / height), pad=0.02)
    marks.percentages(bar.ax.yaxis)
    return height + below + 0.7


def _name_both(ax: Axes, names: list[str], places: Ints) -> float:
    """Name the rows and the columns, and say how many inches the columns' names take."""
    name_rows(ax, marks.labels(names, places, 24))
    texts = marks.labels(names, places, 20)
    ax.set_xticks(places, texts, rotation=90, size=8 if len(names) <= CHOSEN else 6)
    return 0.065 * max(map(marks.breadth, texts))
