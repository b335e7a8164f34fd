"""The chance of each rank."""

from itertools import cycle

import numpy as np
from matplotlib.colors import PowerNorm
from matplotlib.figure import SubFigure

from ermodel.arrays import Ints
from ermodel.ranks.curves import rank_grid
from ermodel.results.standings import Standings
from ermodel.views.plots import marks
from ermodel.views.plots.choosing import NAMED, across
from ermodel.views.plots.marks import Style
from ermodel.views.plots.rows import ROW, name_rows

RANKOGRAMS, COLUMNS, CURVES = 9, 3, 8
BARS, CELLS, STEPS = 60, 200, 500  # the most bins of ranks in a rankogram, a heat map and a curve
RANK = "Rank (1 is best)"


def rankogram(sheet: SubFigure, standings: Standings, *, units: object = None) -> float:
    places, grid = standings.choose(units, RANKOGRAMS), rank_grid(len(standings), BARS)
    chances = np.diff(standings.at_most(places, grid), axis=1)
    columns = min(COLUMNS, len(places))
    rows = -(-len(places) // columns)
    cells, keys = sheet.add_gridspec(rows, columns), []
    colours = marks.colours(standings.groups[places])
    for cell, label in enumerate(marks.labels(standings.names, places, 26)):
        ax = sheet.add_subplot(cells[cell])
        ax.stairs(chances[cell], grid + 0.5, fill=True, color=colours[cell])
        keys = marks.cut(ax, standings.boundary())
        ax.set(title=label, xlim=(0.5, len(standings) + 0.5), ylim=(0, 1.05 * chances.max()))
        marks.whole_ticks(ax.xaxis, len(standings), 4)
        marks.percentages(ax.yaxis)
        ax.locator_params(axis="y", nbins=3)
        if cell % columns:
            ax.set_yticks([])
        if cell + columns >= len(places):
            ax.set_xlabel(RANK)
    sheet.supylabel(_chance_of(grid), size=9)
    marks.title(sheet, f"Rankograms{_which(standings, places)}", standings)
    return 1.3 * rows + 0.7 + marks.legend(sheet, [*marks.group_keys(standings.groups), *keys])


def cumulative(sheet: SubFigure, standings: Standings, *, units: object = None) -> float:
    count, ax = len(standings), sheet.subplots()
    places = across(standings, CURVES) if units is None else standings.choose(units, CURVES)
    grid = rank_grid(count, STEPS)
    looks = zip(cycle(marks.SERIES), cycle(["-", (0, (4, 1)), (0, (1, 1))]))
    texts, sucra = marks.labels(standings.names, places, 30), standings["sucra"][places]
    keys = []
    for curve, text, area in zip(standings.at_most(places, grid), texts, sucra, strict=True):
        colour, dashes = next(looks)
        style: Style = {
            "color": colour,
            "ls": dashes,
            "drawstyle": "steps-post" if grid[1] == 1 else None,
        }
        keys += ax.plot(grid[1:], curve[1:], label=f"SUCRA {area:.2f}: {text}", **style)
    keys += marks.cut(ax, standings.boundary())
    ax.set(xlabel=RANK, ylabel="Chance of this rank or better", ylim=(-0.02, 1.02))
    marks.whole_ticks(ax.xaxis, count)
    marks.percentages(ax.yaxis)
    marks.title(sheet, f"Cumulative rank probabilities{_which(standings, places)}", standings)
    return 3.4 + marks.legend(sheet, keys, 2)


def heatmap(sheet: SubFigure, standings: Standings, *, units: object = None) -> float:
    count, ax = len(standings), sheet.subplots()
    places, grid = standings.choose(units, count), rank_grid(count, CELLS)
    chances = np.diff(standings.at_most(places, grid), axis=1).clip(0)
    named = units is not None or count <= NAMED
    if not named:  # neighbours in the table share a row, as neighbouring ranks share a column
        chances = np.add.reduceat(chances, grid[:-1]) / np.diff(grid)[:, None]
    edges = np.arange(len(places) + 1) - 0.5 if named else grid + 0.5
    # The few near-certain ranks at the ends of a long table would leave the rest pale.
    darkest = chances.max() if named else np.quantile(chances.max(axis=1), 0.95)
    shades = PowerNorm(0.6, 0, darkest)
    cells = ax.pcolormesh(grid + 0.5, edges, chances, cmap="Blues", norm=shades, rasterized=True)
    ax.invert_yaxis()
    if named:
        name_rows(ax, marks.labels(standings.names, places))
    else:
        marks.whole_ticks(ax.yaxis, count)
        ax.set_ylabel("Place in the table")
    height = max(ROW * len(places), 1.8) if named else 3.6
    room: Style = {"shrink": min(1, 2.6 / height), "pad": 0.02}
    beyond = "max" if chances.max() > darkest else "neither"
    bar = sheet.colorbar(cells, label=_chance_of(grid), extend=beyond, **room)
    marks.percentages(bar.ax.yaxis)
    bar.ax.locator_params(nbins=5)
    marks.whole_ticks(ax.xaxis, count)
    ax.set_xlabel(RANK)
    marks.title(sheet, "Rank probabilities", standings)
    return height + 0.85 + marks.legend(sheet, marks.cut(ax, standings.boundary()))


def _chance_of(grid: Ints) -> str:
    return "Chance of each rank" if grid[1] == 1 else f"Chance per {grid[1]:,} ranks"


def _which(standings: Standings, places: Ints) -> str:
    return "" if len(places) == len(standings) else f", {len(places):,} of {len(standings):,}"
