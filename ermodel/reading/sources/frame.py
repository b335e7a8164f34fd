"""DataFrames, of any column types. They are only ever read."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ermodel.reading.sources.column import TextColumn
from ermodel.reading.sources.table import Table
from ermodel.tables.limits import check_shape
from ermodel.tables.values import text_of, texts_of

FILE = "the DataFrame"


def read_frame(frame: pd.DataFrame) -> Table:
    """The table in a DataFrame. A named index counts among its columns."""
    check_shape(FILE, *frame.shape)
    index = frame.index
    named = [
        (name, index.get_level_values(level))
        for level, name in enumerate(index.names)
        if name is not None and name not in list(frame.columns)
    ]
    items: list[tuple[object, Any]] = [*named, *frame.items()]
    numbered = not named and index.dtype.kind == "i" and index.is_unique and not index.hasnans
    rows = index.to_numpy(dtype=np.int64) if numbered else np.arange(len(frame))
    names = [" ".join(texts_of(name)).strip() for name, _ in items]
    return Table.of(FILE, "", names, [_column(values) for _, values in items], rows)


def _column(values: "pd.Series[Any] | pd.Index[Any]") -> TextColumn:
    if isinstance(values.dtype, pd.StringDtype):
        return TextColumn.of_texts(values.to_numpy(dtype=object, na_value=""))
    if values.dtype.kind in "iufb" and not isinstance(values.dtype, pd.SparseDtype):
        codes, distinct = values.array.factorize()
        texts = TextColumn.of_texts(np.array([*map(text_of, np.asarray(distinct)), ""], object))
        return replace(texts.take(codes), typed=True)  # a missing value's code is -1
    # Objects are compared as text: to Python, 1, 1.0 and True are one value and "1" another.
    return TextColumn.of_values(values.tolist())
