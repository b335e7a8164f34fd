"""Leagues and surveys against size or effort."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure
from matplotlib.ticker import NullLocator

from ermodel.arrays import Floats, Ints
from ermodel.results.families.centred import CentredRanking
from ermodel.results.standings import Standings
from ermodel.text.columns import at_level
from ermodel.views.plots import marks, names, spots
from ermodel.views.plots.canvas import FAINT, INK
from ermodel.views.plots.choosing import for_points, picked
from ermodel.views.plots.intervals import chance_of, direction, rank_intervals
from ermodel.views.plots.marks import CROWD, GREEN, Style, key
from ermodel.views.plots.rows import ROW

HEIGHT, BARS = 3.6, 5
LETTERS = 220  # of names that fit among the points; more go in the margin


def pooling(sheet: SubFigure, standings: Standings, *, units: object = None) -> float:
    ax, sizes = sheet.subplots(), standings[str(standings.size)]
    own = "adjusted" if standings.has("adjusted") else "raw"
    raw, pooled, count = standings[own], standings["estimate"], len(standings)
    centre = standings.fit_as(CentredRanking).centre()
    ax.plot(centre["size"], centre["centre"], color=INK, lw=1.3, zorder=6)
    # A few bars, since a band that narrows with size would pass for a funnel's limits.
    bars = centre.iloc[np.linspace(0, len(centre) - 1, BARS).round().astype(int)]
    ends = [bars[end].to_numpy() for end in ("centre_low", "centre_high")]
    marks.bars(ax, bars["size"].to_numpy(), ends, True, colors=GREEN, lw=2.5, zorder=5.5)

    size, named = marks.dot_size(count), for_points(standings, units)
    joined = np.arange(count) if count <= 150 else named
    ax.vlines(sizes[joined], raw[joined], pooled[joined], colors=FAINT, lw=0.8, zorder=1)
    hollow: Style = {"mfc": "none", "mec": "#9a9a9a", "mew": size / 8}
    ax.plot(sizes, raw, "o", ms=0.85 * size, rasterized=count > CROWD, **hollow)
    marks.dots(ax, sizes[named], raw[named], standings.groups[named], 4.5, mfc="white", mew=1)
    marks.dots(ax, sizes, pooled, standings.groups, size)
    scale = _log_if_lopsided(ax, raw, pooled)
    ax.set_ylabel(f"Estimate ({direction(standings)}{scale})")
    height = _finish(ax, standings, sizes, pooled, named)
    marks.title(sheet, f"{own.capitalize()} and pooled values by {standings.size}", standings)
    interval = at_level("the centre's own 90% interval", standings.level)
    keys = [
        *(
            marks.group_keys(standings.groups)
            or [key("pooled value", marks.BLUE, marker="o", ls="")]
        ),
        key(f"{own} value", marker="o", ls="", ms=4.5, **{**hollow, "mew": 0.8}),
        key("fitted centre", lw=1.3),
        key(interval, GREEN, marker="|", ls="", ms=9, mew=2.5),
    ]
    if standings.decision:
        ax.set_title("Filled marks are pooled values")
    return height + 1 + marks.legend(sheet, keys)


def size(sheet: SubFigure, standings: Standings, *, units: object = None) -> float:
    ax, sizes = sheet.subplots(), standings[str(standings.size)]
    chance, what, threshold = chance_of(standings)
    marks.dots(ax, sizes, chance, standings.groups, marks.dot_size(len(standings)))
    keys = [*marks.group_keys(standings.groups), *marks.cut(ax, threshold, upright=False)]
    ax.set(ylim=(-0.03, 1.03), ylabel=what)
    marks.percentages(ax.yaxis)
    height = _finish(ax, standings, sizes, chance, for_points(standings, units))
    marks.title(sheet, f"{what}, by {standings.size}", standings)
    return height + 0.85 + marks.legend(sheet, keys)


def effort(sheet: SubFigure, standings: Standings, *, units: object = None) -> float:
    ax, count, bars = sheet.subplots(), len(standings), rank_intervals(standings)
    sizes = standings[str(standings.size)]
    at = _side_by_side(sizes)
    bars.paint(ax, np.arange(count), at, count > 70, upright=True)
    if 70 < count <= CROWD:  # too many for the usual bars, but not for their marks
        marks.dots(ax, at, standings["er"], standings.groups, 0.8 * marks.dot_size(count))
    keys = [*bars.keys(), *marks.cut(ax, standings.boundary(), upright=False)]
    ax.set(ylim=(1.02 * count + 0.4, 0.6 - 0.02 * count), ylabel="Expected rank (1 is best)")
    marks.whole_ticks(ax.yaxis, count)
    height = _finish(ax, standings, at, standings["er"], for_points(standings, units))
    if (at != sizes).any():
        ax.set_title(f"{standings.noun.capitalize()}s of equal {standings.size} stand side by side")
    marks.title(sheet, f"Rank intervals by {standings.size}", standings)
    return height + 1 + marks.legend(sheet, keys)


def _finish(ax: Axes, standings: Standings, x: Floats, y: Floats, named: Ints) -> float:
    marks.size_axis(ax, standings[str(standings.size)], str(standings.size))
    ax.autoscale_view()
    return name_points(ax, standings, x, y, named)


def name_points(ax: Axes, standings: Standings, x: Floats, y: Floats, named: Ints) -> float:
    """Name these among all the units' points, and say how many inches high the axes should be."""
    spots.note(ax, np.arange(len(x)), x, y)
    texts, height = marks.labels(standings.names, named, 26), max(HEIGHT, ROW * len(named))
    if sum(map(marks.breadth, texts)) > LETTERS:
        names.in_margin(ax, x[named], y[named], texts, height)
    else:
        names.beside(ax, x, y, named, texts, height)
    listed = picked(standings)
    if 0 < (shown := np.isin(listed, named).sum()) < len(listed):
        group = standings.groups[listed[0]]
        ax.set_xlabel(f"{ax.get_xlabel()}\n{shown} of the {len(listed):,} {group} are named")
    return height


def _log_if_lopsided(ax: Axes, raw: Floats, pooled: Floats) -> str:
    """Rates that span orders of magnitude get a log scale, with a place for zeros at its foot."""
    lopsided = raw.min() >= 0 and 0 < 50 * pooled.min() < pooled.max()
    if lopsided:
        least = min(pooled.min(), raw[raw > 0].min())
        ax.set_yscale("symlog", linthresh=10 ** np.floor(np.log10(least)), linscale=0.3)
        ax.yaxis.set_minor_locator(NullLocator())
    marks.plain_numbers(ax.yaxis)
    return "; log scale" if lopsided else ""


def _side_by_side(sizes: Floats) -> Floats:
    """The sizes, with equal ones fanned out over the room between their neighbours."""
    values, which, counts = np.unique(sizes, return_inverse=True, return_counts=True)
    gaps = np.diff(values, prepend=0, append=np.inf)
    room = 0.8 * np.minimum(gaps[:-1], gaps[1:])
    turn = np.empty(len(sizes))
    turn[np.argsort(which, kind="stable")] = np.concatenate([np.arange(n) for n in counts])
    return np.asarray(sizes + room[which] * ((turn + 0.5) / counts[which] - 0.5))
