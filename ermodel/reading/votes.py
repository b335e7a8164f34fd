"""Read the votes of a call."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ermodel.arrays import Floats, Ints
from ermodel.errors import InputError
from ermodel.reading import assessors, options
from ermodel.reading.cells import Cells, is_missing
from ermodel.reading.grades import Declared, declared_scale, read_grades, weighted_grades
from ermodel.reading.info import check_apart
from ermodel.reading.labels import labelled_rows
from ermodel.reading.layout import NamedColumns, VoteColumns
from ermodel.reading.log import Log
from ermodel.reading.roles import Role
from ermodel.reading.roster import Roster
from ermodel.reading.selection import Selection
from ermodel.reading.sources import FileOrFrame
from ermodel.reading.sources.column import TextColumn
from ermodel.reading.sources.table import Table
from ermodel.reading.totals import check_means, check_sums
from ermodel.tables.account import Account
from ermodel.tables.options import BEST, choice, given, switch
from ermodel.tables.scale import Best, Scale
from ermodel.tables.units import Units
from ermodel.tables.values import texts_of
from ermodel.tables.votes import Votes
from ermodel.tables.wording import counted, listing, option, quote


def read_votes(
    source: FileOrFrame,
    *,
    proposal: object = None,
    assessor: object = None,
    grade: object = None,
    panel: object = None,
    assessor_columns: object = None,
    best: str | None = None,
    scale: object = None,
    no_vote: object = (),
    repeated_votes: bool = False,
    separate_panels: bool = False,
    assessor_labels: str | None = None,
    criteria: object = None,
    sheet: object = None,
    where: object = None,
    drop: object = (),
    keep: object = (),
    info: object = None,
) -> Votes:
    """Read and validate votes: a row for each vote, or a column for each assessor.

    Options take the command's text ("1-9", "A=0.5,B=0.5", "year=2020") or Python values.
    docs/input.md describes them all. Any mistake raises InputError.
    """
    named = {"proposal": proposal, "assessor": assessor, "grade": grade, "panel": panel}
    columns = {role: options.column_name(role, name) for role, name in named.items()}
    rules = Rules(
        choice("best", best, BEST),
        declared_scale(scale),
        options.comma_list(no_vote),
        switch("repeated_votes", repeated_votes),
        switch("separate_panels", separate_panels),
        choice("assessor_labels", assessor_labels, assessors.SHARING),
        dict(sorted(options.weights(criteria).items())),
    )
    roles = {role: Role(role, name) for role, name in columns.items()}
    request = NamedColumns(
        **roles, patterns=texts_of(assessor_columns), criteria=list(rules.criteria)
    )
    selection, log = Selection.of(sheet, where, drop, keep), Log()

    table, layout = request.open(source, selection, log)
    if not selection.sheet:
        check_apart(info, table)
    table = _chosen_rows(table, layout, selection, log)
    votes = _validate(table, layout, rules, selection, info, log)
    facts = [votes.describe(), votes.scale.describe(), layout.describe(), *rules.describe()]
    used = given(**columns, assessor_columns=request.patterns, **vars(rules))
    account = log.account(table.source, facts, votes.units, used | selection.options())
    return replace(votes, account=account)


@dataclass(frozen=True)
class Rules:
    """The options that say what the votes mean."""

    best: Best | None
    scale: Declared
    no_vote: list[str]
    repeated_votes: bool
    separate_panels: bool
    assessor_labels: assessors.Sharing | None
    criteria: dict[str, float]

    def describe(self) -> list[str]:
        """Sentences for the choices that change what a vote is."""
        total = sum(self.criteria.values())
        shares = [f"{name} {100 * weight / total:.3g}%" for name, weight in self.criteria.items()]
        facts = [f"Each grade is a weighted mean: {listing(shares, 30)}."] if shares else []
        if self.assessor_labels:
            facts.append(f"Assessor labels: {self.assessor_labels}.")
        return facts


def _chosen_rows(table: Table, layout: VoteColumns, selection: Selection, log: Log) -> Table:
    panel = layout.labels.get("panel")
    labels = list(layout.labels.values())
    table = selection.rows(table, labels, log, panel, layout.ignored)
    return labelled_rows(table, labels, layout.grades, selection.keep, log)


def _validate(
    table: Table, layout: VoteColumns, rules: Rules, selection: Selection, info: object, log: Log
) -> Votes:
    columns = layout.labels
    roster = Roster.of(table, "proposal", columns["proposal"], log, columns.get("panel"))
    cells = Cells(table, layout.grades)
    _check_sums(cells, columns["proposal"], rules, selection, log)
    grades, scale = _grades(cells, layout, rules, log)
    cast = ~np.isnan(grades)
    # A vote beside a declared conflict of interest is a repeat too.
    entered = np.flatnonzero(cast | ~cells.column.matches(is_missing)[: len(grades)])
    labels = assessors.labels_of(table, layout, entered, log)
    if not rules.repeated_votes:
        _check_repeats(roster, entered % len(table), labels)

    labels, grades = labels.take(cast[entered]), grades[cast]
    rows = np.flatnonzero(cast) % len(table)
    usable = np.bincount(rows, minlength=len(table)) > 0
    units, unit = roster.units(usable, [*columns.values(), *layout.grades], info, log)
    proposals = TextColumn(np.array(units.names, dtype=object), unit[rows])
    panels = _panels(table, units, rules)
    seats = assessors.Seats(table.source, labels, proposals, panels)
    if rules.assessor_labels is None:
        seats.check_plain(layout.is_wide, pooled=not rules.separate_panels, log=log)
    people = seats.people(rules.assessor_labels)

    pairs = proposals.codes * len(people.texts) + people.codes
    order = np.lexsort((grades, pairs)) if rules.repeated_votes else np.argsort(pairs)
    return Votes(
        units,
        tuple(people.texts),
        tuple(panels.texts) if panels else (),
        proposals.codes[order],
        people.codes[order],
        grades[order],
        panels.codes if panels else np.zeros(len(units), dtype=np.int64),
        scale,
        Account(table.source),
        weighted=len(rules.criteria) > 1,
    )


def _check_sums(cells: Cells, label: str, rules: Rules, selection: Selection, log: Log) -> None:
    """A row of sums falls off a declared or a usual scale, but would stretch an observed one."""
    table, wide = cells.table, len(cells.names) > 1
    if len(table) <= 3 or (rules.scale and (not wide or isinstance(rules.scale[0], str))):
        return
    values = cells.lenient_numbers().reshape(-1, len(table))
    if not rules.scale and (values > 9).any():
        check_sums(table, label, list(values), selection.keep, log)
    if wide:
        check_means(table, label, values, selection.keep)


def _grades(cells: Cells, layout: VoteColumns, rules: Rules, log: Log) -> tuple[Floats, Scale]:
    """A grade for each row or, in a wide sheet, each cell; NaN for no vote."""
    table = cells.table
    grades, scale = read_grades(cells, rules.scale, rules.best, rules.no_vote, log)
    absent = np.isnan(grades)
    if layout.is_wide:  # an assessor's column is blank on the sheets of the other panels
        filled = cells.column.filled.reshape(-1, len(table))
        starts = np.flatnonzero(np.diff(table.sheet, prepend=-1))
        serves = np.logical_or.reduceat(filled, starts, axis=1)
        absent &= np.repeat(serves, np.diff([*starts, len(table)]), axis=1).ravel()
    if absent.any():
        log.left_out.append(f"No vote in {counted(absent.sum(), 'cell')}: {cells.tally(absent)}.")
    if rules.criteria:
        grades = weighted_grades(cells, grades, list(rules.criteria.values()))
    return grades, scale


def _panels(table: Table, units: Units, rules: Rules) -> TextColumn | None:
    """Each proposal's panel."""
    if "panel" not in units.labels:
        if rules.separate_panels:
            raise InputError(
                f"{table.source} has no panels to rank separately. Name their column with "
                f"{option('panel')}, or leave out {option('separate_panels')}."
            )
        return None
    codes, texts = pd.factorize(units.labels["panel"].to_numpy(dtype=object))
    if rules.separate_panels and (alone := texts[np.bincount(codes) < 2]).size:
        raise InputError(
            f"{table.source}: panel {quote(alone[0])} has votes on only one proposal, and a "
            f"ranking needs at least two. Leave it out with {option('drop')}, or pool the panels."
        )
    return TextColumn(texts, codes)


def _check_repeats(roster: Roster, rows: Ints, labels: TextColumn) -> None:
    pairs = roster.unit[rows] * len(labels.texts) + labels.codes
    ordered = np.sort(pairs)
    if (repeated := np.unique(ordered[1:][ordered[1:] == ordered[:-1]])).size:
        votes = np.flatnonzero(pairs == repeated[0])
        proposal = Units(roster.labels).names[roster.unit[rows[votes[0]]]]
        more = f" So it is with {counted(len(repeated) - 1, 'other pair')}." * (len(repeated) > 1)
        raise InputError(
            f"{roster.table.places(rows[votes])}: assessor {quote(labels[votes[0]])} appears more "
            f"than once for proposal {quote(proposal)}.{more} Delete the extra rows, choose among "
            f"them with {option('where')} or, if every vote counts, say so with "
            f"{option('repeated_votes')}."
        )
