"""Read the counts of a survey."""

import re
from collections import defaultdict

import numpy as np
import pandas as pd

from ermodel.arrays import Floats, Ints
from ermodel.errors import InputError
from ermodel.reading import options
from ermodel.reading.cells import Cells
from ermodel.reading.labels import labelled_rows
from ermodel.reading.log import Log
from ermodel.reading.roles import Role, Wanted, key
from ermodel.reading.roster import Roster
from ermodel.reading.selection import Selection
from ermodel.reading.series import rough_numbers, series_columns
from ermodel.reading.sheets import data_sheets, only_sheet
from ermodel.reading.sources import FileOrFrame
from ermodel.reading.sources.table import Table
from ermodel.reading.totals import check_sums
from ermodel.tables.options import given
from ermodel.tables.survey import Survey
from ermodel.tables.values import texts_of
from ermodel.tables.wording import counted, option, quote, quoted

EFFORT_WORDS = ("visits", "hours", "minutes", "days", "nights", "area", "duration")


def read_survey(
    source: FileOrFrame,
    *,
    site: object = None,
    count: object = None,
    effort: object = None,
    sheet: object = None,
    where: object = None,
    drop: object = (),
    keep: object = (),
    info: object = None,
) -> Survey:
    """Read and validate counts: a total for each site, or a row or a column for each visit.

    docs/input.md describes the options. Any mistake raises InputError.
    """
    role = Role("site", options.column_name("site", site))
    count, effort = texts_of(count), texts_of(effort)
    selection, log = Selection.of(sheet, where, drop, keep), Log()
    wanted = Wanted([role] if count else [role, Role("count")], [*count, *effort])
    table = only_sheet(data_sheets(source, selection.sheet, wanted, log))

    label = role.require(table)
    counted_in = series_columns(
        table, "count", count or [Role("count").require(table)], [label], log
    )
    table = selection.rows(table, [label], log)
    table = labelled_rows(table, [label], counted_in, selection.keep, log)
    roster = Roster.of(table, "site", label, log)
    effort_in = _effort_columns(table, effort, label, counted_in, log)
    if not (count or effort_in):
        _check_not_summed(table, counted_in[0])
    counts, efforts = _visits(table, counted_in, effort_in, log)
    by_column = [
        *counts.reshape(-1, len(table)),
        *efforts.reshape(-1, len(table))[: len(effort_in)],
    ]
    check_sums(table, label, by_column, selection.keep, log)

    visits = np.flatnonzero(~np.isnan(counts) & (efforts > 0))
    rows = visits % len(table)
    usable = np.bincount(rows, minlength=len(table)) > 0
    units, unit = roster.units(usable, [*counted_in, *effort_in], info, log)
    order = _visit_order(unit[rows], counts[visits], efforts[visits])
    sites = counted(len(units), "site")
    facts = [
        f"{sites}, each with one count."
        if len(visits) == len(units)
        else f"{counted(len(visits), 'visit')} to {sites}.",
        f"Columns: site {quote(label)}, count {quoted(counted_in)}"
        + (f", effort {quoted(effort_in)}." if effort_in else "; each count has an effort of 1."),
    ]
    used = given(site=role.given, count=count, effort=effort) | selection.options()
    account = log.account(table.source, facts, units, used)
    return Survey(units, unit[rows][order], counts[visits][order], efforts[visits][order], account)


def _check_not_summed(table: Table, total: str) -> None:
    """A total over unequal numbers of visits, taken as one count, would rank sites by visits."""
    series = defaultdict(list)
    for name in table.columns:
        if _digits(name) and name != total:
            series[re.sub(r"\d", "", key(name))].append(name)
    for names in (names for names in series.values() if len(names) > 1):
        values, totals = (
            np.array([rough_numbers(table, n) for n in names]),
            rough_numbers(table, total),
        )
        made = (~np.isnan(values)).sum(axis=0)
        sums = np.nansum(values, axis=0) == totals
        if len(set(made[made > 0])) > 1 and 2 * sums[made > 0].sum() > (made > 0).sum():
            raise InputError(
                f"{table.source}: column {quote(total)} is the sum of {quoted(names, 3)}, of which "
                f"some sites have more than others. If those are visits, name them with "
                f"{option('count')}. If every site had the same effort, name {quote(total)} there."
            )


