"""Read the counts of a survey."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ermodel.arrays import Floats, Ints
from ermodel.errors import InputError
from ermodel.reading import options
from ermodel.reading.adjust import Source, checked, find, read_columns
from ermodel.reading.cells import Cells
from ermodel.reading.labels import labelled_rows
from ermodel.reading.log import Log, ask
from ermodel.reading.roles import Role, Wanted, key, matching
from ermodel.reading.roster import Roster
from ermodel.reading.rounds import Sources, sheets_of_each, stacked
from ermodel.reading.selection import Selection
from ermodel.reading.series import rough_numbers, series_columns, stem
from ermodel.reading.sources import Table
from ermodel.reading.totals import check_sums
from ermodel.reading.visits import VisitColumns
from ermodel.tables import Account, Survey
from ermodel.tables.covariates import taken
from ermodel.tables.options import choice
from ermodel.tables.values import texts_of
from ermodel.text.wording import counted, option, quote, quoted

EFFORT_WORDS = ("effort", "visits", "hours", "minutes", "days", "nights", "area", "duration")


def read_survey(
    source: Sources,
    *,
    site: object = None,
    count: object = None,
    effort: object = None,
    effort_per: str | None = None,
    visit: object = None,
    absent: str | None = None,
    adjust: object = None,
    **common: object,
) -> Survey:
    """Read and validate counts: a total for each site, or a row or a column for each visit.

    docs/input.md describes the options. Any mistake raises InputError.
    """
    role = Role("site", options.column_names(site=site)["site"])
    count, effort, visit = texts_of(count), texts_of(effort), options.comma_list(visit)
    effort_per = choice("effort_per", effort_per, ("row", "visit", "site"))
    absent = choice("absent", absent, ("zero", "skip"))
    selection = Selection.of(common)
    wanted = Wanted([role] if count else [role, Role("count")], [*count, *effort])
    log = selection.log
    table = stacked(sheets_of_each(source, lambda one: [selection.only_sheet(one, wanted)]), log)

    label = role.require(table)
    patterns = count or [Role("count").require(table)]
    counts_in = series_columns(table, "count", patterns, [label], log)
    effort_in = _for_each_count(table, "effort", effort, label, counts_in, log) if effort else []
    place = VisitColumns.infer(table, label, visit, [*counts_in, *effort_in, *selection.where])
    table = labelled_rows(place.rows(table, counts_in, absent, selection), [label], counts_in, log)
    effort_in = effort_in or _unnamed_effort(table, label, counts_in, visit, log)
    if not (count or effort_in):
        _check_not_summed(table, counts_in[0])
    per = effort_per if effort_per == "site" or absent != "zero" else "visit"
    if per is None and effort_in:
        place.check_effort(table, effort_in[0])

    roster = Roster(table, {"site": label}, selection)
    adjusting = _adjusting(roster, texts_of(adjust), counts_in, effort_in, place.of(per))
    survey = _validate(roster, counts_in, effort_in, adjusting, place.of(per), per == "site")
    used = {"site": role.given, "count": count, "effort": effort, "effort_per": effort_per}
    used |= {"absent": absent, "visit": visit, "adjust": texts_of(adjust)}
    facts = *survey.account.facts, *checked(survey.columns, survey.site, table.source, "site")
    return replace(survey, account=selection.account(table.source, facts, survey.units, **used))


def _validate(
    roster: Roster,
    counts_in: list[str],
    effort_in: list[str],
    adjusting: dict[str, Source],
    shared: list[str],
    whole_row: bool,
) -> Survey:
    """Rows that agree in the `shared` columns are one visit; or one for each column of counts."""
    table, label, log = roster.table, roster.columns["site"], roster.selection.log
    cells = Cells(table, counts_in)
    counts = cells.counts()
    efforts = np.ones_like(counts)
    column, row = np.divmod(np.arange(len(counts)), len(table))
    visits = (table.groups(shared)[row] if shared else row) + (not whole_row) * len(table) * column
    if effort_in:
        spent_in = Cells(table, effort_in * (len(counts_in) // len(effort_in)))
        efforts = _efforts(spent_in, counts, visits)
    if (blank := np.isnan(counts)).any():
        log.left_out.append(f"No visit in {counted(blank.sum(), 'cell')}: {cells.tally(blank)}.")
    if (idle := ~blank & ~(efforts > 0)).any():
        log.left_out.append(f"{table.places(row[idle])}: no visit, for lack of effort.")
    own_efforts = efforts.reshape(-1, len(table))[: 0 if shared else len(effort_in)]
    check_sums(table, label, [*counts.reshape(-1, len(table)), *own_efforts], log)

    made = np.flatnonzero(~blank & ~idle)
    totals = np.bincount(visits[made], counts[made]).astype(float)
    made = made[~pd.Index(visits[made]).duplicated()]
    units, sites = roster.units(row[made], [*counts_in, *effort_in])
    counts, efforts = totals[visits[made]], efforts[made]
    columns = read_columns(roster, adjusting, made)
    keys = [sites, counts, efforts, *(columns[name].values for name in sorted(columns))]
    order = pd.MultiIndex.from_arrays(keys).argsort()
    seen, once = counted(len(units), "site"), len(made) == len(units)
    seen = f"{seen}, each with one count" if once else f"{len(made):,} visits to {seen}"
    spent = f", effort {quoted(effort_in)}" if effort_in else "; each count has an effort of 1"
    summed = f", added up by {quoted(shared)}" if shared else ""
    facts = f"{seen}.", f"Columns: site {quote(label)}, count {quoted(counts_in)}{summed}{spent}."
    # A column that differs between the rows of one visit, such as the species, is not the visit's.
    wanted = shared and roster.selection.other_columns
    mixed = [name for name in table.columns if wanted and table.varies(name, shared)]
    others = roster.other_columns(row[made][order], [*counts_in, *effort_in, *mixed])
    each = sites[order], counts[order], efforts[order]
    return Survey(units, *each, Account(table.source, facts), others, taken(columns, order))


def _adjusting(
    roster: Roster, adjust: list[str], counts: list[str], effort: list[str], shared: list[str]
) -> dict[str, Source]:
    """With a cell for each count. A pattern such as 'wind*' names a column for each visit."""
    table, found = roster.table, {}
    used, cells = [roster.columns["site"], *counts, *effort], np.arange(len(counts) * len(table))
    for text in adjust:
        for part in [text] if matching(text, table.columns) else options.comma_list(text):
            if "*" in part and not matching(part, table.columns):
                names = _for_each_count(
                    table, "adjust", [part], used[0], counts, roster.selection.log
                )
                found[part.replace("*", "")] = Source(
                    Cells(table, names), cells % (len(names) * len(table))
                )
            else:
                found |= {
                    n: Source(s.cells, s.cell[cells % len(table)])
                    for n, s in find(roster, part, used).items()
                }
    for source in found.values():
        for name in source.cells.names:
            if shared and source.cells.table is table and table.varies(name, shared):
                raise InputError(
                    f"{table.source}: column {quote(name)} differs between rows that are added up "
                    f"by {quoted(shared)}. Leave it out of {option('adjust')}."
                )
    return found


def _check_not_summed(table: Table, total: str) -> None:
    """A total over unequal numbers of visits, taken as one count, would rank sites by visits."""
    for word in {stem(name) for name in table.columns} - {None}:
        names = [name for name in table.columns if stem(name) == word and name != total]
        values = np.array([rough_numbers(table, name) for name in names]).reshape(-1, len(table))
        made = (~np.isnan(values)).sum(axis=0)
        sums = np.nansum(values, axis=0) == rough_numbers(table, total)
        if len(set(made[made > 0])) > 1 and sums[made > 0].mean() > 0.5:
            raise InputError(
                f"{table.source}: column {quote(total)} is the sum of {quoted(names, 3)}, of which "
                f"some sites have more than others. If those are visits, name them with "
                f"{option('count')}. If every site had the same effort, name {quote(total)} there."
            )


def _for_each_count(
    table: Table, role: str, patterns: list[str], label: str, counts: list[str], log: Log
) -> list[str]:
    """One column for all of a row's counts, or one for each."""
    found = series_columns(table, role, patterns, [label, *counts], log)
    if len(found) not in (1, len(counts)):
        raise InputError(
            f"{table.source} has {counted(len(counts), 'column')} of counts but {len(found)} of "
            f"{role} ({quoted(found)}). Give {option(role)} one column, or one for each visit."
        )
    # Pair y1, y2 with hours2, hours1 by their numbers, where both series have the same ones.
    by_number = {_digits(name): name for name in found}
    if len(by_number) == len(counts) and by_number.keys() == set(map(_digits, counts)):
        return [by_number[_digits(name)] for name in counts]
    return found


