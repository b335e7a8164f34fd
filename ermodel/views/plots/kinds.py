"""Which plots there are, and which of them apply to a result."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import SubFigure

from ermodel.errors import InputError
from ermodel.families.panel.base import PanelModel
from ermodel.results.families import family_of
from ermodel.results.families.panel import PanelRanking
from ermodel.results.result import Derived, Result
from ermodel.results.standings import Standings
from ermodel.text.wording import quote, quoted
from ermodel.views.plots import (
    answers,
    checks,
    funnel,
    intervals,
    pairs,
    plans,
    probabilities,
    sizes,
    slopes,
    studies,
    votes,
)
from ermodel.views.plots.canvas import Plot, figure
from ermodel.views.plots.marks import GREY

MOST_PANELS = 8  # in one figure


@dataclass(frozen=True)
class Kind:
    draw: Callable[..., float]  # fills a sheet, and says how many inches high that should be
    applies: Callable[[Standings], object] = lambda _: True
    of_fit: bool = False  # whether it is the same for every line on one fit


def _has_votes(standings: Standings) -> bool:
    return isinstance(standings.fit, PanelRanking)


def _has_leniency(standings: Standings) -> bool:
    return _has_votes(standings) and isinstance(standings.fit.posterior.model, PanelModel)


def _sizes_differ(standings: Standings) -> bool:
    return bool(standings.size and np.ptp(standings[standings.size]) > 0)


def has_chains(standings: Standings) -> bool:
    return not np.isnan(standings.fit.diagnostics.rhat)


KINDS = {
    "ranks": Kind(intervals.ranks),
    "effects": Kind(intervals.effects),
    "estimates": Kind(intervals.estimates, lambda s: s.has("estimate")),
    "chances": Kind(intervals.chances, lambda s: s.decision),
    "funnel": Kind(funnel.funnel, funnel.has_funnel),
    "pooling": Kind(sizes.pooling, lambda s: s.fit.has_centre and _sizes_differ(s)),
    "size": Kind(sizes.size, lambda s: s.decision and _sizes_differ(s)),
    "effort": Kind(sizes.effort, _sizes_differ),
    "slopes": Kind(slopes.slopes),
    "heatmap": Kind(probabilities.heatmap),
    "rankogram": Kind(probabilities.rankogram),
    "cumulative": Kind(probabilities.cumulative),
    "pairs": Kind(pairs.pairs, lambda s: len(s) > 1),
    "joint": Kind(pairs.joint, lambda s: len(s) == len(s.fit.data.units)),
    "votes": Kind(votes.votes, _has_votes),
    "leniency": Kind(votes.leniency, _has_leniency, of_fit=True),
    "design": Kind(answers.design, _has_votes, of_fit=True),
    "reliability": Kind(answers.reliability, of_fit=True),
    "trace": Kind(checks.trace, has_chains, of_fit=True),
    "predictive": Kind(checks.predictive, lambda s: s.fit.posterior.model.observation, of_fit=True),
}
# Plots of a result's own table. Any other `plot_kind` is a plot of the result's ranking.
OF_RESULTS: dict[str | None, Callable[[SubFigure, Any], float]] = {
    "rules": answers.rules,
    "changes": answers.changes,
    "pairs": pairs.differences,
    "study": studies.study,
    "forecast": plans.forecast,
    "triage": plans.triage,
    "reviews": plans.reviews,
}


def kinds_for(standings: Standings) -> list[str]:
    """The kinds that apply, with the default first."""
    if standings.ranking is None:
        return ["ranks"]
    kinds = [name for name, kind in KINDS.items() if kind.applies(standings)]
    main = family_of(standings.fit.data).plots[0]
    if standings.decision and standings.decision.terms.get("on") == "effect":
        main = "effects"
    return sorted(kinds, key=lambda name: name != main)


def plot(result: Result, kind: str | None, options: dict[str, Any]) -> Plot:
    """What `Result.plot` returns."""
    if draw := OF_RESULTS.get(result.plot_kind):
        _chosen(kind, [str(result.plot_kind)])
        _checked(draw, options)
        return figure([lambda sheet: draw(sheet, result)])
    if result.plot_kind and isinstance(result, Derived):
        return plot(result.ranking, kind or result.plot_kind, options)
    parts = _of_panel(result.standings(), options.pop("panel", None))
    name = _chosen(kind, list(dict.fromkeys(k for part in parts for k in kinds_for(part))))
    parts = [part for part in parts if name in kinds_for(part)]
    if KINDS[name].of_fit:
        parts = per_fit(parts)
    if len(parts) > 1 and "units" in options:
        raise InputError("With units, say which panel they are in, with panel.")
    return plot_standings(name, parts, **_checked(KINDS[name].draw, options))


def plot_standings(kind: str, parts: list[Standings], **options: Any) -> Plot:
    drawings: list[Callable[[SubFigure], float]] = [
        partial(KINDS[kind].draw, standings=part, **options) for part in parts[:MOST_PANELS]
    ]
    return figure(drawings + [partial(_more, len(parts))] * (len(parts) > MOST_PANELS))


def per_fit(parts: list[Standings]) -> list[Standings]:
    """One for each fit, since the lines of pooled panels share theirs."""
    shared = len(parts) > 1 and parts[0].fit is parts[1].fit
    pooled = shared or len(getattr(parts[0].fit.data, "panels", ())) > 1
    return [replace(parts[0], panel=None)] if pooled else parts


def _more(panels: int, sheet: SubFigure) -> float:
    text = f"These are {MOST_PANELS} of {panels:,} panels. Choose another with plot(panel=...)."
    sheet.text(0.5, 0.5, text, ha="center", va="center", color=GREY)
    return 0.4


def _of_panel(parts: list[Standings], panel: object) -> list[Standings]:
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
