"""Checks of a recorded decision against its policy, and of the policy against published terms."""

from collections.abc import Iterator
from dataclasses import asdict
from itertools import pairwise
from typing import Any

import numpy as np

from ermodel.decisions.contests import everyone
from ermodel.decisions.line import Groups
from ermodel.decisions.places import amount_of, count_places, names_panels, panel_pairs
from ermodel.decisions.policy.applied import lottery_limit
from ermodel.decisions.policy.columns import column_texts
from ermodel.decisions.policy.entrants import ineligible, priorities
from ermodel.decisions.policy.file import DECIDING, Terms
from ermodel.decisions.policy.odds import odds
from ermodel.decisions.policy.terms import OPTIONS, Policy
from ermodel.decisions.policy.turns import GROUPS, LOTTERY, Turns, narrowed
from ermodel.decisions.rules import Rule
from ermodel.storage.draws import Entry, lines_of
from ermodel.storage.folder import DECISION
from ermodel.storage.published import unlike_terms
from ermodel.storage.walks import RecordedWalk
from ermodel.tables import Units
from ermodel.text.wording import fold

SIMULATION_ERRORS = 8  # between two simulations; another NumPy may draw other orders
ROUNDING = 2e-6  # of two expected ranks in a record
SOLVER_GAP = 2e-4  # within which the most money for a minimum is found


def policy_inconsistencies(line: Entry, units: list[Entry], terms: Entry) -> Iterator[str]:
    policy = Policy.of(**terms.get("policy", {}))
    out = ineligible(policy, {unit["name"]: unit.get("values", {}) for unit in units})
    for unit in units:
        if (unit["group"] == "ineligible") != (unit["name"] in out):
            verdict = out.get(unit["name"], "it meets every condition.")
            yield f"the group of {unit['name']!r} is {unit['group']}, but {verdict}"
    if policy.walks != ("walk" in line):
        yield "the line was not decided under the policy in the terms."
    elif policy.walks:
        recorded = RecordedWalk(line, units, terms)
        applicants = len(units) + len(line["prefunded"])
        yield from _wrong_parts(recorded, lottery_limit(policy, line["panel"], applicants))
        yield from _wrong_turns(recorded, line["walk"]["rank_margin"])
        yield from list(_wrong_minimums(recorded)) or _wrong_chances(recorded)


def _wrong_parts(recorded: RecordedWalk, limit: int | None) -> Iterator[str]:
    units, limits, part = recorded.units, recorded.walk.limits, recorded.turns.part
    before = np.array([GROUPS.index(unit["group_before"]) for unit in units])
    ranks, allowed = np.array([unit["er"] for unit in units]), [before]
    if limit is not None:
        sizes = range(min(limit, len(units)) + 1)
        allowed = [narrowed(before, ranks, limits.costs, limits.money, most) for most in sizes]
        if any(unit["borderline"] for unit in units):  # near ties were taken for ties
            allowed.append(np.where(before == LOTTERY, part, before))
    if not any(np.array_equal(part, own) for own in allowed):
        yield "the turns do not follow from the groups before the policy."


def _wrong_turns(recorded: RecordedWalk, margin: float) -> Iterator[str]:
    units, part, turn = recorded.units, recorded.turns.part, recorded.turns.turn
    levels = np.array(priorities(recorded.policy.priority, [unit["values"] for unit in units]))
    ranks, pool = np.array([unit["er"] for unit in units]), part == LOTTERY
    due = Turns.of(part, turn.astype(float), levels).turn
    for at in np.flatnonzero(pool & (due != turn))[:1]:
        yield f"the turn of {units[at]['name']!r} does not follow from the priority."
    for one, other in pairwise(np.lexsort((ranks, turn))):
        gap, shared = ranks[other] - ranks[one], turn[one] == turn[other]
        wrong = gap > margin + ROUNDING if shared else gap < -ROUNDING
        if wrong and part[one] == part[other] != LOTTERY:
            names = f"{units[one]['name']!r} and {units[other]['name']!r}"
            yield f"the turns of {names} do not follow from their expected ranks."


