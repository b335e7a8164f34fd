"""Checks of the data, saved with the fit or read afresh, against the decision record."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from ermodel.audit.records import differences
from ermodel.decisions.contests import everyone
from ermodel.errors import InputError
from ermodel.reading import Sources, without_questions
from ermodel.results.families import FAMILIES
from ermodel.storage.classes import HOMES, stored_class
from ermodel.storage.draws import Entry
from ermodel.storage.folder import DECISION, FIT
from ermodel.tables import Units, Votes
from ermodel.text.wording import fold


def read_again(source: Sources, decision: Entry, saved: Any, info: object) -> Any:
    """The data, read with the options that the record notes, or leaves to the `saved` data."""
    private = decision["data"].get("private_options", ())
    options = decision["data"]["options"] | {name: saved.account.options[name] for name in private}
    data, recorded = _read(source, options | {"info": info}, decision), decision["data"]["sha256"]
    if data.sha256() != recorded:
        # The first release took all text that is not Unicode for Windows-1252, and did not say so.
        with suppress(InputError):
            early = _read(source, {"encoding": "cp1252", **options, "info": info}, decision)
            return early if early.sha256() == recorded else data
    return data


def _read(source: Sources, options: dict[str, Any], decision: Entry) -> Any:
    kind = decision["data"]["kind"]
    family = FAMILIES.get(stored_class(kind)) if kind in HOMES else None
    if not (reader := family and family.read):
        raise InputError("The decision was made from draws, so there is no file to compare.")
    with without_questions():
        data = reader(source, **options)
    if kind == "league" and "risks" not in decision["model"]:  # version 1 kept only their sums
        data = replace(data, risks=None)
    panel, *others = {unit.get("panel") for unit in decision["units"]}
    # One of the panels that were ranked separately may have been decided on its own.
    return (
        data.by_panel().get(panel, data) if options.get("separate_panels") and not others else data
    )


def data_differences(data: Any, decision: Entry, place: str) -> Iterator[str]:
    found, recorded = data.sha256(), decision["data"]["sha256"]
    if found != recorded:
        yield f"The data in {place} have changed: their SHA-256 is {found}, not {recorded}."
    yield from differences(_present(data.units, decision), _recorded(decision), (place, DECISION))


def has_costs(units: Units, decision: Entry) -> bool:
    column = decision["terms"].get("cost")
    known = [*units.amounts.columns, *units.amounts.unusable]
    return column is not None and fold(column) in map(fold, known)


def vote_differences(now: object, then: object, place: str) -> Iterator[str]:
    """Which grades differ from those saved with the fit."""
    if not (isinstance(now, Votes) and isinstance(then, Votes)):
        return
    new, old = _grades(now), _grades(then)
    for pair in sorted(new.keys() | old.keys()):
        if new.get(pair) != old.get(pair):
            grades = [", ".join(side.get(pair, ["missing"])) for side in (new, old)]
            yield (
                f"The vote of {pair[1]!r} on {pair[0]!r} is {grades[0]} in {place}, "
                f"but {grades[1]} in {FIT}."
            )


def _grades(votes: Votes) -> dict[tuple[str, str], list[str]]:
    grades, names, letters = defaultdict(list), votes.units.names, votes.scale.letters
    for proposal, assessor, grade in zip(votes.proposal, votes.assessor, votes.grade, strict=True):
        shown = letters[int(grade) - 1] if letters and grade % 1 == 0 else f"{grade:.10g}"
        grades[names[proposal], votes.assessors[assessor]].append(shown)
    return grades


def _present(units: Units, decision: Entry) -> dict[str, Entry]:
    """The names in the data, but for ranked proposals of panels that the decision is not about."""
    applicants, panels = everyone(units), {line["panel"] for line in decision.get("lines", ())}
    concerned = np.ones(len(applicants), dtype=bool)
    if panels - {None}:
        concerned[: len(units)] = units.labels["panel"].isin(panels)
    return {name: {} for name in compress(applicants.names, concerned)}


def _recorded(decision: Entry) -> dict[str, Entry]:
    withdrawn = [name for line in decision.get("lines", ()) for name in line["withdrawn"]]
    running = [unit["name"] for unit in _in_the_running(decision)]
    return {name: {} for name in (*running, *withdrawn, *decision["not_ranked"])}


def _in_the_running(decision: Entry) -> list[Entry]:
    prefunded = [unit for line in decision.get("lines", ()) for unit in line["prefunded"]]
    return [*decision["units"], *prefunded]


def cost_differences(units: Units, decision: Entry, place: str) -> Iterator[str]:
    if not has_costs(units, decision):
        return
    costed = [unit for unit in _in_the_running(decision) if unit.get("cost") is not None]
    recorded = {unit["name"]: {"cost": unit["cost"]} for unit in costed}
    names = everyone(units).names[: len(units)]
    costs = units.costs(decision["terms"]["cost"], np.array([name in recorded for name in names]))
    pairs = zip(names, costs.tolist(), strict=True)
    found = {name: {"cost": cost} for name, cost in pairs if name in recorded}
    yield from differences(found, {name: recorded[name] for name in found}, (place, DECISION))
