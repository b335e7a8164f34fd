"""League tables of events: out of a size, or against an expected number or an exposure."""

import math
import re

import numpy as np

from ermodel.arrays import Bools, Floats
from ermodel.errors import InputError
from ermodel.reading.measures import Entries, Groups
from ermodel.tables.account import Account
from ermodel.tables.league import League, Risks
from ermodel.tables.scale import Best
from ermodel.tables.wording import counted, option, quote

ANSWERS = {"yes": 1.0, "y": 1.0, "true": 1.0, "no": 0.0, "n": 0.0, "false": 0.0}
BASELINES = ("expected", "expected_percent", "exposure")
_EXPOSURE = re.compile(r"exposure|population|person|years|months|days|hours|area|effort|at.?risk")
_PERCENT = re.compile(r"%|percent|pct")
FAR = 2  # the factor between total events and total expected that calls for an explanation
_OR_ADD = f" To add up a unit's rows, set {option('add_rows')}."


def read_events(entries: Entries, best: Best) -> League:
    """A league with the binomial or the Poisson likelihood."""
    events = _events(entries)
    usable = entries.present("events", events)
    baseline = next((role for role in BASELINES if role in entries.columns), None)
    if baseline:
        return _poisson(entries, events, usable, baseline, best)
    if "size" in entries.columns:
        entries.check_one_row_each(_OR_ADD)
        usable &= ~_no_cases(entries, events, "size")
        size = entries.positive("size", usable, whole=True)
        _check_sizes(entries, events, size)
    else:
        _check_individuals(entries, events)
        size = np.ones(len(events))
    groups = entries.groups(usable)
    observed, size = groups.sum(events), groups.sum(size)
    fact = f"{_counts(observed)} out of {size.sum():,.0f}{_origin(entries)}."
    account = Account(entries.source, (fact,))
    return League(groups.units, "binomial", observed, None, size, None, best, account)


def _events(entries: Entries) -> Floats:
    cells = entries.cells("events")
    answers = np.array([ANSWERS.get(text.lower(), np.nan) for text in cells.column.texts])
    answers = answers[cells.column.codes]
    return answers if cells.missing[np.isnan(answers)].all() else cells.counts()


def _no_cases(entries: Entries, events: Floats, role: str) -> Bools:
    """Rows with no events out of nothing, which hold no information."""
    empty = (events == 0) & (entries.cells(role).numbers(whole=role == "size", percent=True) == 0)
    if empty.any():
        places = entries.roster.table.places(np.flatnonzero(empty))
        entries.roster.log.left_out.append(
            f"{places}: left out, as {quote(entries.columns[role])} is 0."
        )
    return np.asarray(empty)


def _check_sizes(entries: Entries, events: Floats, size: Floats) -> None:
    entries.cells("events").refuse(
        events > size, f"is more than the row's {quote(entries.columns['size'])}. Correct one."
    )
    entries.check_sums(events, size)


def _check_individuals(entries: Entries, events: Floats) -> None:
    ask = f"Say what the events are out of, with {option('size')} or {option('expected')}."
    entries.cells("events").refuse(events > 1, f"is not 0 or 1, as one individual's is. {ask}")
    if entries.rows_per_unit == 1:
        raise InputError(f"{entries.source} has one row for each unit. {ask}")


def _poisson(entries: Entries, events: Floats, usable: Bools, role: str, best: Best) -> League:
    size = None
    cases: Floats | None
    if _are_individuals(entries, events, role):
        cases, expected = np.ones(len(events)), _risks(entries, usable, role)
    else:
        entries.check_one_row_each(_OR_ADD)
        usable = usable & ~_no_cases(entries, events, role)
        size = entries.positive("size", usable) if "size" in entries.columns else None
        expected = _expected(entries, events, usable, role, size)
        cases = size if role == "expected_percent" else None
    groups = entries.groups(usable)
    is_exposure = role == "exposure" or (role == "expected" and _names_exposure(entries))
    risks = None if cases is None or is_exposure else _case_risks(groups, expected, cases)
    observed, expected = groups.sum(events), groups.sum(expected)
    if is_exposure:
        against = f"over an exposure of {expected.sum():,.10g}"
    else:
        _check_totals(entries, role, math.fsum(observed), math.fsum(expected))
        against = f"against {expected.sum():,.1f} expected"
    account = Account(entries.source, (f"{_counts(observed)} {against}{_origin(entries)}.",))
    size = expected if size is None else groups.sum(size)
    return League(
        groups.units, "poisson", observed, None, size, expected, best, account, is_exposure, risks
    )