def _wrong_minimums(recorded: RecordedWalk) -> Iterator[str]:
    quotas = recorded.quotas
    for own, stated, due in zip(quotas.minimums, recorded.due, quotas.within_reach(), strict=True):
        if abs(stated - due) > (SOLVER_GAP * due if due < own.amount and own.in_money else 0):
            yield (
                f"{float(stated):.15g} of the minimum for {own.column} {own.value} is taken to "
                f"be within reach, but {float(due):.15g} is."
            )


def _wrong_chances(recorded: RecordedWalk) -> Iterator[str]:
    found = odds(recorded.walk, recorded.turns.turn, recorded.unequal)
    stated = np.array([unit["chance"] for unit in recorded.units])
    groups = Groups(np.nan, stated, np.zeros(len(stated), dtype=bool)).names
    for unit, group, chance in zip(recorded.units, groups, found.chance, strict=True):
        if abs(unit["chance"] - chance) > 1e-9 + SIMULATION_ERRORS * found.error:
            yield (
                f"the chance of {unit['name']!r} is {unit['chance']}, but the policy gives "
                f"{chance:.10g}."
            )
        elif unit["group"] != group:
            yield f"the group of {unit['name']!r} is {unit['group']}, but its chance says {group}."


def lacking_columns(units: Units, decision: Entry) -> list[str]:
    known = {fold(str(name)) for name in units.info}
    return [column for column in _columns(decision) if fold(column) not in known]


def _columns(decision: Entry) -> dict[str, str]:
    return Policy.of(**decision["terms"].get("policy", {})).columns


def value_differences(units: Units, decision: Entry, place: str) -> Iterator[str]:
    """Between the cells that the policy read, in the data and in the record."""
    names, lacking = everyone(units).names, lacking_columns(units, decision)
    found = {
        column: dict(zip(names, column_texts(units.info, column, by), strict=False))
        for column, by in _columns(decision).items()
        if column not in lacking
    }
    prefunded = [unit for line in decision.get("lines", ()) for unit in line["prefunded"]]
    for unit in (*decision["units"], *prefunded):
        for column, value in unit.get("values", {}).items():
            if (own := found.get(column, {}).get(unit["name"], value)) != value:
                yield (
                    f"The {column} of {unit['name']!r} is {own!r} in {place}, but {value!r} in "
                    f"{DECISION}."
                )


def terms_inconsistencies(decision: Entry) -> Iterator[str]:
    """Between the terms file that the record holds and what was done."""
    if not (held := decision["terms"].get("file")):
        return
    terms = Terms(held["text"], f"the terms file in {DECISION}")
    if terms.sha256 != held["sha256"]:
        yield f"The SHA-256 of {terms.source} is {terms.sha256}, not {held['sha256']}."
    stated, done = terms.options(DECIDING), {"policy": {}} | decision["terms"]
    due = {name: stated.get(name, usual) for name, usual in asdict(Rule()).items() if name != "cap"}
    due |= terms.options(("cost",)) | {"policy": Policy.of(**terms.options(OPTIONS)).plain()}
    for name, value in due.items():
        if done[name] != value:
            yield f"The {name} is {value!r} in {terms.source}, but {done[name]!r} was used."
    if stated.keys() & {"places", "budget"} and not _as_offered(stated, decision):
        yield f"The places or the money are not those of {terms.source}."
    yield from unlike_terms(terms, decision["data"]["options"], decision["model"])


def _as_offered(stated: Entry, decision: Entry) -> bool:
    places, budget = stated.get("places"), stated.get("budget")
    by_lines = stated.get("per_panel") or names_panels(places) or names_panels(budget)
    panels = [line["panel"] for line in decision["lines"]]
    if bool(by_lines or decision["data"]["options"].get("separate_panels")) != (panels != [None]):
        return False
    for line, units in lines_of(decision):
        own: list[Any] = [places, budget]
        if line["panel"]:  # a panel that was ranked separately may have a record of its own
            own = [dict(panel_pairs(given, panels)).get(line["panel"]) for given in own]
        if own[1] is not None:
            if line["budget"] != float(amount_of(own[1], "The budget")):
                return False
        elif line["places"] != count_places(own[0], len(units) + len(line["prefunded"])):
            return False
    return True
