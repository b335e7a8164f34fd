"""The votes themselves, and the assessors who cast them."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from ermodel.arrays import Floats, Ints
from ermodel.results.anonymity import anonymous
from ermodel.results.families.panel import PanelRanking
from ermodel.results.standings import Boundary, Standings
from ermodel.tables import Scale
from ermodel.text.wording import counted
from ermodel.views.plots import marks, spots
from ermodel.views.plots.canvas import INK
from ermodel.views.plots.choosing import NAMED, ZOOMED, for_rows
from ermodel.views.plots.intervals import Intervals, direction
from ermodel.views.plots.marks import CROWD, GREY, Style, key
from ermodel.views.plots.rows import in_rows

LARGEST = 110  # square points, for the most votes that agree


def votes(sheet: SubFigure, standings: Standings, *, units: object = None) -> float:
    data, shown = standings.fit_as(PanelRanking).data, for_rows(standings, units)
    place_of = np.full(len(data.units), -1)
    place_of[standings.table.index] = np.arange(len(standings))
    cast = np.column_stack([place_of[data.proposal], data.grade])
    piles, counts = np.unique(cast[cast[:, 0] >= 0], axis=0, return_counts=True)
    place, grade = piles[:, 0].astype(int), piles[:, 1]
    most = int(counts[np.isin(place, shown)].max())
    area = LARGEST / max(most, 4)

    def paint(ax: Axes, places: Ints, at: Ints, crowded: bool) -> None:
        own = np.isin(place, places)
        y, colours = (
            at[np.searchsorted(places, place[own])],
            marks.colours(standings.groups[place[own]]),
        )
        if crowded:
            _cloud(ax, grade, y, counts, colours)
        else:
            ax.scatter(grade[own], y, area * counts[own], colours, lw=0, alpha=0.85)
        style: Style = {"ms": 1.5 if crowded else 9, "mew": 1.3, "rasterized": len(places) > CROWD}
        ax.plot(standings["raw"][places], at, "|", color=INK, **style)
        spots.note(ax, places, standings["raw"][places], at)
        grade_axis(ax, data.scale)
        ax.set_xlabel(
            f"Grade ({'rightmost is best' if data.scale.letters else direction(standings)})"
        )

    marks.title(sheet, "The votes", standings)
    height = in_rows(sheet, standings.names, shown, standings.noun, paint)
    sizes = [
        key(counted(n, "vote"), GREY, marker="o", ls="", mew=0, ms=np.sqrt(area * n))
        for n in sorted({1, most})
    ]
    groups = marks.group_keys(standings.groups)
    for entry in groups:
        entry.set_marker("o")
    average = key("average", marker="|", ls="", mew=1.3, ms=9)
    return height + marks.legend(sheet, [*groups, *sizes, average])


def leniency(sheet: SubFigure, standings: Standings, *, anonymise: bool = False) -> float:
    fit = standings.fit_as(PanelRanking)
    table = (anonymous(fit) if anonymise else fit).assessors().table
    count = len(table)
    names = table["assessor"].tolist()
    mean, *ends = (table[f"leniency{end}"].to_numpy() for end in ("", "_low", "_high"))
    bars = Intervals(mean, ends, None, np.full(count, ""))

    def paint(ax: Axes, places: Ints, at: Ints, crowded: bool) -> None:
        bars.paint(ax, places, at, crowded)
        marks.cut(ax, Boundary(0, ""))
        ax.set_xlabel("Leniency (left is harsh, right is kind)")

    marks.title(sheet, "Assessors' leniency", standings)
    shown = np.arange(count)
    if count > NAMED:
        shown = np.concatenate([shown[: ZOOMED // 2], shown[-ZOOMED // 2 :]])
    keys = [*bars.keys(), key("the average assessor", ls="--", lw=1)]
    return in_rows(sheet, names, shown, "assessor", paint) + marks.legend(sheet, keys)


def grade_axis(ax: Axes, scale: Scale) -> None:
    margin = 0.09 * (scale.high - scale.low) or 1
    ax.set_xlim(scale.low - margin, scale.high + margin)
    if scale.letters:
        ax.set_xticks(
            np.arange(len(scale.letters)) + 1, [marks.short(t, 12) for t in scale.letters]
        )
    elif scale.high - scale.low >= 2:
        ax.locator_params(axis="x", integer=True)


def _cloud(ax: Axes, grade: Floats, y: Ints, counts: Ints, colours: list[str]) -> None:
    """Every vote as a speck, scattered a little about its grade."""
    each = np.repeat(np.arange(len(grade)), counts)
    step = np.diff(np.unique(grade)).min(initial=1)
    x = grade[each] + step * np.random.default_rng(0).uniform(-0.3, 0.3, len(each))
    tints, alpha = np.array(colours)[each], np.clip(3000 / len(each), 0.15, 0.7)
    size = 3 if len(each) < 1000 else 1.8
    for tint in dict.fromkeys(colours):
        own = tints == tint
        ax.plot(x[own], y[each][own], "o", color=tint, ms=size, mew=0, alpha=alpha, rasterized=True)
