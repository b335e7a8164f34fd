"""Rows that sum up the others, which must not be ranked."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ermodel.arrays import Bools, Floats, Ints
from ermodel.reading.log import Log, ask
from ermodel.reading.sources import Table
from ermodel.text.wording import option, quote, quoted

_TOTAL = r"(?:grand |sub-? ?)?(?:totals?|totale|totaal|totaux|gesamt|summe|insgesamt)"
_SUMMARY = r"sum|all|overall|mean|average|avg|median|mittelwert|moyenne"
_CERTAIN = re.compile(rf"{_TOTAL}:?", re.IGNORECASE)
# These could be names as well: a site coded ALL, a Dr Sum, the Total Care Clinic.
SOUNDS_LIKE_SUMMARY = re.compile(
    rf"(?:{_SUMMARY}):?|{_TOTAL}(?:\W+\w+){{0,2}}\W*|(?:\w+\W+){{1,2}}(?:{_TOTAL}|average|mean)"
    r"|all (?:sites|hospitals|schools|units|proposals)",
    re.IGNORECASE,
)
_CLUE = re.compile(r"tota|sum|gesamt|all|mean|av|median|mittel|moyenne")
SMALL_SUM = 20  # below this, a count often equals the sum of the others by chance
COINCIDENCE = 0.002  # a row that would be a sum this seldom by chance is taken for one
LARGEST = 1000  # subtotals are sought among this many rows


def without_named_totals(table: Table, name: str, log: Log) -> Table:
    """Leave out the rows labelled Total, and ask about those that only sound like a summary."""
    column = table[name]
    if not _CLUE.search("\n".join(column.texts).lower()):
        return table
    suspect = column.matches(SOUNDS_LIKE_SUMMARY.fullmatch)
    suspect &= ~column.matches(table.keep.__contains__)
    certain = suspect & column.matches(_CERTAIN.fullmatch)
    _ask(table, name, np.flatnonzero(suspect & ~certain), "sounds like a summary of other rows")
    if (rows := np.flatnonzero(certain)).size:
        log.left_out.append(
            f"{table.places(rows)}: {quote(column[rows[0]])} was left out as a total. "
            f"If it is a real label, say so with {option('keep')}."
        )
    return table.take(~certain)


def marked_as_total(table: Table, rows: Bools) -> Bools:
    """Which of these rows say Total in some cell."""
    marked = np.zeros(len(table), dtype=bool)
    for column in table.columns.values():
        marked[rows] |= column.take(rows).matches(_CERTAIN.fullmatch)
    return marked


def check_sums(table: Table, name: str, columns: Sequence[Floats], log: Log) -> None:
    """Ask about rows that are, in every column, the sum of all others or of their neighbours."""
    for sheet in range(len(table.sheets) if columns else 0):
        rows = np.flatnonzero(table.sheet == sheet)
        values = np.nan_to_num(np.array([column[rows] for column in columns]))
        values = values[values.any(axis=1)]
        parts = int(values.any(axis=0).sum()) - 1
        if parts < 2:
            continue
        total = values.sum(axis=1, keepdims=True)
        clear = total.sum() >= 2 * SMALL_SUM and (parts > 2 or len(values) > 1)
        rounding = 0.005 * (values != values.round()).any(axis=1, keepdims=True)
        whole = rows[np.isclose(values, total - values, rtol=rounding, atol=0).all(axis=0)]
        if clear:
            _ask(table, name, whole, "is the sum of the other rows")
        for label in set(table[name].take(whole).texts).difference(table.keep):
            log.notes.append(f"{quote(label)} equals the sum of the other rows, but was ranked.")
        for order, side in ((slice(None), "above"), (slice(None, None, -1), "below")):
            sums = _subtotals(values[:, order], rounding)
            _ask(table, name, np.sort(rows[order][sums]), f"is the sum of rows just {side}")


def _subtotals(values: Floats, rounding: Floats) -> Ints:
    """The rows that are sums of two or more rows just above them, by more than chance."""
    lead = int(values.sum(axis=1).argmax())
    rows = pd.Series(values[lead]).nlargest(LARGEST).index.to_numpy()
    before = np.cumsum(values, axis=1) - values
    start = np.searchsorted(before[lead] + values[lead] / 2, (before - values)[lead, rows])
    start, own = np.minimum(start, rows), values[:, rows]
    sums = before[:, rows] - before[:, start]
    found = np.isclose(own, sums, rtol=rounding, atol=0).all(axis=0) & (rows - start > 1)
    # A sum must land on a row's edge in one column, and within counting noise in the others.
    spread = 2.5 * np.sqrt(np.abs(own)) + 1
    spread[lead] = np.abs(own[lead]) / np.maximum(rows - start, 1) + 1
    divisor = np.gcd.reduce(own.clip(-1e15, 1e15).astype(int), axis=1, keepdims=True)
    step = np.where(rounding, 2 * rounding * np.abs(own), divisor)
    chance = np.minimum(step / spread, 1).prod(axis=0)
    # Sums that follow one another down the whole table are chance only if all of them are.
    if found.sum() > 1 and (rows - start + 1)[found].sum() >= values.shape[1] - 1:
        chance[found] = chance[found].prod()
    return np.extract(found & (chance * np.arange(1, len(rows) + 1) < COINCIDENCE), rows)


def check_means(table: Table, name: str, values: Floats) -> None:
    """Ask about the few rows that have finer grades than halves, given as (columns, rows)."""
    fine = values * 2 % 1 > 0
    if 3 * fine.any(axis=0).sum() <= len(table):
        rows = np.flatnonzero(fine.sum(axis=0) > np.maximum(1, np.isfinite(values).sum(axis=0) / 3))
        _ask(table, name, rows, "has finer grades than the other rows, as a mean would")


def _ask(table: Table, name: str, rows: Ints, reason: str) -> None:
    if (rows := rows[~table[name].take(rows).matches(table.keep.__contains__)]).size:
        first, *others = dict.fromkeys(table[name][row] for row in rows)
        ask(
            f"{table.place(rows[0], name)}: {quote(first)} {reason}."
            + (f" So it is with {quoted(others)}." if others else "")
            + f" Leave it out with {option('drop')} or, if it is a real label, say so with "
            f"{option('keep')}."
        )
