"""Keep what a money budget may later need of the columns that play no role."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ermodel.arrays import Ints
from ermodel.reading.cells import is_missing
from ermodel.reading.sources import Table
from ermodel.tables.amounts import Amounts, split_money
from ermodel.tables.notation import doubtful_mark
from ermodel.text.wording import quote

SAMPLE = 100  # distinct texts by which to judge whether a column holds amounts


def keep_amounts(tables: Sequence[tuple[Table, Ints]]) -> Amounts:
    """The columns that could give each unit a cost. Each table comes with its rows' units.

    Comments, and values that vary within units such as patients' numbers, are not kept: they
    would make a saved fit large, and carry into it what the user never meant to share.
    """
    columns: list[str] = []
    sources: list[str] = []
    cells, unusable = [], {}
    for table, unit in tables:
        for name, column in table.columns.items():
            rows = np.flatnonzero(~column.matches(is_missing))
            rows = rows[~pd.Index(unit[rows] * len(table) + column.codes[rows]).duplicated()]
            if reason := _why_unusable(table, name, unit, rows):
                unusable[name] = reason
                continue
            # A fourth decimal keeps a stored 1.125 from looking like thousands.
            texts = [t + "0" if column.typed and doubtful_mark(t) else t for t in column.texts]
            # A unit with no amount keeps one blank cell, so that a refusal can point at it.
            bare = np.flatnonzero(~np.isin(unit, unit[rows]) & ~pd.Index(unit).duplicated())
            own = np.append(np.array(texts, dtype=object)[column.codes[rows]], [""] * len(bare))
            rows = np.concatenate([rows, bare])
            what = {"column": len(columns), "unit": unit[rows], "text": pd.array(own, dtype="str")}
            place = {"source": table.sheet[rows] + len(sources), "row": table.rows[rows]}
            cells.append(pd.DataFrame(what | place))
            columns.append(name)
        sources.extend(table.sources)
    frame = pd.concat(cells, ignore_index=True) if cells else pd.DataFrame()
    return Amounts(frame, tuple(columns), tuple(sources), unusable)


def _why_unusable(table: Table, name: str, unit: Ints, rows: Ints) -> str | None:
    """Judged by the first row of each of a unit's texts."""
    if name in table.twins:
        return f"{table.source} has two columns named {quote(name)}. Rename one."
    if rows.size and not any(split_money(table[name][row])[0] for row in rows[:SAMPLE]):
        return (
            f"{table.place(rows[0], name)} is not an amount, nor are the cells below. "
            "Write each cost in full, such as 250000."
        )
    texts = np.bincount(unit[rows])
    if len(rows) > SAMPLE and 2 * (texts > 1).sum() > (texts > 0).sum():
        twice = table.places(rows[unit[rows] == np.argmax(texts > 1)][:2])
        return f"{twice}, column {quote(name)}: two costs for the same label. Give each one cost."
    return None
