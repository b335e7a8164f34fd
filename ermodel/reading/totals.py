"""Rows that sum up the others, which must not be ranked."""

import re
from collections.abc import Collection, Sequence
from itertools import product

import numpy as np

from ermodel.arrays import Bools, Floats, Ints
from ermodel.errors import InputError
from ermodel.reading.log import Log
from ermodel.reading.sources.table import Table
from ermodel.tables.wording import option, quote

_TOTAL = r"(?:grand |sub-? ?)?(?:totals?|totale|totaal|totaux|gesamt|summe|insgesamt)"
_SUMMARY = r"sum|all|overall|mean|average|avg|median|mittelwert|moyenne"
_CERTAIN = re.compile(rf"{_TOTAL}:?", re.IGNORECASE)
# These could be names as well: a site coded ALL, a Dr Sum, the Total Care Clinic.
_LIKELY = re.compile(
    rf"(?:{_SUMMARY}):?|{_TOTAL}(?:\W+\w+){{0,2}}\W*|(?:\w+\W+){{1,2}}(?:{_TOTAL}|average|mean)"
    r"|all (?:sites|hospitals|schools|units|proposals)",
    re.IGNORECASE,
)
_CLUE = re.compile(r"tota|sum|gesamt|all|mean|av|median|mittel|moyenne")
MOST_SUMMARIES = 4  # rows of means and the like, under a sheet of at least as many others
SMALL_SUM = 20  # below this, a count often equals the sum of the others by chance


def sounds_like_summary(label: str) -> bool:
    """Whether a label reads as that of a total or an average."""
    return bool(_LIKELY.fullmatch(label))


def without_named_totals(table: Table, name: str, keep: Collection[str], log: Log) -> Table:
    """Leave out the rows labelled Total, and ask about those that only sound like a summary."""
    column = table[name]
    if not _CLUE.search("\n".join(column.texts).lower()):
        return table
    suspect = column.matches(lambda text: text not in keep and sounds_like_summary(text))
    certain = suspect & column.matches(_CERTAIN.fullmatch)
    if (doubtful := np.flatnonzero(suspect & ~certain)).size:
        raise _undecided(table, name, int(doubtful[0]), "sounds like a summary of other rows")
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


def check_sums(
    table: Table, name: str, columns: Sequence[Floats], keep: Collection[str], log: Log
) -> None:
    """Ask about a row that is the sum of the others in every column, or note a likely accident."""
    for sheet in range(len(table.sheets)):
        rows = np.flatnonzero(table.sheet == sheet)
        sums, strong = _sum_rows([np.nan_to_num(column[rows]) for column in columns])
        for row in rows[sums][:1]:
            if table[name][row] in keep:
                continue
            if strong:
                raise _undecided(table, name, row, "is the sum of the other rows")
            log.notes.append(
                f"{table.place(row)}: {quote(table[name][row])} equals the sum of the other "
                f"rows, and was kept. If it is a total, leave it out with {option('drop')}."
            )


def check_means(table: Table, name: str, values: Floats, keep: Collection[str]) -> None:
    """Ask about a row of the means or SDs of whole or half grades, given as (columns, rows)."""
    fractional = (values * 2 % 1 > 0).any(axis=0)
    for sheet in np.unique(table.sheet[fractional]):
        own = table.sheet == sheet
        suspects, grades = np.flatnonzero(own & fractional), values[:, own & ~fractional]
        if len(suspects) > MOST_SUMMARIES or grades.shape[1] < MOST_SUMMARIES:
            continue
        known = np.ma.masked_invalid(grades)
        summaries = {"mean": known.mean(axis=1), "standard deviation": known.std(axis=1, ddof=1)}
        for row, (what, summary) in product(suspects, summaries.items()):
            gaps = np.abs(np.ma.masked_invalid(values[:, row]) - summary).compressed()
            if len(gaps) > 1 and gaps.max() <= 0.051 and table[name][row] not in keep:
                raise _undecided(table, name, row, f"is the {what} of the other rows")


def _sum_rows(columns: list[Floats]) -> tuple[Ints, bool]:
    """The rows that are sums, and whether that is too much to be chance."""
    columns = [values for values in columns if values.any()]
    if any(3 * np.abs(values).max() < abs(values.sum()) for values in columns):
        return np.zeros(0, dtype=np.intp), False  # no row comes near half of the column's sum
    parts = int(np.any(columns, axis=0).sum()) - 1
    if parts < 2:
        return np.zeros(0, dtype=np.intp), False
    sums = np.ones(len(columns[0]), dtype=bool)
    for values in columns:
        rounding = 0.005 if (values % 1).any() else 0.0
        sums &= np.isclose(values, values.sum() - values, rtol=rounding, atol=0)
    large = sum(values.sum() / 2 for values in columns) >= SMALL_SUM
    return np.flatnonzero(sums), bool(large and (parts > 2 or len(columns) > 1))


def _undecided(table: Table, name: str, row: int, reason: str) -> InputError:
    return InputError(
        f"{table.place(row, name)}: {quote(table[name][row])} {reason}. Leave it out with "
        f"{option('drop')} or, if it is a real label, say so with {option('keep')}."
    )
