"""Which plots there are, and which of them apply to a result."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import SubFigure

from ermodel.errors import InputError
from ermodel.models.panel.base import PanelModel
from ermodel.results.assessors import Assessors
from ermodel.results.check import Check
from ermodel.results.comparison import Comparison
from ermodel.results.coverage import Coverage
from ermodel.results.reliability import Reliability
from ermodel.results.result import Result
from ermodel.tables import League, Survey, Votes
from ermodel.tables.wording import quote, quoted
from ermodel.views.plots import checks, intervals, probabilities, scores, sizes, slopes, votes
from ermodel.views.plots.canvas import Plot, figure
from ermodel.views.plots.marks import GREY
from ermodel.views.subject import Subject, subjects

MOST_PANELS = 8  # in one figure


@dataclass(frozen=True)
class Kind:
    draw: Callable[..., float]
    applies: Callable[[Subject], object] = lambda _: True
    of_fit: bool = False  # whether it is the same for every line on one fit


def _has_votes(subject: Subject) -> bool:
    return isinstance(subject.fit.data, Votes)


def _has_leniency(subject: Subject) -> bool:
    return _has_votes(subject) and isinstance(subject.fit.posterior.model, PanelModel)


def _sizes_differ(subject: Subject) -> bool:
    return bool(subject.size and np.ptp(subject[subject.size]) > 0)


def has_chains(subject: Subject) -> bool:
    return not np.isnan(subject.fit.diagnostics.rhat)


KINDS = {
    "ranks": Kind(intervals.ranks),
    "effects": Kind(intervals.effects),
    "estimates": Kind(intervals.estimates, lambda s: not _has_votes(s)),
    "chances": Kind(intervals.chances, lambda s: s.decision),
    "funnel": Kind(sizes.funnel, _sizes_differ),
    "size": Kind(sizes.size, lambda s: s.decision and _sizes_differ(s)),
    "effort": Kind(sizes.effort, _sizes_differ),
    "slopes": Kind(slopes.slopes),
    "heatmap": Kind(probabilities.heatmap),
    "rankogram": Kind(probabilities.rankogram),
    "cumulative": Kind(probabilities.cumulative),
    "votes": Kind(votes.votes, _has_votes),
    "leniency": Kind(votes.leniency, _has_leniency, of_fit=True),
    "design": Kind(votes.design, _has_votes, of_fit=True),
    "reliability": Kind(votes.reliability, of_fit=True),
    "trace": Kind(checks.trace, has_chains, of_fit=True),
    "predictive": Kind(checks.predictive, lambda s: s.fit.posterior.model.observation, of_fit=True),
}
CHECKS = {Assessors: "leniency", Coverage: "design", Reliability: "reliability"}


def kinds_for(subject: Subject) -> list[str]:
    """The kinds that apply, with the default first."""
    if subject.fit is None:
        return ["ranks"]
    kinds = [name for name, kind in KINDS.items() if kind.applies(subject)]
    main = {League: "funnel", Survey: "effort"}.get(type(subject.fit.data))
    return sorted(kinds, key=lambda name: name != main)


def plot(result: Result, kind: str | None, options: dict[str, Any]) -> Plot:
    """What `Result.plot` returns."""
    if isinstance(result, Check):
        return plot(result.ranking, kind or CHECKS.get(type(result)), options)
    parts = subjects(result)
    if not parts:
        drawings = whole_plots(result)
        draw = drawings[_chosen(kind, list(drawings))]
        return figure([partial(draw, **_checked(draw, options))])
    parts = _of_panel(parts, options.pop("panel", None))
    name = _chosen(kind, list(dict.fromkeys(k for part in parts for k in kinds_for(part))))
    parts = [part for part in parts if name in kinds_for(part)]
    if KINDS[name].of_fit:
        parts = per_fit(parts)
    if len(parts) > 1 and "units" in options:
        raise InputError("With units, say which panel they are in, with panel.")
    return plot_subjects(name, parts, **_checked(KINDS[name].draw, options))


def plot_subjects(kind: str, parts: list[Subject], **options: Any) -> Plot:
    drawings: list[Callable[[SubFigure], float]] = [
        partial(KINDS[kind].draw, subject=part, **options) for part in parts[:MOST_PANELS]
    ]
    return figure(drawings + [partial(_more, len(parts))] * (len(parts) > MOST_PANELS))


def whole_plots(result: Result) -> dict[str, Callable[..., float]]:
    """The plots of a result that is not a table of units."""
    if isinstance(result, Comparison):
        return {"rules": lambda sheet: scores.rules(sheet, result)}
    return {}


def has_plot(result: Result) -> bool:
    if isinstance(result, Check):
        return any(CHECKS.get(type(result)) in kinds_for(own) for own in subjects(result.ranking))
    return bool(whole_plots(result) or subjects(result))


def per_fit(parts: list[Subject]) -> list[Subject]:
    """One subject for each fit: lines that share a pooled fit have it in common."""
    shared = len(parts) > 1 and parts[0].fit is parts[1].fit
    pooled = shared or len(getattr(parts[0].fit.data, "panels", ())) > 1
    return [replace(parts[0], panel=None)] if pooled else parts


def _more(panels: int, sheet: SubFigure) -> float:
    text = f"These are {MOST_PANELS} of {panels:,} panels. Choose another with plot(panel=...)."
    sheet.text(0.5, 0.5, text, ha="center", va="center", color=GREY)
    return 0.4


def _of_panel(parts: list[Subject], panel: object) -> list[Subject]:
    if panel is None:
        return parts
    if chosen := [part for part in parts if part.panel == str(panel)]:
        return chosen
    if panels := [part.panel for part in parts if part.panel is not None]:
        raise InputError(f"There is no panel {quote(str(panel))}. There are {quoted(panels)}.")
    raise InputError("panel is for results with a ranking or a line for each panel. Leave it out.")


def _chosen(kind: object, kinds: list[str]) -> str:
    if not kinds:
        raise InputError("This result has no plot.")
    if kind is None:
        return kinds[0]
    if not isinstance(kind, str) or kind not in kinds:
        raise InputError(f"This result has no plot {kind!r}. It has {', '.join(kinds)}.")
    return kind


def _checked(draw: Callable[..., float], options: dict[str, Any]) -> dict[str, Any]:
    parameters = inspect.signature(draw).parameters.values()
    known = [own.name for own in parameters if own.kind is own.KEYWORD_ONLY]
    if unknown := [name for name in options if name not in known]:
        has = f" It has {', '.join(known)}." if known else ""
        raise InputError(f"This plot has no option {unknown[0]!r}.{has}")
    return options
