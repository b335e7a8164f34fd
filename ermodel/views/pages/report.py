"""The report: one HTML file that needs nothing else."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ermodel import __version__
from ermodel.errors import InputError
from ermodel.results.anonymity import anonymous
from ermodel.results.decision import Decision
from ermodel.results.draw import Draw
from ermodel.results.flags import Naming
from ermodel.results.result import Result
from ermodel.results.table import split_info
from ermodel.storage.staging import move, workshop
from ermodel.tables import League, Survey, Votes
from ermodel.views.pages import opening, sections
from ermodel.views.pages.brief import brief
from ermodel.views.pages.grids import Grid, plain_grid
from ermodel.views.pages.pictures import gallery, pictures
from ermodel.views.pages.sections import Block
from ermodel.views.pages.templating import render
from ermodel.views.plots.kinds import per_fit
from ermodel.views.subject import Subject, subjects
from ermodel.views.text import panel_name

SIGNATURE = b'<meta name="generator" content="ermodel'
FAMILIES = {Votes: "panel", League: "league", Survey: "sites"}
# With more panels than these, each gets its main plot alone, or none.
FULLY_ILLUSTRATED, ILLUSTRATED = 6, 60


def write_report(result: Result, path: Path, anonymise: bool) -> None:
    """The file appears whole or not at all, and replaces nothing but an earlier report."""
    with workshop(path) as folder:
        _check_replaceable(path)
        made = folder / "report.html"
        made.write_text(report(result, anonymise), encoding="utf-8", errors="replace", newline="\n")
        move(made, path)


def report(original: Result, anonymise: bool) -> str:
    result = anonymous(original) if anonymise else original
    parts = subjects(result)
    if not parts or parts[0].fit is None:
        return brief(result)
    data, fits = _data(result), per_fit(parts)
    account = data.account
    kinds = gallery(parts[0])[: None if len(parts) <= FULLY_ILLUSTRATED else 1]
    drawn = parts if len(parts) <= ILLUSTRATED else []
    few = len(fits) <= FULLY_ILLUSTRATED
    return render(
        "report.html",
        version=__version__,
        noun=parts[0].noun,
        source=Path(account.source).name,
        title=opening.title(result),
        warnings=[opening.about(f, str(f.fit.diagnostics)) for f in fits if not f.converged],
        findings=opening.findings(result, parts, account.not_ranked),
        groups=opening.groups(parts),
        size=opening.size_blocks(parts[0]),
        grid=_table(result, parts, data),
        plots=_each(drawn, lambda part: [Block(pictures=pictures(part, kinds))]),
        account=account.lines(),
        reviews=_each(fits, lambda part: sections.reviews(part, few)),
        verdicts=[_verdict(fit, [p for p in parts if p.fit is fit.fit]) for fit in fits],
        diagnostics=_each(fits, lambda part: sections.diagnostics(part, few)),
        **_method(parts, fits, data),
        hashes=_hashes(original),
    )


def _data(result: Result) -> Any:
    decided: Any = result.decision if isinstance(result, Draw) else result
    return getattr(decided, "ranking", decided).data


def _table(result: Result, parts: list[Subject], data: Any) -> Grid:
    (own, info), decision = split_info(result.table, data.units), parts[0].decision
    if type(data) not in FAMILIES:  # given draws have no raw values
        own = own.drop(columns="raw")
    count = decision.count if isinstance(decision, Naming) else parts[0].focus
    best = f"{count:,}" if len(parts) == 1 else "for its panel's places"
    return plain_grid(own, info, best, getattr(data, "scale", None))


def _verdict(fit: Subject, lines: list[Subject]) -> dict[str, Any]:
    plain, *details = sections.verdict(lines)
    return {"sound": fit.converged, "plain": opening.about(fit, plain), "details": details}


def _method(parts: list[Subject], fits: list[Subject], data: Any) -> dict[str, Any]:
    fit, decision = fits[0].fit, parts[0].decision
    lines = (line for part in fits for line in part.fit.spec.describe(part.fit.data))
    return {
        "family": FAMILIES.get(type(data), "draws"),
        "own_model": hasattr(fit.spec, "function"),
        "model": list(dict.fromkeys(lines)),
        "pooled": len(getattr(fit.data, "panels", ())) > 1 and len(parts) == 1,
        "panel_gaps": getattr(fit.spec, "panel_gaps", None),
        "by_panel": parts[0].panel is not None,
        "kind": decision and decision.kind,
        "lineless": not any(getattr(part.decision, "places", 0) for part in parts),
        "terms": decision.terms if decision else {},
        "centre": sections.centre(fit),
        "seed": fit.settings.seed,
    }


def _hashes(result: Result) -> dict[str, str]:
    hashes = {}
    if isinstance(result, Draw):
        hashes["SHA-256 of the decision record"] = result.decision_record.sha256
        hashes["Public seed"] = result.public_seed
        hashes["SHA-256 of the draw record"] = result.record.sha256
    elif isinstance(result, Decision):
        hashes["SHA-256 of the decision record"] = result.record.sha256
    return {**hashes, "SHA-256 of the data": _data(result).sha256()}


def _each(parts: list[Subject], make: Callable[[Subject], list[Block]]) -> dict[str, list[Block]]:
    return {"" if part.panel is None else panel_name(part.panel): make(part) for part in parts}


def _check_replaceable(path: Path) -> None:
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(500)
        if not start or SIGNATURE in start:
            return
    if path.exists():
        raise InputError(f"{path} exists, and is not an ermodel report. Use another name.")
