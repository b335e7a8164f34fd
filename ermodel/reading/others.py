"""The columns that play no role, as values that a model can use."""

import math
from collections.abc import Iterable
from typing import Any

import pandas as pd

from ermodel.reading.cells import ANSWERS, Cells
from ermodel.reading.sources import Table
from ermodel.tables.notation import any_number


def typed_columns(table: Table, names: Iterable[str]) -> pd.DataFrame:
    """Each as numbers, as 1 and 0 for yes and no, or else as a categorical. NaN is no value."""
    columns = {name: _typed(Cells(table, [name])) for name in names if name not in table.twins}
    return pd.DataFrame(columns, index=range(len(table)))


def _typed(cells: Cells) -> Any:
    given = ~cells.missing
    texts = cells.column.take(given).texts
    if not any(math.isnan(any_number(text.removesuffix("%").rstrip())) for text in texts):
        return cells.numbers(percent=True)
    each = pd.Series(cells.column.texts[cells.column.codes]).where(given)
    if all(text.lower() in ANSWERS for text in texts):
        return each.str.lower().map(ANSWERS)
    return each.astype("category")
