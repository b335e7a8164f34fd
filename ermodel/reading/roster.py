"""The units of a table, and which rows belong to each."""

from collections.abc import Collection
from functools import cached_property

import numpy as np
import pandas as pd

from ermodel.arrays import Bools, Ints
from ermodel.errors import InputError
from ermodel.reading.costs import keep_amounts
from ermodel.reading.info import join_info
from ermodel.reading.labels import read_labels, within
from ermodel.reading.others import typed_columns
from ermodel.reading.selection import Selection
from ermodel.reading.sources import Table
from ermodel.tables import Units
from ermodel.tables.limits import check_limit
from ermodel.text.wording import counted


class Roster:
    """Every unit that a table names, with or without data: a label, or a panel and a label."""

    def __init__(self, table: Table, columns: dict[str, str], selection: Selection) -> None:
        self.table, self.columns, self.selection = table, columns, selection
        check_limit(table.source, "units", table.groups(list(columns.values())).max() + 1)
        each = [read_labels(table, name, selection.log) for name in columns.values()]
        self.unit = (within(each[1], each[0], table.source) if each[1:] else each[0]).codes
        row = np.empty(self.unit.max() + 1, dtype=np.intp)
        row[self.unit] = np.arange(len(table))
        texts = (own.texts[own.codes[row]] for own in each)
        self.labels = pd.DataFrame(dict(zip(columns, texts, strict=True)), dtype="str")

    def units(self, rows: Ints | Bools, used: Collection[str]) -> tuple[Units, Ints]:
        """The units that these rows are about, and each one's position among them."""
        ranked = np.bincount(self.unit[rows], minlength=len(self.labels)) > 0
        if ranked.sum() < 2:
            raise InputError(
                f"{self.table.source} has data on {counted(ranked.sum(), self.labels.columns[0])}. "
                "A ranking needs at least two."
            )
        unused = [(self.table.without([*used, *self.columns.values()]), self.unit)]
        carried = pd.DataFrame()
        if self.selection.info is not None:
            carried, *joined = self._info
            unused += joined
        unranked = self.labels[~ranked].reset_index(drop=True)
        units = Units(self.labels, carried, keep_amounts(unused), unranked)
        return units.take(np.flatnonzero(ranked)), (np.cumsum(ranked) - 1)[self.unit[rows]]

    def other_columns(self, rows: Ints, used: Collection[str]) -> pd.DataFrame | None:
        """These rows of the table's unused columns and of `info`, if the model wants them."""
        if not self.selection.other_columns:
            return None
        names = self.table.without([*used, *self.columns.values()]).columns
        others = typed_columns(self.table, names).iloc[rows].reset_index(drop=True)
        if self.selection.info is None:
            return others
        info, unit = self._info[1]
        joined = typed_columns(info, info.columns).groupby(unit).first().reindex(self.unit[rows])
        joined = joined.rename(columns={name: f"{name} (info)" for name in others})
        return others.join(joined.reset_index(drop=True))

    @property
    def info_rows(self) -> tuple[Table, Ints]:
        """`info`, and its row for each of the table's; -1 where it has none."""
        (info, unit), row = self._info[1], np.full(len(self.labels), -1)
        row[unit] = np.arange(len(unit))
        return info, row[self.unit]

    @cached_property
    def _info(self) -> tuple[pd.DataFrame, tuple[Table, Ints]]:
        return join_info(self.selection, self.labels, self.columns)
