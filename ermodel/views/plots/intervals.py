"""Each unit's rank, effect or chance, in the order of the table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from ermodel.arrays import Floats, Ints
from ermodel.ranks.measures import EffectSummary
from ermodel.results.standings import Boundary, Standings
from ermodel.tables.levels import ends_of
from ermodel.views.plots import marks, spots
from ermodel.views.plots.canvas import INK
from ermodel.views.plots.choosing import for_rows
from ermodel.views.plots.marks import CROWD, GREY, key
from ermodel.views.plots.rows import in_rows

Ends = Sequence[Floats]


@dataclass(frozen=True)
class Intervals:
    """A point for each unit, in a thin bar and, if given, a thick one."""

    point: Floats
    outer: Ends
    inner: Ends | None
    groups: Any
    captions: tuple[str, str] = ("50% interval", "90% interval")  # of the thick and the thin

    def paint(self, ax: Axes, places: Ints, at: Any, crowded: bool, upright: bool = False) -> None:
        places, at = places[::-1], at[::-1]  # the best go on top
        groups, bitmap = self.groups[places], len(places) > CROWD
        thick = marks.bar_width(len(places), 3 if upright else 2) if crowded else 4
        bars = [(self.outer, thick, 0.3) if crowded else (self.outer, 1, 0.9)]
        bars += [(self.inner, thick, 0.85 if crowded else 0.55)] if self.inner else []
        for ends, width, strength in bars:
            colours = marks.colours(groups, strength)
            marks.bars(ax, at, [end[places] for end in ends], upright, colors=colours, lw=width)
        x, y = (at, self.point[places]) if upright else (self.point[places], at)
        if crowded:
            ax.plot(x, y, "o", color=INK, ms=max(thick, 1), mew=0, rasterized=bitmap)
        else:
            marks.dots(ax, x, y, groups, 6, mec="white", mew=0.5)

    def keys(self) -> list[Any]:
        inner = [key(self.captions[0], GREY, lw=4)] if self.inner else []
        return [*marks.group_keys(self.groups), *inner, key(self.captions[1], GREY, lw=1)]


def rank_intervals(standings: Standings) -> Intervals:
    width, inner = standings.widths.get("rank", 0.5), [standings["rank_q25"], standings["rank_q75"]]
    if width != 0.5:
        inner = [1.0 * standings.ranks.quantile(q)[standings.order] for q in ends_of(width)]
    captions = _captions(standings, width)
    return Intervals(standings["er"], standings.rank_ends, inner, standings.groups, captions)


def ranks(sheet: SubFigure, standings: Standings, *, units: object = None) -> float:
    marks.title(sheet, "Expected ranks and their uncertainty", standings)
    return rank_rows(sheet, standings, units, rank_intervals(standings))


def rank_rows(sheet: SubFigure, standings: Standings, units: object, bars: Intervals) -> float:
    axis = "Expected rank (1 is best)"
    height = _in_rows(sheet, standings, units, bars, axis, standings.boundary())
    marks.whole_ticks(sheet.axes[0].xaxis, len(standings))
    sheet.axes[0].set_xlim(0.6 - 0.015 * len(standings), 0.4 + 1.015 * len(standings))
    for zoom in sheet.axes[1:]:
        zoom.locator_params(axis="x", integer=True)
    return height


def effects(sheet: SubFigure, standings: Standings, *, units: object = None) -> float:
    marks.title(sheet, "Effects and their uncertainty", standings)
    summary, width = EffectSummary(standings.approximation), standings.widths.get("effect", 0.5)
    inner = [summary.quantile(q)[standings.order] for q in ends_of(width)]
    outer = [standings["effect_low"], standings["effect_high"]]
    bars = Intervals(
        standings["effect"], outer, inner, standings.groups, _captions(standings, width)
    )
    axis = "Effect (higher is better)"
    return _in_rows(sheet, standings, units, bars, axis, standings.boundary("effect"))


def estimates(sheet: SubFigure, standings: Standings, *, units: object = None) -> float:
    marks.title(sheet, "Estimates and their uncertainty", standings)
    outer = [standings["estimate_low"], standings["estimate_high"]]
    bars = Intervals(standings["estimate"], outer, None, standings.groups, _captions(standings))
    axis = f"Estimate ({direction(standings)})"
    return _in_rows(sheet, standings, units, bars, axis, standings.boundary("estimate"))


def chances(sheet: SubFigure, standings: Standings, *, units: object = None) -> float:
    chance, what, threshold = chance_of(standings)
    funding = standings.decision is not None and standings.decision.kind == "funding"
    keys = [key("chance of funding", marker="|", ls="", mew=1.5)] if funding else []

    def paint(ax: Axes, places: Ints, at: Ints, crowded: bool) -> None:
        width = marks.bar_width(len(places)) if crowded else 7
        colours, bitmap = marks.colours(standings.groups[places]), len(places) > CROWD
        marks.bars(ax, at, [0 * chance[places], chance[places]], False, colors=colours, lw=width)
        spots.note(ax, places, chance[places], at)
        if funding:
            given = standings["chance"][places]
            ax.plot(given, at, "|", color=INK, ms=width + 1, mew=1.5, rasterized=bitmap)
        marks.cut(ax, threshold)
        marks.percentages(ax.xaxis)
        ax.set(xlim=(-0.01, 1.01), xlabel=what)

    marks.title(sheet, what, standings)
    height = in_rows(sheet, standings.names, for_rows(standings, units), standings.noun, paint)
    keys += [key(threshold.label, ls="--", lw=1)] if threshold else []
    return height + marks.legend(sheet, [*marks.group_keys(standings.groups), *keys])


def chance_of(standings: Standings) -> tuple[Floats, str, Boundary | None]:
    """The chances that a decision rests on, what they are of, and any threshold."""
    column, event = standings.chance
    return standings[column], f"Chance of being {event}", standings.boundary("chance")


def direction(standings: Standings) -> str:
    return f"{standings.fit.spec.best(standings.fit.data)} is best"


def _in_rows(
    sheet: SubFigure,
    standings: Standings,
    units: object,
    bars: Intervals,
    axis: str,
    boundary: Boundary | None,
) -> float:
    def paint(ax: Axes, places: Ints, at: Ints, crowded: bool) -> None:
        bars.paint(ax, places, at, crowded)
        spots.note(ax, places, bars.point[places], at)
        marks.cut(ax, boundary)
        marks.plain_numbers(ax.xaxis)
        ax.locator_params(axis="x", nbins=6, steps=[1, 2, 5, 10])
        ax.set_xlabel(axis)

    height = in_rows(sheet, standings.names, for_rows(standings, units), standings.noun, paint)
    line = [key(boundary.label, ls="--", lw=1)] if boundary else []
    return height + marks.legend(sheet, [*bars.keys(), *line])


def _captions(standings: Standings, width: float = 0.5) -> tuple[str, str]:
    return f"{100 * width:g}% interval", f"{100 * standings.level:g}% interval"
