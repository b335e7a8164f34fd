"""The units of a table, and which rows belong to each."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ermodel.arrays import Bools, Ints
from ermodel.errors import InputError
from ermodel.reading.info import join_info
from ermodel.reading.labels import read_labels, within
from ermodel.reading.log import Log
from ermodel.reading.selection import Selection
from ermodel.reading.sources.table import Table
from ermodel.reading.spare import UnusedColumns, keep_amounts
from ermodel.tables.limits import check_limit
from ermodel.tables.units import Units
from ermodel.tables.wording import counted


@dataclass(frozen=True, eq=False)
class Roster:
    """Every unit that a table names, whether or not it has data."""

    table: Table
    columns: tuple[str, ...]  # those of the label and, if any, the panel
    labels: pd.DataFrame  # as in Units
    unit: Ints  # per row of the table, a row of `labels`
    selection: Selection
    log: Log

    @classmethod
    def of(
        cls,
        table: Table,
        noun: str,
        name: str,
        selection: Selection,
        log: Log,
        panel: str | None = None,
    ) -> "Roster":
        """The units in a column. With panels, a unit is its panel and its label together."""
        check_limit(table.source, "units", len(table[name].texts))
        label = read_labels(table, name, log)
        if panel is None:
            labels = pd.DataFrame({noun: label.texts}, dtype="str")
            return cls(table, (name,), labels, label.codes, selection, log)
        group = read_labels(table, panel, log)
        both = within(group, label, table.source)
        check_limit(table.source, "units", len(both.texts))
        row = np.empty(len(both.texts), dtype=np.intp)
        row[both.codes] = np.arange(len(table))
        texts = {noun: label.texts[label.codes[row]], "panel": group.texts[group.codes[row]]}
        return cls(
            table, (name, panel), pd.DataFrame(texts, dtype="str"), both.codes, selection, log
        )

    def units(self, usable: Bools, used: Collection[str]) -> tuple[Units, Ints]:
        """The units with a usable row, and each row's position among them (-1 for no unit)."""
        ranked = np.bincount(self.unit[usable], minlength=len(self.labels)) > 0
        if ranked.sum() < 2:
            raise InputError(
                f"{self.table.source} has data on {counted(ranked.sum(), self.labels.columns[0])}. "
                "A ranking needs at least two."
            )
        position = np.where(ranked, np.cumsum(ranked) - 1, -1)
        names = [name for name in self.table.columns if name not in {*used, *self.columns}]
        spare = [UnusedColumns(self.table, names, self.unit)]
        carried = pd.DataFrame()
        if self.selection.info is not None:
            carried, joined = join_info(self.selection, self.labels, self.columns, self.log)
            spare.append(joined)
        unranked = self.labels[~ranked].reset_index(drop=True)
        units = Units(self.labels, carried, keep_amounts(spare), unranked)
        return units if ranked.all() else units.take(np.flatnonzero(ranked)), position[self.unit]
