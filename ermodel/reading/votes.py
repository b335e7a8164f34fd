"""Read the votes of a call."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ermodel.arrays import Bools, Floats
from ermodel.errors import InputError
from ermodel.reading import assessors, options
from ermodel.reading.adjust import checked, find, groupings, read_columns
from ermodel.reading.cells import Cells, is_missing
from ermodel.reading.criteria import (
    Scales,
    declared_scales,
    read_criteria,
    weighted_grades,
    with_averages,
)
from ermodel.reading.grades import read_grades
from ermodel.reading.info import check_apart
from ermodel.reading.labels import labelled_rows, within
from ermodel.reading.log import Log
from ermodel.reading.repeats import check_repeats, last_votes
from ermodel.reading.roles import Role
from ermodel.reading.roster import Roster
from ermodel.reading.rounds import Sources, check_each_counts
from ermodel.reading.schema import ACROSS, NamedColumns, VoteSchema
from ermodel.reading.selection import Selection
from ermodel.reading.sources import Table, TextColumn
from ermodel.reading.totals import check_means, check_sums
from ermodel.tables import Account, Best, Scale, Units, Votes
from ermodel.tables.covariates import taken
from ermodel.tables.options import BEST, choice, switch
from ermodel.tables.values import texts_of
from ermodel.text.wording import counted, listing, option, quote


def read_votes(
    source: Sources,
    *,
    proposal: object = None,
    assessor: object = None,
    grade: object = None,
    panel: object = None,
    assessor_columns: object = None,
    proposal_columns: object = None,
    best: str | None = None,
    scale: object = None,
    no_vote: object = (),
    repeated_votes: bool = False,
    last_vote_by: object = None,
    separate_panels: bool = False,
    assessor_labels: str | None = None,
    criteria: object = None,
    rounds: bool | None = None,
    adjust: object = None,
    **common: object,
) -> Votes:
    """Read and validate votes: a row for each vote, or a column for each assessor or proposal.

    A list of sources holds the rounds of one call, as do a workbook's sheets with `rounds`.
    Options take the command's text ("1-9", "A=0.5,B=0.5", "year=2020") or Python values.
    docs/input.md describes them all. Any mistake raises InputError.
    """
    names = options.column_names(proposal=proposal, assessor=assessor, grade=grade, panel=panel)
    weights = dict(sorted(options.weights(criteria).items()))
    rules = Rules(
        choice("best", best, BEST),
        declared_scales(scale, list(weights)),
        options.comma_list(no_vote),
        switch("repeated_votes", repeated_votes),
        options.column_names(last_vote_by=last_vote_by)["last_vote_by"],
        switch("separate_panels", separate_panels),
        choice("assessor_labels", assessor_labels, assessors.SHARING),
        weights,
        texts_of(adjust),
    )
    if assessor_columns and proposal_columns:
        raise InputError(f"Give either {' or '.join(ACROSS.values())}, not both.")
    across = "proposal" if proposal_columns else "assessor"
    patterns = texts_of(proposal_columns or assessor_columns)
    roles = {role: Role(role, name) for role, name in names.items()}
    selection = Selection.of(common)

    rounds = None if rounds is None else switch("rounds", rounds)
    named = NamedColumns(roles, across, patterns, list(weights), rounds)
    whole, schema = named.infer(source, selection)
    if not selection.sheet:
        check_apart(selection.info, whole)
    labels, log = schema.labels.values(), selection.log
    table = selection.rows(whole, schema.labels, schema.dropped)
    check_each_counts(whole, table)
    table = replace(table, missing=(*table.missing, *rules.no_vote))
    table = labelled_rows(table, labels, schema.grades, log)
    if len(table) < len(whole) or schema.dropped:
        rows, columns = counted(len(whole) - len(table), "row"), len(schema.dropped)
        log.nameless.append(f"Left out: {rows} and {counted(columns, 'column')}.")
    votes = _validate(table, schema, rules, selection)

    facts = [votes.describe(), votes.scale.describe(), schema.description, *rules.describe()]
    facts += checked(votes.adjusting, votes.proposal, table.source, "proposal")
    used = {**names, f"{across}_columns": patterns, **vars(rules)}
    headers = [name for name in whole.columns if name not in labels]
    people = headers if schema.is_wide else whole[schema.labels["assessor"]].texts
    account = selection.account(table.source, facts, votes.units, **used)
    if schema.rounds is not None:
        account.options["rounds"] = schema.rounds
    account = replace(account, people=tuple(filter(None, people)), declined=votes.account.declined)
    return replace(votes, account=account)


@dataclass(frozen=True)
class Rules:
    """The options that say what the votes mean."""

    best: Best | None
    scale: Scales
    no_vote: list[str]
    repeated_votes: bool
    last_vote_by: str | None
    separate_panels: bool
    assessor_labels: assessors.Sharing | None
    criteria: dict[str, float]
    adjust: list[str]

    def describe(self) -> list[str]:
        """Sentences for the choices that change what a vote is."""
        total = sum(self.criteria.values())
        shares = [f"{name} {100 * weight / total:.3g}%" for name, weight in self.criteria.items()]
        facts = [f"Each grade is a weighted mean: {listing(shares, 30)}."] if shares else []
        if self.assessor_labels:
            facts.append(f"Assessor labels: {self.assessor_labels}.")
        return facts


def _validate(table: Table, schema: VoteSchema, rules: Rules, selection: Selection) -> Votes:
    label, log = schema.labels["proposal"], selection.log
    own = {role: name for role, name in schema.labels.items() if role != "assessor"}
    roster, cells = Roster(table, own, selection), Cells(table, schema.grades, labelled=True)
    labels = assessors.labels_of(table, schema, log)
    if schema.is_wide and len(table) > 3:
        values = cells.lenient_numbers().reshape(-1, len(table))
        if not rules.scale and (values > 9).any():  # sums fall off a declared or a usual scale
            check_sums(table, label, list(values), log)
        check_means(table, label, values)
    # A vote beside a declared conflict of interest is a repeat too.
    entered = ~cells.column.matches(lambda text: is_missing(text) and text not in rules.scale)
    earlier = np.zeros(len(entered), dtype=bool)
    if rules.last_vote_by:
        cells, earlier = last_votes(cells, entered, roster, labels, rules.last_vote_by)
    grades, scale, given = _grades(cells, labels, earlier, schema, rules, log)
    cast = ~np.isnan(grades)
    if not rules.repeated_votes:
        each = np.flatnonzero(cast | (entered & ~earlier)[: len(grades)])
        check_repeats(roster, each % len(table), labels.take(each))

    declined = _declined(roster, labels, (entered & ~earlier)[: len(grades)] & ~cast)
    each = np.flatnonzero(cast)
    people, grades, rows = labels.take(each), grades[each], each % len(table)
    used = [*schema.labels.values(), *schema.grades]
    units, unit = roster.units(rows, used)
    if rules.criteria:
        scores = given.reshape(len(rules.criteria), -1)[:, each]
        units = with_averages(units, list(rules.criteria), scores, unit)
    proposals = TextColumn(np.array(units.names, dtype=object), unit)
    panels = _panels(table, units, rules)
    if rules.assessor_labels is None:
        assessors.check_people(table.source, people, schema.is_wide, log)
        if panels and not rules.separate_panels:
            assessors.check_seats(table.source, people, panels.take(proposals.codes), log)
    elif rules.assessor_labels == "per-proposal":
        people = within(proposals, people, table.source)
    elif rules.assessor_labels == "per-panel" and panels:
        people = within(panels.take(proposals.codes), people, table.source)

    pairs = proposals.codes * len(people.texts) + people.codes
    adjusting = read_columns(roster, find(roster, rules.adjust, used), rows)
    keys = (*(adjusting[name].values for name in sorted(adjusting)), grades, pairs)
    order = np.lexsort(keys) if rules.repeated_votes else np.argsort(pairs)
    return Votes(
        units,
        tuple(people.texts),
        tuple(panels.texts) if panels else (),
        proposals.codes[order],
        people.codes[order],
        grades[order],
        panels.codes if panels else np.zeros(len(units), dtype=np.int64),
        scale,
        Account(table.source, declined=declined),
        weighted=len(rules.criteria) > 1,
        other_columns=roster.other_columns(rows[order], used),
        columns=taken(groupings(roster, rows, used) | adjusting, order),
        adjust=tuple(adjusting),
    )


def _declined(roster: Roster, labels: TextColumn, cells: Bools) -> tuple[tuple[str, str], ...]:
    each, names = np.flatnonzero(cells), Units(roster.labels).names if cells.any() else []
    units = roster.unit[each % len(roster.table)]
    return tuple(sorted({(names[unit], labels[k]) for unit, k in zip(units, each, strict=True)}))


def _grades(
    cells: Cells, labels: TextColumn, earlier: Bools, schema: VoteSchema, rules: Rules, log: Log
) -> tuple[Floats, Scale, Floats]:
    """A grade for each row or, in a wide sheet, each cell; NaN for no vote.

    With the scale, and each cell's score before any criteria were combined.
    """
    table = cells.table
    if isinstance(rules.scale, dict) or len(rules.criteria) > 1:
        grades, scale, given = read_criteria(cells, labels, rules.scale, rules.best, log)
    else:
        grades, scale = read_grades(cells, labels, rules.scale, rules.best, log)
        given = grades
    absent = np.isnan(grades) & ~earlier
    if schema.is_wide:  # an assessor's column is blank on the sheets of the other panels
        seats = labels.codes * len(table.sheets) + np.resize(table.sheet, len(grades))
        absent &= np.bincount(seats, cells.column.filled)[seats] > 0
    if absent.any():
        log.nameless.append(f"No vote in {counted(absent.sum(), 'cell')}.")
        log.left_out.append(f"{log.nameless[-1][:-1]}: {cells.tally(absent)}.")
    if rules.criteria:
        log.nameless.append(f"Each grade is a weighted mean of {len(rules.criteria)} criteria.")
        grades = weighted_grades(cells, grades, list(rules.criteria.values()))
    return grades, scale, given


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
