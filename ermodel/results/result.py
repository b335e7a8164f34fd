"""What every result has in common."""

from abc import ABC, abstractmethod

import pandas as pd


class Result(ABC):
    """A table with the sentences that explain it. It never changes once made."""

    @property
    def table(self) -> pd.DataFrame:
        """One row for each unit, best first. Changing it leaves the result as it was."""
        return self._table.reset_index(drop=True)

    @property
    @abstractmethod
    def _table(self) -> pd.DataFrame:
        """The same, indexed by each unit's row in the validated data."""

    @property
    @abstractmethod
    def background(self) -> list[str]:
        """What was read, which model was fitted, and whether it converged."""

    @property
    def findings(self) -> list[str]:
        """What was decided, in plain sentences."""
        return []

    def summary(self, rows: int | None = None) -> str:
        """The result as text, with the table cut to about `rows` rows."""
        from ermodel.views.text import summary

        return summary(self.background, self.table, self.findings, rows)

    def __repr__(self) -> str:
        return self.summary(rows=30)
