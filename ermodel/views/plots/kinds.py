"""Which plots there are, and which of them apply to a result."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import SubFigure

from ermodel.errors import InputError
from ermodel.families.panel.base import PanelModel
from ermodel.results.assessors import Assessors
from ermodel.results.changes import Changes
from ermodel.results.comparison import Comparison
from ermodel.results.coverage import Coverage
from ermodel.results.reliability import Reliability
from ermodel.results.result import Result
from ermodel.studies.run import StudyResult
from ermodel.tables import League, Survey, Votes
from ermodel.text.wording import quote, quoted
from ermodel.views.plots import (
    answers,
    checks,
    intervals,
    probabilities,
    sizes,
    slopes,
    studies,
    votes,
)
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
    "design": Kind(answers.design, _has_votes, of_fit=True),
    "reliability": Kind(answers.reliability, of_fit=True),
    "trace": Kind(checks.trace, has_chains, of_fit=True),
    "predictive": Kind(checks.predictive, lambda s: s.fit.posterior.model.observation, of_fit=True),
}
# The checks whose plot is one of their ranking's, and the other results with a single plot.
CHECKS: dict[type, str] = {Assessors: "leniency", Coverage: "design", Reliability: "reliability"}
SINGLE: dict[type, tuple[str, Callable[[SubFigure, Any], float]]] = {
    Comparison: ("rules", answers.rules),
    Changes: ("changes", answers.changes),
    StudyResult: ("study", studies.study),
}


def kinds_for(subject: Subject) -> list[str]:
    """The kinds that apply, with the default first."""
    if subject.fit is None:
        return ["ranks"]
    kinds = [name for name, kind in KINDS.items() if kind.applies(subject)]
    main = {League: "funnel", Survey: "effort"}.get(type(subject.fit.data))
    if subject.decision and subject.decision.terms.get("on") == "effect":
        main = "effects"
    return sorted(kinds, key=lambda name: name != main)


def plot(result: Any, kind: str | None, options: dict[str, Any]) -> Plot:
    """What `Result.plot` returns."""
    if own := _kind_of_check(result):
        return plot(result.ranking, kind or own, options)
    if single := [entry for family, entry in SINGLE.items() if isinstance(result, family)]:
        draw = dict(single)[_chosen(kind, [name for name, _ in single])]
        _checked(draw, options)
        return figure([lambda sheet: draw(sheet, result)])
    parts = subjects(result)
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


def has_plot(result: Any) -> bool:
    kind = _kind_of_check(result)
    return kind is None or any(kind in kinds_for(own) for own in subjects(result.ranking))


def per_fit(parts: list[Subject]) -> list[Subject]:
    """One subject for each fit: lines that share a pooled fit have it in common."""
    shared = len(parts) > 1 and parts[0].fit is parts[1].fit
    pooled = shared or len(getattr(parts[0].fit.data, "panels", ())) > 1
    return [replace(parts[0], panel=None)] if pooled else parts


def _kind_of_check(result: Result) -> str | None:
    return CHECKS.get(type(next(iter(result.values())) if isinstance(result, Mapping) else result))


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
