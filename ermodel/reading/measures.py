"""The rows of a league table, on their way to becoming one value for each unit."""

from dataclasses import dataclass

import numpy as np

from ermodel.arrays import Bools, Floats, Ints
from ermodel.errors import InputError
from ermodel.reading.cells import Cells
from ermodel.reading.roster import Roster
from ermodel.reading.totals import check_sums
from ermodel.tables.units import Units
from ermodel.tables.wording import counted, option, quote, quoted


@dataclass(frozen=True, eq=False)
class Groups:
    """The usable rows of each ranked unit."""

    units: Units
    rows: Ints  # of the table
    unit: Ints  # for each of those rows

    @property
    def sizes(self) -> Floats:
        """How many rows each unit has."""
        return np.bincount(self.unit).astype(float)

    def sum(self, values: Floats) -> Floats:
        """Each unit's sum, added in rising order so that the rows' order cannot show in it."""
        values = values[self.rows]
        order = slice(None) if (values == np.rint(values)).all() else np.argsort(values)
        return np.asarray(np.bincount(self.unit[order], values[order]), dtype=float)

    def value(self, values: Floats) -> Floats:
        """Each unit's value, where its rows agree on one."""
        each = np.empty(len(self.units))
        each[self.unit] = values[self.rows]
        return each


@dataclass(frozen=True, eq=False)
class Entries:
    """A league table's rows, with the role of each column."""

    roster: Roster
    columns: dict[str, str]
    add_rows: bool

    @property
    def source(self) -> str:
        """The file and the sheet."""
        return self.roster.table.source

    @property
    def rows_per_unit(self) -> float:
        """The average number of rows of a unit."""
        return len(self.roster.table) / len(self.roster.labels)

    def cells(self, role: str) -> Cells:
        """The column of a role."""
        return Cells(self.roster.table, [self.columns[role]])

    def positive(
        self, role: str, needed: Bools, *, whole: bool = False, percent: bool = False
    ) -> Floats:
        """A column's numbers, which must be above zero in the needed rows."""
        cells = self.cells(role)
        values = cells.counts() if whole else cells.numbers(percent=percent)
        cells.refuse(
            needed & ~(values > 0),
            f"cannot be the {option(role)}, which must be above zero. Correct it, or leave the "
            f"unit out with {option('drop')}.",
        )
        return values

    def present(self, role: str, values: Floats) -> Bools:
        """The rows that have a value. The others go into the account."""
        withheld = np.any(
            [self.cells(each).coded for each in self.columns if each != "unit"], axis=0
        )
        missing = np.isnan(values)
        if (rows := np.flatnonzero(withheld & ~missing)).size:
            self.roster.log.left_out.append(
                f"{self.roster.table.places(rows)}: left out, as a value is missing."
            )
        if missing.any():
            self.roster.log.left_out.append(
                f"No value of {quote(self.columns[role])} in {counted(missing.sum(), 'row')}: "
                f"{self.cells(role).tally(missing)}."
            )
        lacking = missing | withheld
        if self.add_rows:  # a sum that lacks a part is not the unit's
            lacking = np.bincount(self.roster.unit, lacking)[self.roster.unit] > 0
        return np.asarray(~lacking)

    def groups(self, usable: Bools) -> Groups:
        """The units that have a usable row."""
        units, unit = self.roster.units(usable, self.columns.values())
        return Groups(units, np.flatnonzero(usable), unit[usable])

    def check_sums(self, *additive: Floats) -> None:
        """Ask about a row that is the sum of the others in these columns."""
        table, log, keep = self.roster.table, self.roster.log, self.roster.selection.keep
        check_sums(table, self.columns["unit"], additive, keep, log)

    def check_one_row_each(self, otherwise: str = "") -> None:
        """Refuse a unit that appears twice, naming the columns that tell its rows apart."""
        table, unit = self.roster.table, self.roster.unit
        if self.add_rows or len(table) == len(self.roster.labels):
            return
        rows = np.flatnonzero(unit == unit[np.argmax(np.bincount(unit)[unit] > 1)])
        differ = [name for name, cells in table.columns.items() if np.ptp(cells.codes[rows])]
        spare = [name for name in differ if name not in self.columns.values()]
        example = f", such as {spare[0]}={table.columns[spare[0]][rows[0]]}" if spare else ""
        label = quote(table[self.columns["unit"]][rows[0]])
        difference = f"differ in {quoted(differ)}" if differ else "are the same"
        raise InputError(
            f"{table.places(rows)}: {label} appears more than once in a table of totals. The rows "
            f"{difference}. Keep one for each unit, or choose with {option('where')}{example}."
            f"{otherwise}"
        )
