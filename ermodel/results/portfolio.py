"""Where the awards of a draw went, by any column."""

from functools import cached_property
from typing import Any

import pandas as pd

from ermodel.decisions.contests import everyone
from ermodel.decisions.policy.columns import column_texts
from ermodel.results.table import all_budgeted, info_title
from ermodel.storage.draws import Entry
from ermodel.text.wording import fold

AWARDS = ("prefunded", "funded", "won")
BLANK = "(blank)"


class Portfolio:
    """Everyone counts but the withdrawn and the unranked. `data` are the fit's, if at hand."""

    def __init__(self, decision: Entry, draw: Entry, data: Any) -> None:
        paid = [unit for line in decision["lines"] for unit in line["prefunded"]]
        units = [*decision["units"], *paid]
        self._names, self._data = [unit["name"] for unit in units], data
        fates = [unit["outcome"] for unit in draw["units"]] + ["prefunded"] * len(paid)
        self._cost_column = fold(decision["terms"]["cost"] or "")
        self._outcome = pd.Series(fates)
        # Sums that left out the awards of a panel with places would pass for totals.
        costs = pd.Series([unit.get("cost") for unit in units], dtype=float)
        self._cost = costs if all_budgeted(decision) else None

    @property
    def shared_columns(self) -> list[str]:
        """The columns of text that tell some proposals apart, and put some together.

        Those with the fewest values come first, and so titles of which two happen to match last.
        """
        texts = (str(name) for name, own in self._columns.items() if own.dtype.kind != "f")
        wanted = (name for name in texts if fold(name) != self._cost_column)
        values = {name: [fold(own) for own in self._texts(name)] for name in wanted}
        return [
            name
            for name, own in sorted(values.items(), key=lambda column: len(set(column[1])))
            if len(set(own)) > 1 and len(set(own) - {""}) < len(own) - own.count("")
        ]

    def by(self, column: str) -> pd.DataFrame:
        """Most awards first. As in a policy, letter case and spacing do not count."""
        values, awarded = pd.Series(self._texts(column)), self._outcome.isin(AWARDS)
        each = pd.DataFrame({"applied": 1, "awards": awarded})
        if self._cost is not None:
            each["cost"] = self._cost.where(awarded, 0)
        each = each.assign(**{name: self._outcome == name for name in (*AWARDS, "reserve")})
        table: pd.DataFrame = each.groupby(keys := values.map(fold)).sum()
        table.insert(2, "success", table["awards"] / table["applied"])
        table.insert(0, info_title(column, table), values.groupby(keys).min().replace("", BLANK))
        return table.sort_values(["awards", "applied"], ascending=False, ignore_index=True)

    def _texts(self, column: str) -> list[str]:
        return column_texts(self._columns, column, "by")

    @cached_property
    def _columns(self) -> pd.DataFrame:
        if self._data is None:
            return pd.DataFrame()
        units, applicants = self._data.units, everyone(self._data.units)
        columns: pd.DataFrame = units.info.reindex(applicants.labels.index)
        if "panel" in units.labels:
            columns = columns.rename(columns={"panel": info_title("panel", ["panel", *columns])})
            columns["panel"] = applicants.labels["panel"]
        return columns.set_axis(applicants.names).loc[self._names]
