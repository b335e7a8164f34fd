"""The report: one HTML file that needs nothing else."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from ermodel import __version__
from ermodel.errors import InputError
from ermodel.results.decision import Decision
from ermodel.results.draw import Draw
from ermodel.results.flags import Naming
from ermodel.results.result import Result
from ermodel.storage.staging import move, workshop
from ermodel.tables import League, Survey, Votes
from ermodel.views.anonymity import Censor, stand_ins
from ermodel.views.pages import opening, sections
from ermodel.views.pages.grids import Grid, grid, plain_grid
from ermodel.views.pages.pictures import gallery, picture, pictures
from ermodel.views.pages.sections import Block
from ermodel.views.pages.templating import render
from ermodel.views.plots.kinds import has_plot, per_fit
from ermodel.views.plots.marks import panel_name
from ermodel.views.subject import Subject, subjects

SIGNATURE = b'<meta name="generator" content="ermodel'
TITLES = {"funding": "Funding decision", "flags": "Flags", "shortlist": "Shortlist"}
FAMILIES = {Votes: "panel", League: "league", Survey: "sites"}
# With more panels than these, each gets its main plot alone, or none.
FULLY_ILLUSTRATED, ILLUSTRATED = 6, 60


def write_report(result: Result, path: Path, anonymise: bool) -> None:
    """The file appears whole or not at all, and replaces nothing but an earlier report."""
    with workshop(path) as folder:
        _check_replaceable(path)
        made = folder / "report.html"
        made.write_text(report(result, anonymise), encoding="utf-8", newline="\n")
        move(made, path)


def report(result: Result, anonymise: bool) -> str:
    parts = subjects(result)
    if not parts:
        return _brief(result, anonymise)
    if parts[0].fit is None:
        raise InputError(
            "A draw made from a folder has no fit to report on. The folder's report.html shows "
            "the decision; for one with the outcome, report the result of decision.draw()."
        )
    decision = result.decision if isinstance(result, Draw) else result
    data = getattr(decision, "ranking", decision).data  # type: ignore[union-attr]
    censor = Censor(data if anonymise else None)
    fits, few = per_fit(parts), len(parts) <= FULLY_ILLUSTRATED
    kinds = gallery(parts[0])[: None if few else int(len(parts) <= ILLUSTRATED)]
    few_fits = len(fits) <= FULLY_ILLUSTRATED
    return render(
        "report.html",
        version=__version__,
        source=censor.sentence(Path(data.account.source).name),
        anonymised=censor.active,
        **_opening(result, parts),
        grid=_table(result, parts, data.units.info.shape[1], censor),
        plots=_each(parts, lambda part: [Block(pictures=pictures(part, kinds))]) if kinds else {},
        account=[censor.sentence(line) for line in data.account.lines()],
        reviews=_each(fits, lambda part: sections.reviews(part, anonymise, few_fits)),
        verdicts=_verdicts(fits, parts),
        diagnostics=_each(fits, lambda part: sections.diagnostics(part, few_fits)),
        **_method(parts, fits, data),
        hashes=_hashes(result, data),
    )


def _opening(result: Result, parts: list[Subject]) -> dict[str, Any]:
    decision = result.decision if isinstance(result, Draw) else result
    if isinstance(decision, Decision):
        title, findings = TITLES[decision.kind], decision.findings
    else:
        title, findings = "Ranking", [s for part in parts for s in opening.ranking_sentences(part)]
    if isinstance(result, Draw):
        title, findings = "Outcome of the lottery", [*findings, *result.findings]
    unsound = [part for part in per_fit(parts) if not part.converged]
    warnings = [_prefixed(part, str(part.fit.diagnostics)) for part in unsound]
    not_ranked = getattr(decision, "ranking", decision).data.account.not_ranked  # type: ignore[union-attr]
    return {
        "title": title,
        "noun": parts[0].noun,
        "warnings": warnings,
        "findings": [line for line in dict.fromkeys(findings) if line not in warnings],
        "not_ranked": () if isinstance(result, Draw) else not_ranked,
        "groups": opening.groups(parts),
        "size": opening.size_blocks(parts[0]),
    }


def _table(result: Result, parts: list[Subject], joined: int, censor: Censor) -> Grid:
    table, decision = result.table, parts[0].decision
    own, info = table.iloc[:, : table.shape[1] - joined], table.iloc[:, table.shape[1] - joined :]
    if censor.active:
        info = info.fillna("").map(censor.text).rename(columns=censor.text)
    if parts[0].size is None and "estimate" in own and own["raw"].equals(own["estimate"]):
        own = own.assign(raw=float("nan"))  # given draws have no raw values
    count = decision.count if isinstance(decision, Naming) else parts[0].focus
    return plain_grid(own, info, f"{count:,}" if len(parts) == 1 else "for its panel's places")


def _verdicts(fits: list[Subject], parts: list[Subject]) -> list[dict[str, Any]]:
    whole = [replace(fits[0], table=pd.concat([part.table for part in parts]))]
    return [
        {"sound": part.converged, "sentences": [_prefixed(part, first), *others]}
        for part in (whole if len(fits) == 1 else fits)
        for first, *others in [sections.verdict(part)]
    ]


def _method(parts: list[Subject], fits: list[Subject], data: Any) -> dict[str, Any]:
    fit, decision = fits[0].fit, parts[0].decision
    lines = (line for part in fits for line in part.fit.spec.describe(part.fit.data))
    return {
        "family": FAMILIES.get(type(data), "draws"),
        "own_model": hasattr(fit.spec, "function"),
        "model": list(dict.fromkeys(lines)),
        "pooled": len(getattr(fit.data, "panels", ())) > 1 and len(parts) == 1,
        "by_panel": parts[0].panel is not None,
        "kind": decision and decision.kind,
        "terms": decision.terms if decision else {},
        "centre": sections.centre(fit),
        "seed": fit.settings.seed,
    }


def _hashes(result: Result, data: Any) -> dict[str, str]:
    hashes = {}
    if isinstance(result, Draw):
        hashes["SHA-256 of the decision record"] = result.decision_record.sha256
        hashes["Public seed"] = result.public_seed
        hashes["SHA-256 of the draw record"] = result.record.sha256
    elif isinstance(result, Decision):
        hashes["SHA-256 of the decision record"] = result.record.sha256
    return {**hashes, "SHA-256 of the data": data.sha256()}


def _brief(result: Any, anonymise: bool) -> str:
    """A comparison, a check or a study: its sentences, its plot and its table."""
    table, data = result.table, getattr(getattr(result, "ranking", None), "data", None)
    censor = Censor(data if anonymise else None)
    if anonymise and "assessor" in table:
        table = table.assign(assessor=stand_ins(len(table)))
    options = {"anonymise": anonymise} if "assessor" in table else {}
    plots = [picture("", result.plot(**options))] if has_plot(result) else []
    return render(
        "brief.html",
        version=__version__,
        title=getattr(result, "title", type(result).__name__),
        warnings=[line for line in result.background if "NOT CONVERGED" in line],
        blocks=[Block(sentences=result.findings, pictures=plots, grid=grid(table))],
        background=[censor.sentence(line) for line in result.background],
    )


def _each(parts: list[Subject], make: Callable[[Subject], list[Block]]) -> dict[str, list[Block]]:
    return {"" if part.panel is None else panel_name(part.panel): make(part) for part in parts}


def _prefixed(part: Subject, sentence: str) -> str:
    return sentence if part.panel is None else f"{panel_name(part.panel)}: {sentence}"


def _check_replaceable(path: Path) -> None:
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(500)
        if not start or SIGNATURE in start:
            return
    if path.exists():
        raise InputError(f"{path} exists, and is not an ermodel report. Use another name.")
