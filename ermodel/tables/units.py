"""The things that are ranked: their labels and what else the input says about them."""

from dataclasses import dataclass, field

import pandas as pd

from ermodel.arrays import Ints


@dataclass(frozen=True, eq=False)
class Units:
    """One row per unit, in an order that does not depend on the input's row order."""

    # Text columns: first "proposal", "unit" or "site", then "panel" if there is one.
    labels: pd.DataFrame
    # Text columns joined from `info`, carried into the outputs. Same rows as `labels`.
    info: pd.DataFrame = field(default_factory=pd.DataFrame)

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
        return list(label if label.is_unique else self.labels["panel"] + "/" + label)

    def words(self) -> list[list[str]]:
        """The labels as plain lists, one for each column."""
        return [self.labels[column].tolist() for column in self.labels]

    def take(self, rows: Ints) -> "Units":
        """Only these units."""
        info = self.info.iloc[rows].reset_index(drop=True) if len(self.info) else self.info
        return Units(self.labels.iloc[rows].reset_index(drop=True), info)
