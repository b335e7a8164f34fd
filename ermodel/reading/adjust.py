"""Read the columns that `adjust` names, from the table itself or from `info`."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ermodel.arrays import Bools, Floats, Ints
from ermodel.errors import InputError
from ermodel.reading.cells import ANSWERS, Cells, is_missing
from ermodel.reading.options import comma_list
from ermodel.reading.roles import matching, no_column
from ermodel.reading.roster import Roster
from ermodel.reading.sources import Table
from ermodel.tables.covariates import Column, Columns, Terms
from ermodel.tables.values import texts_of
from ermodel.text.wording import fold, listing, option, quote

MOST_LEVELS = 50
MOST_NUMBERED_LEVELS = 9  # as in 0, 1, 2, 3+; among more numbers, a word is a slip


@dataclass(frozen=True, eq=False)
class Source:
    """A column's cells, and the cell for each row of the main table, or -1 if it has none."""

    cells: Cells
    cell: Ints

    @property
    def coded(self) -> Bools:
        """The rows that hold one of the user's own codes for no value."""
        return np.asarray((self.cell >= 0) & self.cells.coded[self.cell])

    def read(self, rows: Ints) -> Column:
        column, cell = _typed(self.cells), self.cell[rows]
        return Column(np.where(cell < 0, np.nan, column.values[cell]), column.levels)


def sources(roster: Roster) -> dict[str, Source]:
    """Every column of the table and of `info`."""
    tables: list[tuple[Table, Ints]] = [(roster.table, np.arange(len(roster.table)))]
    if roster.selection.info is not None:
        tables.insert(0, roster.info_rows)
    return {n: Source(Cells(table, [n]), cell) for table, cell in tables for n in table.columns}


def find(roster: Roster, adjust: object, used: Collection[str]) -> dict[str, Source]:
    """The named columns, none of which may be among those that play another role."""
    known, found = sources(roster), {}
    for text in texts_of(adjust):
        for wanted in [text] if matching(text, known) else comma_list(text):
            if not (names := matching(wanted, known)):
                raise no_column(roster.table, wanted, "adjust")
            if names[0] in used:
                raise InputError(
                    f"{roster.table.source}: column {quote(names[0])} already plays another role. "
                    f"Leave it out of {option('adjust')}."
                )
            found[names[0]] = known[names[0]]
    return found


def read_columns(
    roster: Roster, found: dict[str, Source], rows: Ints, remedy: str = ""
) -> dict[str, Column]:
    """The columns at these rows of the table, each of which must have a value."""
    columns = {name: source.read(rows) for name, source in found.items()}
    for name, column in columns.items():
        cells, lacking = found[name].cells, found[name].cell[rows[np.isnan(column.values)]]
        if (lacking < 0).any():
            row = rows[found[name].cell[rows] < 0][0]
            label = roster.labels.iloc[roster.unit[row % len(roster.table)], 0]
            raise InputError(
                f"{cells.table.source} has no row for {quote(str(label))}, whose {quote(name)} "
                f"{option('adjust')} needs. Add one."
            )
        cells.refuse(
            np.bincount(lacking, minlength=len(cells.column)) > 0,
            f"is no value to {option('adjust')} for. Fill it in, or give it a level of its own, "
            f"such as 'unknown'.{remedy}",
        )
        if not np.ptp(column.values):
            raise InputError(
                f"{cells.table.source}: column {quote(name)} is the same in every row that is "
                f"used. Leave it out of {option('adjust')}."
            )
    return columns


def groupings(roster: Roster, rows: Ints, used: Collection[str]) -> dict[str, Column]:
    """The unused columns that sort these rows into a few groups, unlike comments or addresses."""
    columns = {}
    for name, source in sources(roster).items():
        with suppress(InputError):  # nobody has asked for this column yet
            few = 1 < len(source.cells.column.texts) <= min(MOST_LEVELS, len(rows) // 4)
            if few and name not in used:
                columns[name] = source.read(rows)
    return columns


def checked(columns: Columns, unit: Ints, source: str, noun: str) -> list[str]:
    """Refuse columns that cannot be adjusted for together, or else say how they were read."""
    if not columns:
        return []
    (terms := Terms.of(columns, unit)).check(source, noun)
    each = listing([column.describe(name) for name, column in columns.items()], MOST_LEVELS)
    return [f"Adjusted for {each}.", *terms.describe(noun)]


def _typed(cells: Cells) -> Column:
    numbers = cells.lenient_numbers(percent=True)
    unread = np.isnan(numbers)
    words = set(cells.column.take(unread & ~cells.coded).texts)
    # Beside other words, "none" is an answer like them.
    words = {word for word in words if not is_missing(word) or fold(word) == "none"}
    if all(map(is_missing, words)) or len(np.unique(numbers[~unread])) > MOST_NUMBERED_LEVELS:
        return Column(cells.numbers(percent=True) if unread.any() else numbers)
    cells.check_calculated()
    given = sorted({*words, *cells.column.take(~unread).texts}, reverse=True)
    spelling = {fold(text): text for text in given}
    if spelling.keys() <= ANSWERS.keys():
        return Column(_coded(cells, ANSWERS))
    if len(spelling) > MOST_LEVELS:
        raise InputError(
            f"{cells.table.source}: column {quote(cells.names[0])} has {len(spelling):,} different "
            f"texts, and {option('adjust')} takes at most {MOST_LEVELS}. Merge them into groups."
        )
    order = sorted(spelling)
    codes = {level: float(code) for code, level in enumerate(order)}
    return Column(_coded(cells, codes), tuple(spelling[level] for level in order))


def _coded(cells: Cells, codes: dict[str, float]) -> Floats:
    each = np.array([codes.get(fold(text), np.nan) for text in cells.column.texts])
    return np.where(cells.coded, np.nan, each[cells.column.codes])
