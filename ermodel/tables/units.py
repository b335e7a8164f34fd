"""The things that are ranked: their labels and what else the input says about them."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ermodel.arrays import Bools, Floats, Ints
from ermodel.errors import InputError
from ermodel.tables.amounts import Amounts
from ermodel.tables.values import texts_of
from ermodel.text.wording import nearest, quote, quoted


@dataclass(frozen=True, eq=False)
class Units:
    """One row per unit, in an order that does not depend on the input's row order."""

    # Text columns: first "proposal", "unit" or "site", then "panel" if there is one.
    labels: pd.DataFrame
    # Carried into the outputs: each criterion's average, then the text columns joined from `info`.
    info: pd.DataFrame = field(default_factory=pd.DataFrame)
    amounts: Amounts = field(default_factory=Amounts)
    # The labels of the units that had no usable data. They are not among the rows above.
    unranked: pd.DataFrame = field(default_factory=pd.DataFrame)

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def noun(self) -> str:
        """What one unit is called: proposal, unit or site."""
        return str(self.labels.columns[0])

    @property
    def names(self) -> list[str]:
        """A unique name for each unit: its label, after its panel where labels repeat."""
        label = self.labels[self.noun]
        unique = "panel" not in self.labels or label.is_unique
        return (label if unique else self.labels["panel"] + "/" + label).tolist()

    def words(self) -> list[list[str]]:
        """The labels as plain lists, one for each column."""
        return [self.labels[column].tolist() for column in self.labels]

    def take(self, rows: Ints) -> "Units":
        """Only these units."""
        info = self.info.iloc[rows].reset_index(drop=True) if len(self.info) else self.info
        labels = self.labels.iloc[rows].reset_index(drop=True)
        return replace(self, labels=labels, info=info, amounts=self.amounts.take(rows))

    def find(self, labels: object) -> Ints:
        """The rows, each once, of one label or several. `panel/label` names a unit in a panel."""
        return np.asarray(pd.unique(self.find_each(texts_of(labels))))

    def find_each(self, labels: list[str]) -> Ints:
        """The row of each label."""
        rows = self._rows_by_name() if labels else {}
        return np.array([self._only(own, rows.get(own, [])) for own in labels], dtype=np.int64)

    def costs(self, column: str, needed: Bools | None = None) -> Floats:
        """Each unit's cost, from a column of the table or of `info`; NaN where not `needed`."""
        needed = np.ones(len(self), dtype=bool) if needed is None else needed
        return self.amounts.costs(column, self.names, needed)

    def _rows_by_name(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, (label, *panel) in enumerate(zip(*self.words(), strict=True)):
            for name in {label, "/".join([*panel, label])}:
                rows[name].append(row)
        return rows

    def _only(self, label: str, rows: list[int]) -> int:
        if len(rows) == 1:
            return rows[0]
        if rows:
            choices = quoted(["/".join(self.labels.iloc[row, ::-1]) for row in rows])
            raise InputError(f"{quote(label)} is in several panels. Say which: {choices}.")
        if len(self.unranked) and label in Units(self.unranked)._rows_by_name():
            raise InputError(f"{quote(label)} is not ranked, for lack of data. Leave it out.")
        raise InputError(f"There is no {self.noun} {quote(label)}.{nearest(label, self.names)}")