def _case_risks(groups: Groups, expected: Floats, cases: Floats) -> Risks | None:
    """The chance of an event for each case, if the rows hold whole cases and chances."""
    expected, cases = expected[groups.rows], cases[groups.rows]
    if (expected > cases).any() or (cases % 1).any():
        return None
    return Risks.of(groups.unit, expected / cases, cases)


def _are_individuals(entries: Entries, events: Floats, role: str) -> bool:
    """Events of 0 or 1, on many rows for each unit or beside what could be one person's risk."""
    if (
        "size" in entries.columns
        or entries.add_rows
        or entries.rows_per_unit == 1
        or (events > 1).any()
    ):
        return False
    values = entries.cells(role).numbers(percent=True)
    return entries.rows_per_unit >= 3 or role == "expected_percent" or not (values > 1).any()


def _risks(entries: Entries, usable: Bools, role: str) -> Floats:
    """Each individual's expected events. A risk may be rounded to zero, but not a whole unit's."""
    values = entries.cells(role).numbers(percent=True)
    unit = entries.roster.unit
    unit_has_risk = np.bincount(unit, usable & (values > 0))[unit] > 0
    return _scaled(entries, usable & ~((values == 0) & unit_has_risk), role, 1.0)


def _expected(
    entries: Entries, events: Floats, usable: Bools, role: str, size: Floats | None
) -> Floats:
    """Each unit's expected events or exposure."""
    if role != "expected_percent":
        expected = _scaled(entries, usable, role, 1.0)
        entries.check_sums(events, expected)
        return expected
    if size is None:
        raise InputError(f"{option(role)} needs {option('size')}: a percentage of how many?")
    _check_sizes(entries, events, size)
    return _scaled(entries, usable, role, size)


def _scaled(entries: Entries, needed: Bools, role: str, size: Floats | float) -> Floats:
    values = entries.positive(role, needed, percent=True)
    if role != "expected_percent":
        return values
    entries.cells(role).refuse(
        values > 100, f"is over 100%. For a number, use {option('expected')}."
    )
    return values * size / 100


def _names_exposure(entries: Entries) -> bool:
    name = entries.columns["expected"].lower()
    return bool(_EXPOSURE.search(name)) and not re.search(r"expect|predict", name)


def _check_totals(entries: Entries, role: str, events: float, expected: float) -> None:
    """Refuse expected numbers that cannot be counts of these events."""
    cells = entries.cells(role)
    far = not expected / FAR <= events <= expected * FAR
    beyond_chance = abs(math.sqrt(events) - math.sqrt(expected)) > 1.5  # three standard errors
    in_percent = _PERCENT.search(cells.names[0].lower()) or "%" in "".join(cells.column.texts)
    if (far and beyond_chance) or (in_percent and role == "expected"):
        remedy = (
            f"If it holds percentages, name it with {option('expected_percent')} and give "
            f"{option('size')}."
            if role == "expected"
            else "If it holds proportions, as a spreadsheet's % format does, multiply them by 100. "
            f"If it holds numbers of events, name it with {option('expected')}."
        )
        raise InputError(
            f"{entries.source}: the events total {events:.0f}, but column {quote(cells.names[0])} "
            f"makes {expected:.1f} expected. {remedy} If it is an exposure, or an expected number "
            f"that is known to be that far out, name it with {option('exposure')}."
        )


def _counts(observed: Floats) -> str:
    return f"{counted(len(observed), 'unit')}, with {counted(observed.sum(), 'event')}"


def _origin(entries: Entries) -> str:
    if entries.add_rows:
        return ", adding up each unit's rows"
    return ", from a row for each individual" if entries.rows_per_unit > 1 else ""
