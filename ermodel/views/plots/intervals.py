"""Each unit's rank, effect or chance, in the order of the table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from ermodel.arrays import Floats, Ints
from ermodel.ranks.measures import EffectSummary
from ermodel.results.flags import Naming
from ermodel.results.funded import Funding
from ermodel.views.plots import marks
from ermodel.views.plots.canvas import INK
from ermodel.views.plots.marks import CROWD, GREY, key
from ermodel.views.plots.rows import in_rows, named_places
from ermodel.views.subject import Boundary, Subject

Ends = Sequence[Floats]


@dataclass(frozen=True)
class Intervals:
    """A point for each unit, in a thin bar of 90% and, if given, a thick one of `width`."""

    point: Floats
    outer: Ends
    inner: Ends | None
    groups: Any
    width: float = 0.5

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
        inner = [key(f"{100 * self.width:g}% interval", GREY, lw=4)] if self.inner else []
        return [*marks.group_keys(self.groups), *inner, key("90% interval", GREY, lw=1)]


def rank_intervals(subject: Subject) -> Intervals:
    width, inner = _width(subject, "rank"), [subject["rank_q25"], subject["rank_q75"]]
    if width != 0.5:
        inner = [1.0 * subject.ranks.quantile(q)[subject.order] for q in _ends(width)]
    outer = [subject["rank_q05"], subject["rank_q95"]]
    return Intervals(subject["er"], outer, inner, subject.groups, width)


def ranks(sheet: SubFigure, subject: Subject, *, units: object = None) -> float:
    marks.title(sheet, "Expected ranks and their uncertainty", subject)
    bars, axis = rank_intervals(subject), "Expected rank (1 is best)"
    height = _in_rows(sheet, subject, units, bars, axis, subject.boundary())
    marks.whole_ticks(sheet.axes[0].xaxis, len(subject))
    sheet.axes[0].set_xlim(0.6 - 0.015 * len(subject), 0.4 + 1.015 * len(subject))
    for zoom in sheet.axes[1:]:
        zoom.locator_params(axis="x", integer=True)
    return height


def effects(sheet: SubFigure, subject: Subject, *, units: object = None) -> float:
    marks.title(sheet, "Effects and their uncertainty", subject)
    summary, width = EffectSummary(subject.approximation), _width(subject, "effect")
    inner = [summary.quantile(q)[subject.order] for q in _ends(width)]
    outer = [subject["effect_low"], subject["effect_high"]]
    bars = Intervals(subject["effect"], outer, inner, subject.groups, width)
    axis = "Effect (higher is better)"
    return _in_rows(sheet, subject, units, bars, axis, subject.boundary("effect"))


def estimates(sheet: SubFigure, subject: Subject, *, units: object = None) -> float:
    marks.title(sheet, "Estimates and their uncertainty", subject)
    outer = [subject["estimate_low"], subject["estimate_high"]]
    bars = Intervals(subject["estimate"], outer, None, subject.groups)
    return _in_rows(sheet, subject, units, bars, f"Estimate ({direction(subject)})", None)


def chances(sheet: SubFigure, subject: Subject, *, units: object = None) -> float:
    chance, what, threshold = chance_of(subject)
    funding = isinstance(subject.decision, Funding)
    keys = [key("chance of funding", marker="|", ls="", mew=1.5)] if funding else []

    def paint(ax: Axes, places: Ints, at: Ints, crowded: bool) -> None:
        width = marks.bar_width(len(places)) if crowded else 7
        colours, bitmap = marks.colours(subject.groups[places]), len(places) > CROWD
        marks.bars(ax, at, [0 * chance[places], chance[places]], False, colors=colours, lw=width)
        if funding:
            given = subject["chance"][places]
            ax.plot(given, at, "|", color=INK, ms=width + 1, mew=1.5, rasterized=bitmap)
        marks.cut(ax, threshold)
        marks.percentages(ax.xaxis)
        ax.set(xlim=(-0.01, 1.01), xlabel=what)

    marks.title(sheet, what, subject)
    height = in_rows(sheet, subject.names, named_places(subject, units), subject.noun, paint)
    keys += [key(threshold.label, ls="--", lw=1)] if threshold else []
    return height + marks.legend(sheet, [*marks.group_keys(subject.groups), *keys])


def chance_of(subject: Subject) -> tuple[Floats, str, Boundary | None]:
    """The chances that a decision rests on, what they are of, and any threshold."""
    decision = subject.decision
    if isinstance(decision, Naming):
        level, end = decision.threshold, decision.end
        threshold = None if level is None else Boundary(level, f"threshold, {100 * level:g}%")
        return subject[f"p_{end}"], f"Chance of being in the {end} {decision.count:,}", threshold
    return subject["p_top"], f"Chance of being in the top {subject.focus:,}", None


def direction(subject: Subject) -> str:
    return f"{subject.fit.spec.best(subject.fit.data)} is best"


def _in_rows(
    sheet: SubFigure,
    subject: Subject,
    units: object,
    bars: Intervals,
    axis: str,
    boundary: Boundary | None,
) -> float:
    def paint(ax: Axes, places: Ints, at: Ints, crowded: bool) -> None:
        bars.paint(ax, places, at, crowded)
        marks.cut(ax, boundary)
        marks.plain_numbers(ax.xaxis)
        ax.locator_params(axis="x", nbins=6, steps=[1, 2, 5, 10])
        ax.set_xlabel(axis)

    height = in_rows(sheet, subject.names, named_places(subject, units), subject.noun, paint)
    line = [key(boundary.label, ls="--", lw=1)] if boundary else []
    return height + marks.legend(sheet, [*bars.keys(), *line])


def _width(subject: Subject, on: str) -> float:
    """The interval that a funding rule used, so that the picture explains the groups."""
    decision = subject.decision
    if not isinstance(decision, Funding) or decision.terms["rule"] == "probability":
        return 0.5
    return decision.interval if decision.terms["on"] == on else 0.5


def _ends(width: float) -> tuple[float, float]:
    return (1 - width) / 2, (1 + width) / 2
