"""The rows of a league table, on their way to becoming one value for each unit."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ermodel.arrays import Bools, Floats, Ints
from ermodel.errors import InputError
from ermodel.reading.adjust import find, read_columns
from ermodel.reading.cells import Cells
from ermodel.reading.others import typed_columns
from ermodel.reading.roster import Roster
from ermodel.reading.selection import Selection
from ermodel.reading.sources import Table
from ermodel.reading.totals import check_sums
from ermodel.tables import Units
from ermodel.tables.covariates import Column
from ermodel.tables.league import ROLES, Cases
from ermodel.text.wording import counted, option, quote, quoted


@dataclass(frozen=True, eq=False)
class Groups:
    """The usable rows of each ranked unit."""

    rows: Bools  # of the table
    units: Units
    unit: Ints  # for each usable row
    table: pd.DataFrame | None  # as `League.rows`
    columns: dict[str, Column]  # those to adjust for, in the usable rows

    def cases(self, outcome: Floats, base: Floats, risk: Floats | None = None) -> Cases | None:
        """From a value for each row of the table, if there is anything to adjust for."""
        if not self.columns:
            return None
        own = outcome[self.rows], base[self.rows], None if risk is None else risk[self.rows]
        return Cases(self.unit, *own, self.columns).ordered()

    def sum(self, values: Floats) -> Floats:
        """Each unit's sum, added in rising order so that the rows' order cannot show in it."""
        values = values[self.rows]
        order = slice(None) if (values == np.rint(values)).all() else np.argsort(values)
        return np.asarray(np.bincount(self.unit[order], values[order]), dtype=float)


class Entries:
    """A league table's rows, with the role of each column."""

    def __init__(
        self, table: Table, columns: dict[str, str], selection: Selection, adjust: object
    ) -> None:
        self.table, self.columns, self.log = table, columns, selection.log
        self.roster = Roster(table, {"unit": columns["unit"]}, selection)
        self.cells = {role: Cells(table, [name]) for role, name in columns.items()}
        others = [name for role, name in columns.items() if role != "size"]
        self.adjusting = find(self.roster, adjust, others)
        self.rows_per_unit = len(table) / len(self.roster.labels)

    def positive(self, role: str, needed: Bools, *, whole: bool = False) -> Floats:
        """A column's numbers, which must be above zero in the needed rows."""
        cells = self.cells[role]
        values = cells.counts() if whole else cells.numbers(percent=role != "size")
        cells.refuse(
            needed & ~(values > 0),
            f"cannot be the {option(role)}, which must be above zero. Correct it, or leave the "
            f"unit out with {option('drop')}.",
        )
        return values

    def present(self, measure: str, values: Floats) -> Bools:
        """The rows with a value and none of the user's codes. The others go into the account."""
        usable = np.ones(len(values), dtype=bool)
        for role in [role for role in self.cells if role != "unit"]:
            missing = usable & (np.isnan(values) if role == measure else self.cells[role].coded)
            if missing.any():
                rows, tally = counted(missing.sum(), "row"), self.cells[role].tally(missing)
                self.log.left_out.append(f"No value of {self.columns[role]!r} in {rows}: {tally}.")
            usable &= ~missing
        for name, source in self.adjusting.items():
            if coded := (usable & source.coded).sum():
                self.log.left_out.append(f"No value of {name!r} in {counted(coded, 'row')}.")
            usable &= ~source.coded
        return usable

    def groups(self, usable: Bools, *additive: Floats) -> Groups:
        """The units that have a usable row. None may sum up others in the additive columns."""
        check_sums(self.table, self.columns["unit"], additive, self.log)
        units, unit = self.roster.units(usable, [*self.columns.values(), *self.adjusting])
        table = self.roster.other_columns(np.flatnonzero(usable), self.columns.values())
        if table is not None:
            own = typed_columns(self.table, self.columns.values())[usable]
            roles = {role: own[name].to_numpy() for role, name in self.columns.items()}
            table = table.rename(columns={role: f"{role} (other)" for role in ROLES})
            table = table.assign(**roles | {"unit": unit})
        remedy = f" To leave such rows out, list that text in {option('missing')}; '' is a blank."
        columns = read_columns(self.roster, self.adjusting, np.flatnonzero(usable), remedy)
        return Groups(usable, units, unit, table, columns)

    def check_one_row_each(self, otherwise: str = "") -> None:
        """Refuse a unit that appears twice, naming the columns that tell its rows apart."""
        table, unit = self.table, self.roster.unit
        if self.rows_per_unit == 1:
            return
        rows = np.flatnonzero(unit == unit[np.argmax(np.bincount(unit)[unit] > 1)])
        differ = [name for name, cells in table.columns.items() if np.ptp(cells.codes[rows])]
        spare = [name for name in differ if name not in self.columns.values()]
        example = f", such as {spare[0]}={table.columns[spare[0]][rows[0]]}" if spare else ""
        difference = f"differ in {quoted(differ)}" if differ else "are the same"
        raise InputError(
            f"{table.places(rows)}: {quote(table[self.columns['unit']][rows[0]])} appears more "
            f"than once in a table of totals. The rows {difference}. Keep one for each unit, or "
            f"choose with {option('where')}{example}. {otherwise}".strip()
        )
