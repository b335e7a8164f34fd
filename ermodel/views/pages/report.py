"""The report: one HTML file that needs nothing else."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import pandas as pd

from ermodel.errors import InputError
from ermodel.results.anonymity import anonymous
from ermodel.results.decisions.base import Decision
from ermodel.results.decisions.draw import Draw
from ermodel.results.explanations.explained import Explained
from ermodel.results.explanations.sheet import Explanation
from ermodel.results.families import family_of
from ermodel.results.families.separate import AnyRanking
from ermodel.results.ranking import Data
from ermodel.results.result import Result
from ermodel.results.standings import Standings
from ermodel.results.table import split_info, without_costs
from ermodel.storage.records import Record
from ermodel.storage.staging import move, workshop
from ermodel.tables import League, Votes
from ermodel.text.wording import counted, panel_name
from ermodel.views.pages import opening, sections
from ermodel.views.pages.brief import brief
from ermodel.views.pages.explanations import packed
from ermodel.views.pages.grids import Grid, plain_grid
from ermodel.views.pages.outcome import outcome, settled
from ermodel.views.pages.pictures import pictures
from ermodel.views.pages.sections import Block
from ermodel.views.pages.templating import render
from ermodel.views.plots.kinds import per_fit

SIGNATURE = b'<meta name="generator" content="ermodel'
# The most panels for which each gets all its plots, and for which each gets its main plot.
FULLY_ILLUSTRATED, ILLUSTRATED = 6, 60


def write_report(result: Result, path: Path, anonymise: bool) -> None:
    """The file appears whole or not at all, and replaces nothing but an earlier report."""
    with workshop(path) as folder:
        _check_replaceable(path)
        made = folder / "report.html"
        made.write_text(report(result, anonymise), encoding="utf-8", errors="replace", newline="\n")
        move(made, path)


def report(original: Result, anonymise: bool) -> str:
    if isinstance(original, Explanation):
        return render("sheet.html", sheet=original)
    result = anonymous(original) if anonymise else original
    if not (parts := result.standings()):
        return brief(result)
    record = _record(original)
    page = {
        "noun": parts[0].noun,
        "title": result.title,
        "groups": opening.groups(parts, record.content if record else None),
        "grid": _table(result, parts, record),
        "explanations": packed(original) if isinstance(original, Explained) else "",
        "rowless": opening.rowless(record.content) if record else {},
        "hashes": _hashes(original),
    }
    if not isinstance(result, Draw):
        return render("report.html", **page, **_of_fits(result, parts))
    fitted = _of_records(result, parts) if result.decision is None else _of_fits(result, parts)
    return render("outcome.html", **page, **fitted, **outcome(result))


def _of_records(draw: Draw, parts: list[Standings]) -> dict[str, Any]:
    """What stands in for the fits' parts, in the report of a draw that was made from a folder."""
    drawn = parts if len(parts) <= FULLY_ILLUSTRATED else []
    return {
        "warnings": draw.warnings,
        "plots": _each(drawn, lambda part: [Block(pictures=pictures(part, ("ranks",)))]),
        "kind": "funding",
        "seed": draw.decision_record.content["settings"]["seed"],
    }


def _of_fits(result: Result, parts: list[Standings]) -> dict[str, Any]:
    data, fits = _data(result), per_fit(parts)
    account, units = data.account, counted(len(data.units), data.units.noun)
    kinds = family_of(data).plots[: None if len(parts) <= FULLY_ILLUSTRATED else 1]
    drawn = parts if len(parts) <= ILLUSTRATED else []
    few = len(fits) <= FULLY_ILLUSTRATED
    return {
        # Other accounts speak of standard errors or draws, which is too much for a first screen.
        "extent": account.lines()[0] if isinstance(data, Votes) else f"{units}.",
        "source": Path(account.source).name,
        "warnings": [opening.about(own, line) for own in fits for line in own.fit.warnings],
        "findings": opening.findings(parts, account.not_ranked),
        "ratios": isinstance(data, League) and data.expected is not None and not data.is_exposure,
        "size": opening.size_blocks(parts[0]),
        "plots": _each(drawn, lambda part: [Block(pictures=pictures(part, kinds))]),
        "account": account.lines(),
        "reviews": _each(fits, lambda part: sections.reviews(part, few)),
        "verdicts": [opening.verdict(fit, [p for p in parts if p.fit is fit.fit]) for fit in fits],
        "diagnostics": _each(fits, lambda part: sections.diagnostics(part, few)),
        **_method(parts, fits, data),
    }


def _data(result: Result) -> Any:
    """Those of the whole call, also where its panels are ranked separately; or a draw's None."""
    if isinstance(result, Draw):
        return result.data
    return cast(AnyRanking, result.ranking if isinstance(result, Decision) else result).data


def _record(result: Result) -> Record | None:
    if isinstance(result, Draw):
        return result.decision_record
    return result.record if isinstance(result, Decision) else None


def _table(result: Result, parts: list[Standings], record: Record | None) -> Grid:
    data, own, info = _data(result), result.table, pd.DataFrame()
    if data is not None:
        own, info = split_info(own, data.units)
        info = without_costs(info, data.units, record.content) if record else info
        own = own if family_of(data).raw else own.drop(columns="raw")
    if isinstance(result, Draw):
        own = settled(own, result)
    best = f"{parts[0].count:,}" if len(parts) == 1 else "for its panel's places"
    return plain_grid(own, info, best, getattr(data, "scale", None), parts[0].level)


def _method(parts: list[Standings], fits: list[Standings], data: Data) -> dict[str, Any]:
    fit, decision = fits[0].fit, parts[0].decision
    lines = (line for part in fits for line in part.fit.spec.describe(part.fit.data))
    return {
        "family": family_of(data).name,
        "own_model": hasattr(fit.spec, "function"),
        "model": list(dict.fromkeys(lines)),
        "pooled": len(getattr(fit.data, "panels", ())) > 1 and len(parts) == 1,
        "panel_gaps": getattr(fit.spec, "panel_gaps", None),
        "by_panel": parts[0].panel is not None,
        "kind": decision and decision.kind,
        "lineless": not any(part.count for part in parts),
        "terms": decision.terms if decision else {},
        "centre": sections.centre(fit),
        "seed": fit.settings.seed,
    }


def _hashes(result: Result) -> dict[str, str]:
    if (record := _record(result)) is None:
        return {"SHA-256 of the data": _data(result).sha256()}
    hashes, decision = {"SHA-256 of the decision record": record.sha256}, record.content
    if isinstance(result, Draw):
        hashes["Public seed"] = result.public_seed
        hashes["SHA-256 of the draw record"] = result.record.sha256
    if "file" in decision["terms"]:
        hashes["SHA-256 of the terms"] = decision["terms"]["file"]["sha256"]
    return {**hashes, "SHA-256 of the data": decision["data"]["sha256"]}


def _each(parts: list[Standings], make: Callable[[Standings], list[Block]]) -> dict[str, Any]:
    return {"" if part.panel is None else panel_name(part.panel): make(part) for part in parts}


def _check_replaceable(path: Path) -> None:
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(500)
        if not start or SIGNATURE in start:
            return
    if path.exists():
        raise InputError(f"{path} exists, and is not an ermodel report. Use another name.")
