"""League tables of events: out of a size, or against an expected number or an exposure."""

import math
import re

import numpy as np

from ermodel.arrays import Bools, Floats
from ermodel.errors import InputError
from ermodel.reading.cells import ANSWERS
from ermodel.reading.measures import Entries, Groups
from ermodel.tables import Account, Best, League
from ermodel.tables.league import Likelihood, Risks
from ermodel.text.wording import counted, option, quote

BASELINES = ("expected", "expected_percent", "exposure")
_EXPOSURE = re.compile(r"exposure|population|person|years|months|days|hours|area|effort|at.?risk")
FAR = 2  # the factor between total events and total expected that calls for an explanation


def read_events(entries: Entries, best: Best, add_rows: bool) -> League:
    """A league with the binomial or the Poisson likelihood."""
    cells, roles, unit = entries.cells["events"], entries.columns, entries.roster.unit
    events = np.array([ANSWERS.get(text.lower(), np.nan) for text in cells.column.texts])
    events = events[cells.column.codes]
    events = events if cells.missing[np.isnan(events)].all() else cells.counts()
    usable = entries.present("events", events)
    role = next((role for role in (*BASELINES, "size") if role in roles), None)
    if role is None or (not add_rows and _are_individuals(entries, events, role)):
        return _from_individuals(entries, events, usable, role, best)
    if add_rows:  # a sum that lacks a part is not the unit's
        usable = np.bincount(unit, ~usable)[unit] == 0
    else:
        entries.check_one_row_each(f"To add up a unit's rows, set {option('add_rows')}.")
    base = entries.cells[role].numbers(whole=role == "size", percent=True)
    if (empty := np.flatnonzero((events == 0) & (base == 0))).size:
        places, usable[empty] = entries.table.places(empty), False
        entries.log.left_out.append(f"{places}: left out, as {quote(roles[role])} is 0.")
    size = entries.positive("size", usable, whole=role == "size") if "size" in roles else None
    how = ", adding up each unit's rows" if add_rows else ""
    if role in ("expected", "exposure"):
        expected = entries.positive(role, usable)
        groups = entries.groups(usable, events, expected)
        return _league(entries, groups, events, size, expected, None, best, how)
    if size is None:
        raise InputError(f"{option(role)} needs {option('size')}: a percentage of how many?")
    cells.refuse(events > size, f"is more than the row's {quote(roles['size'])}. Correct one.")
    rates = None if role == "size" else _expected(entries, role, usable, size)
    return _league(
        entries, entries.groups(usable, events, size), events, size, rates, size, best, how
    )


def _are_individuals(entries: Entries, events: Floats, role: str) -> bool:
    """Events of 0 or 1, on many rows for each unit or beside what could be one person's risk."""
    if "size" in entries.columns or entries.rows_per_unit == 1 or (events > 1).any():
        return False
    values = entries.cells[role].numbers(percent=True)
    return entries.rows_per_unit >= 3 or role == "expected_percent" or not (values > 1).any()


def _from_individuals(
    entries: Entries, events: Floats, usable: Bools, role: str | None, best: Best
) -> League:
    ask = f"Say what the events are out of, with {option('size')} or {option('expected')}."
    entries.cells["events"].refuse(events > 1, f"is not 0 or 1, as one individual's is. {ask}")
    if entries.rows_per_unit == 1:
        raise InputError(f"{entries.table.source} has one row for each unit. {ask}")
    ones, unit, risks = np.ones(len(events)), entries.roster.unit, None
    if role:  # a risk may be rounded to zero, but not a whole unit's
        zero = entries.cells[role].numbers(percent=True) == 0
        rounded = zero & (np.bincount(unit, usable & ~zero)[unit] > 0)
        risks = _expected(entries, role, usable & ~rounded, ones)
    size, how = None if role else ones, ", from a row for each individual"
    return _league(entries, entries.groups(usable), events, size, risks, ones, best, how)


def _expected(entries: Entries, role: str, needed: Bools, cases: Floats) -> Floats:
    values = entries.positive(role, needed)
    if role != "expected_percent":
        return values
    entries.cells[role].refuse(values > 100, f"is over 100%. For numbers use {option('expected')}.")
    return values * cases / 100


def _league(
    entries: Entries,
    groups: Groups,
    events: Floats,
    size: Floats | None,
    expected: Floats | None,
    cases: Floats | None,
    best: Best,
    how: str,
) -> League:
    """From each row's values. `cases` is given where expected / cases may be one case's risk."""
    observed, name = groups.sum(events), entries.columns.get("expected", "").lower()
    total = None if expected is None else groups.sum(expected)
    base = cases if expected is None else expected
    rows = None if base is None else groups.cases(events, base)
    size = total if size is None else groups.sum(size)
    named_so = bool(_EXPOSURE.search(name)) and not re.search(r"expect|predict", name)
    is_exposure, risks = "exposure" in entries.columns or named_so, None
    if expected is None or total is None:
        against = f"out of {np.asarray(size).sum():,.0f}"
    elif is_exposure:
        against = f"over an exposure of {total.sum():,.10g}"
    else:
        _check_totals(entries, math.fsum(observed), math.fsum(total))
        against = f"against {total.sum():,.1f} expected"
        if cases is not None and ((expected <= cases) & (cases % 1 == 0))[groups.rows].all():
            rows = groups.cases(events, cases, expected / np.where(groups.rows, cases, 1))
            cases = cases[groups.rows]
            risks = Risks.of(groups.unit, expected[groups.rows] / cases, cases)
    fact = f"{counted(len(observed), 'unit')}, with {counted(observed.sum(), 'event')} {against}"
    account = Account(entries.table.source, (f"{fact}{how}.",))
    likelihood: Likelihood = "binomial" if total is None else "poisson"
    numbers = observed, None, size, total
    return League(
        groups.units, likelihood, *numbers, best, account, is_exposure, risks, groups.table, rows
    )


def _check_totals(entries: Entries, events: float, expected: float) -> None:
    """Refuse expected numbers that cannot be counts of these events."""
    in_counts = "expected" in entries.cells
    cells = entries.cells["expected" if in_counts else "expected_percent"]
    far = not expected / FAR <= events <= expected * FAR
    beyond_chance = abs(math.sqrt(events) - math.sqrt(expected)) > 1.5  # three standard errors
    texts = "".join([cells.names[0].lower(), *cells.column.texts])
    if (far and beyond_chance) or (in_counts and re.search("%|percent|pct", texts)):
        raise InputError(
            f"{entries.table.source}: the events total {events:.0f}, but column "
            f"{quote(cells.names[0])} makes {expected:.1f} expected. Name numbers of events with "
            f"{option('expected')}, and percentages (2.5, not 0.025) of {option('size')} with "
            f"{option('expected_percent')}. If it is an exposure, or an expected number that is "
            f"known to be that far out, name it with {option('exposure')}."
        )
