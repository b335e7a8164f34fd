"""Keep what a money budget may later need of the columns that play no role."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ermodel.arrays import Ints
from ermodel.reading.cells import is_missing
from ermodel.reading.sources.table import Table
from ermodel.tables.amounts import Amounts, split_money
from ermodel.tables.notation import doubtful_mark
from ermodel.tables.wording import quote

SAMPLE = 100  # distinct texts by which to judge whether a column holds amounts


@dataclass(frozen=True, eq=False)
class UnusedColumns:
    """The unused columns of a table."""

    table: Table
    names: Sequence[str]
    unit: Ints  # per row; -1 for no unit


def keep_amounts(spares: Sequence[UnusedColumns]) -> Amounts:
    """The columns that could give each unit a cost.

    Comments, and values that vary within units such as patients' numbers, are not kept: they
    would make a saved fit large, and carry into it what the user never meant to share.
    """
    columns: list[str] = []
    sources: list[str] = []
    cells, unusable = [], {}
    for spare in spares:
        for name in spare.names:
            rows = _distinct_rows(spare, name)
            if reason := _why_unusable(spare, name, rows):
                unusable[name] = reason
            else:
                cells.append(_cells(spare, name, rows, len(columns), len(sources)))
                columns.append(name)
        sources.extend(spare.table.sources)
    frame = pd.concat(cells, ignore_index=True) if cells else pd.DataFrame()
    return Amounts(frame, tuple(columns), tuple(sources), unusable)


def _distinct_rows(spare: UnusedColumns, name: str) -> Ints:
    """The first row of each of a unit's texts."""
    column = spare.table.columns[name]
    rows = np.flatnonzero((spare.unit >= 0) & ~column.matches(is_missing))
    pairs = pd.Index(spare.unit[rows] * len(column.texts) + column.codes[rows])
    return np.asarray(rows[~pairs.duplicated()])


def _why_unusable(spare: UnusedColumns, name: str, rows: Ints) -> str | None:
    table, column = spare.table, spare.table.columns[name]
    if name in table.twins:
        return f"{table.source} has two columns named {quote(name)}. Rename one."
    if rows.size and not any(split_money(column[row])[0] for row in rows[:SAMPLE]):
        return (
            f"{table.place(rows[0], name)} is not an amount, nor are the cells below. "
            "Write each cost in full, such as 250000."
        )
    texts = np.bincount(spare.unit[rows])
    if len(rows) > SAMPLE and 2 * (texts > 1).sum() > (texts > 0).sum():
        twice = rows[spare.unit[rows] == np.argmax(texts > 1)][:2]
        return (
            f"{table.places(twice)}, column {quote(name)}: two costs for the same label, "
            "as for most others. Give each one cost."
        )
    return None


def _cells(
    spare: UnusedColumns, name: str, rows: Ints, position: int, sources: int
) -> pd.DataFrame:
    # A unit with no amount keeps one blank cell, so that a refusal can point at it.
    bare = np.flatnonzero((spare.unit >= 0) & ~np.isin(spare.unit, spare.unit[rows]))
    bare = bare[~pd.Index(spare.unit[bare]).duplicated()]
    column = spare.table.columns[name].take(rows)
    rows, texts = np.concatenate([rows, bare]), column.texts
    if column.typed:  # a fourth decimal keeps a stored 1.125 from looking like thousands
        texts = np.array([text + "0" if doubtful_mark(text) else text for text in texts], object)
    return pd.DataFrame(
        {
            "column": np.full(len(rows), position),
            "unit": spare.unit[rows],
            "text": pd.array(np.append(texts[column.codes], [""] * len(bare)), dtype="str"),
            "source": spare.table.sheet[rows] + sources,
            "row": spare.table.rows[rows],
        }
    )
