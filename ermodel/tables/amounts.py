"""Sums of money, kept as typed until a decision names the column that holds the costs."""

import math
import re
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ermodel.arrays import Bools, Floats, Ints
from ermodel.errors import InputError
from ermodel.tables.notation import OTHER_MARK, doubtful_mark, number, plain, proven_mark
from ermodel.text.wording import fold, nearest, option, quote, quoted

# Only signs and codes that are known: an unknown word may be a multiplier, as in "250 k".
_CODES = (
    "aed|ars|aud|bgn|brl|cad|chf|clp|cny|cop|czk|dkk|egp|eur|euros?|gbp|hkd|huf|idr|ils|inr|isk|"
    "jpy|kes|krw|mxn|myr|ngn|nok|nzd|pen|php|pkr|pln|qar|rmb|ron|rub|sar|sek|sgd|thb|try|twd|uah|"
    "usd|vnd|zar|s?fr|kr|rs|zł|kč|ft"
)
_CURRENCY = rf"(?:{_CODES})\.?|[a-z]{{0,2}}\$|[€£¥₹₩₪₺₽]"
_MONEY = re.compile(
    rf"({_CURRENCY})?\s*([+-]?\d[\d.,' ]*?(?:e[+-]?\d+)?)(?:[.,]-+)?\s*({_CURRENCY})?"
)
_SAME_CURRENCY = {"€": "eur", "euro": "eur", "euros": "eur", "£": "gbp", "fr": "chf", "sfr": "chf"}


def split_money(text: str) -> tuple[str, str]:
    """The digits and the currency of an amount; empty where there are none."""
    match = _MONEY.fullmatch(plain(text).lower())
    if not match or (match[1] and match[3]):
        return "", ""
    currency = (match[1] or match[3] or "").rstrip(".")
    return match[2].strip(), _SAME_CURRENCY.get(currency, currency)


@dataclass(frozen=True, eq=False)
class Amounts:
    """The cells that could be costs, from the columns that played no other part."""

    # A row for each distinct text of a unit: "column" (a position in `columns`), "unit", "text",
    # "source" (a position in `sources`) and "row". A unit with no amount has one empty text.
    cells: pd.DataFrame = field(default_factory=pd.DataFrame)
    columns: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    unusable: dict[str, str] = field(default_factory=dict)  # column: why it cannot hold costs

    def take(self, units: Ints) -> "Amounts":
        """The cells of these units, numbered as they are listed."""
        if self.cells.empty:
            return self
        cells = self.cells.assign(unit=pd.Index(units).get_indexer(pd.Index(self.cells["unit"])))
        return replace(self, cells=cells[cells["unit"] >= 0].reset_index(drop=True))

    def costs(self, column: str, names: list[str], needed: Bools) -> Floats:
        """Each needed unit's cost, and NaN for the others."""
        cells = self._cells_of(column)
        cells = cells[needed[cells["unit"].to_numpy()]]
        blanks, cells = cells[cells["text"] == ""], cells[cells["text"] != ""]
        values = self._values(cells)
        units = cells["unit"].to_numpy()
        costs = np.full(len(names), np.nan)
        costs[units] = values
        if (clash := np.flatnonzero(costs[units] != values)).size:
            unit = units[clash[0]]
            raise InputError(
                f"{quote(names[unit])} has two costs: {self._cell(cells, clash[0])}, and "
                f"{self._cell(cells, np.flatnonzero(units == unit)[-1])}. Make them agree."
            )
        if (lacking := np.flatnonzero(needed & np.isnan(costs))).size:
            blank = np.flatnonzero(blanks["unit"].isin(lacking))
            place = self._place(blanks, blank[0]) if blank.size else f"Column {quote(column)}"
            raise InputError(
                f"{place}: no cost is given for {quoted([names[unit] for unit in lacking])}. "
                "Add each amount."
            )
        return costs

    def _cells_of(self, column: str) -> pd.DataFrame:
        wanted = fold(str(column))
        for name, reason in self.unusable.items():
            if fold(name) == wanted:
                raise InputError(reason)
        found = [index for index, name in enumerate(self.columns) if fold(name) == wanted]
        if not found:
            others = f"These could be: {quoted(self.columns, 30)}." if self.columns else ""
            raise InputError(
                f"There is no column {quote(str(column))} to take as {option('cost')}. {others}"
                f"{nearest(str(column), self.columns)} A table of amounts can be joined with "
                f"{option('info')}."
            )
        return self.cells[self.cells["column"].isin(found)]

    def _values(self, cells: pd.DataFrame) -> Floats:
        parts = [split_money(text) for text in cells["text"]]
        currencies = {currency: row for row, (_, currency) in enumerate(parts) if currency}
        if len(currencies) > 1:
            one, another = (self._cell(cells, row) for row in list(currencies.values())[:2])
            raise InputError(f"The costs mix currencies: {one}, and {another}. Use one.")
        mark = proven_mark(digits for digits, _ in parts)
        values = np.array([_amount(digits, mark) for digits, _ in parts], dtype=float)
        if (bad := np.flatnonzero(~(values > 0))).size:
            raise InputError(
                f"{self._cell(cells, bad[0])} is not clearly an amount above zero. "
                "Write it in full and without separators, such as 250000 or 1250.50."
            )
        return values

    def _cell(self, cells: pd.DataFrame, position: int | np.integer) -> str:
        return f"{self._place(cells, position)}: {quote(cells['text'].iloc[int(position)])}"

    def _place(self, cells: pd.DataFrame, position: int | np.integer) -> str:
        cell = cells.iloc[int(position)]
        source, column = self.sources[cell["source"]], self.columns[cell["column"]]
        return f"{source}, row {cell['row']}, column {quote(column)}"


def read_amount(text: str) -> float:
    """One amount on its own, such as "CHF 2'000'000"; NaN unless it is clear."""
    return _amount(split_money(text.strip())[0], None)


def _amount(digits: str, proven: str | None) -> float:
    """Money has no third decimal, so 250,000 and 250.000 are thousands or else unreadable."""
    doubt = doubtful_mark(digits)
    if doubt is None:
        return number(digits, proven_mark([digits]) or ".")
    # Without other evidence 1.125 could be in millions, which 250,000 hardly is.
    return number(digits, OTHER_MARK[doubt]) if doubt != (proven or ".") else math.nan