def _digits(name: str) -> str:
    return "".join(filter(str.isdigit, name)).lstrip("0")


def _unnamed_effort(
    table: Table, label: str, counts: list[str], visit: list[str], log: Log
) -> list[str]:
    free = [name for name in table.columns if name not in (label, *counts)]
    totals = len(counts) == 1 and len(table[label].texts) == len(table)
    for word in EFFORT_WORDS[: 1 + totals]:
        if found := [name for name in free if key(name) == word]:
            return found[:1]
    for name in free if len(counts) == 1 else ():
        unnamed = key(name) not in map(key, visit)
        if key(name) == "visits" and unnamed and len(table[name].texts) > 1:
            ask(
                f"{table.source}: some sites have several rows, so {quote(name)} could count the "
                f"visits behind each row, or number them. Name it with {option('effort')} if it "
                f"counts them, or else with {option('visit')}."
            )
    if likely := [name for name in free if any(word in key(name) for word in EFFORT_WORDS)]:
        log.notes.append(
            f"Every count was given the same effort. If {quoted(likely)} holds the effort, "
            f"name it with {option('effort')}."
        )
    return []


def _efforts(spent: Cells, counts: Floats, visits: Ints) -> Floats:
    """The effort of each cell's visit, which any of the visit's rows may give."""
    stated, rows = spent.numbers(), len(spent.table)
    efforts = np.full(visits.max() + 1, np.nan)
    np.fmax.at(efforts, visits, stated)
    efforts, made = efforts[visits], ~np.isnan(counts)
    spent.refuse(stated < efforts, "differs from the effort on other rows of its site or visit.")
    lacking = made & ~(efforts >= 0) & ~spent.coded
    spent.refuse(lacking, "is no effort for the count beside it. Give one above zero.")
    spent.refuse((counts > 0) & (efforts == 0), "is no effort, yet some were counted. Correct one.")
    name, made_in_row = spent.names[0], made.reshape(-1, rows).sum(axis=0)
    one_for_all = spent.names.count(name) > 1 and visits.max() + 1 == len(visits)
    telling = np.ptp(made_in_row) > 0 or "visit" in key(name)
    if one_for_all and telling and (efforts[:rows] == made_in_row).all():
        raise InputError(
            f"{spent.table.source}: column {quote(name)} is the number of visits, not the effort "
            f"of each. With a column for each visit, leave out {option('effort')} and that column."
        )
    return efforts