def _visit_order(site: Ints, count: Floats, effort: Floats) -> Ints:
    """By site, count and effort. One integer key sorts several times as fast as three columns."""
    combined = site
    for values in (count, effort):
        ranks, distinct = pd.factorize(values, sort=True)
        combined = pd.factorize(combined, sort=True)[0] * len(distinct) + ranks
    return np.argsort(combined)


def _effort_columns(
    table: Table, patterns: list[str], label: str, counts: list[str], log: Log
) -> list[str]:
    """No column, one for all of a row's counts, or one for each."""
    taken = [label, *counts]
    if not patterns:
        return _unnamed_effort(table, label, counts, log)
    found = series_columns(table, "effort", patterns, taken, log)
    if len(found) not in (1, len(counts)):
        raise InputError(
            f"{table.source} has {counted(len(counts), 'column')} of counts but {len(found)} of "
            f"effort ({quoted(found)}). Give {option('effort')} one column, or one for each visit."
        )
    # Pair y1, y2 with hours2, hours1 by their numbers, where both series have the same ones.
    by_number = {_digits(name): name for name in found}
    if len(by_number) == len(counts) and by_number.keys() == set(map(_digits, counts)):
        return [by_number[_digits(name)] for name in counts]
    return found


def _digits(name: str) -> str:
    return "".join(filter(str.isdigit, name)).lstrip("0")


def _unnamed_effort(table: Table, label: str, counts: list[str], log: Log) -> list[str]:
    free = [name for name in table.columns if name not in (label, *counts)]
    totals = len(counts) == 1 and len(table[label].texts) == len(table)
    for word in ("effort", "visits") if totals else ("effort",):
        if found := [name for name in free if key(name) == word]:
            return found[:1]
    if likely := [name for name in free if any(w in key(name) for w in ("effort", *EFFORT_WORDS))]:
        log.notes.append(
            f"Every count was given the same effort. If {quoted(likely)} holds the effort, "
            f"name it with {option('effort')}."
        )
    return []


def _visits(
    table: Table, counts_in: list[str], effort_in: list[str], log: Log
) -> tuple[Floats, Floats]:
    """The count and the effort of each cell of the count columns."""
    cells = Cells(table, counts_in)
    counts = cells.counts()
    made = ~np.isnan(counts)
    if not made.all():
        absent = counted((~made).sum(), "cell")
        log.left_out.append(f"No visit in {absent}: {cells.tally(~made)}.")
    if not effort_in:
        return counts, np.ones(len(counts))
    spent = Cells(table, effort_in * (len(counts_in) // len(effort_in)))
    efforts = spent.numbers()
    spent.refuse(
        made & ~(efforts >= 0), "is no effort for the count beside it. Give one above zero."
    )
    spent.refuse(
        (counts > 0) & (efforts == 0), "is no effort, yet something was counted. Correct one."
    )
    if (idle := np.flatnonzero(made & (efforts == 0))).size:
        log.left_out.append(f"{table.places(idle % len(table))}: no visit, as the effort is zero.")
    visits = made.reshape(-1, len(table)).sum(axis=0)
    telling = np.ptp(visits) > 0 or "visit" in key(effort_in[0])
    if len(effort_in) < len(counts_in) and telling and (efforts[: len(table)] == visits).all():
        raise InputError(
            f"{table.source}: column {quote(effort_in[0])} is the number of visits, not the effort "
            f"of each. With a column for each visit, leave out {option('effort')} and that column."
        )
    return counts, efforts
