"""Split delimited text into columns without making a Python string of every cell."""

import io
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ermodel.reading.sources.column import TextColumn

MANY_CELLS = 10_000_000  # beyond this, narrower slots save memory


def split_cells(data: bytes, separator: str, rows: int, width: int) -> list[TextColumn]:
    """The columns of UTF-8 text that has no NUL, with short rows padded by blanks."""
    # A full first row tells pandas the width, whatever titles or blank lines follow.
    data = (separator.join(map(str, range(width))) + "\n").encode() + data
    slot = np.dtype("S8" if rows * width > MANY_CELLS else "S32")
    frame = _read(data, separator, slot)
    columns = {name: _from_slots(np.ascontiguousarray(frame[name], slot)) for name in frame.columns}
    if long := [name for name, column in columns.items() if column is None]:
        frame = _read(data, separator, np.dtype(object), long)
    return [
        TextColumn.of_texts(frame[name].to_numpy()) if column is None else column
        for name, column in columns.items()
    ]


def _read(
    data: bytes, separator: str, dtype: np.dtype[Any], columns: list[str] | None = None
) -> pd.DataFrame:
    return pd.read_csv(
        io.BytesIO(data),
        sep=separator,
        dtype=dtype,
        usecols=columns,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
        index_col=False,
    )


def _from_slots(cells: NDArray[Any]) -> TextColumn | None:
    """A column from bytes of fixed width; None if a cell fills its slot, and so may be cut."""
    if cells.view(np.uint8)[cells.itemsize - 1 :: cells.itemsize].any():
        return None
    # Eight bytes at a time are one integer, which hashes many times as fast as a string.
    first, *rest = cells.view(np.uint64).reshape(len(cells), -1).T
    codes = pd.factorize(first)[0]
    for word in rest:
        if not word.any():
            break
        part, distinct = pd.factorize(word)
        codes = pd.factorize(codes * len(distinct) + part)[0]
    example = np.empty(codes.max() + 1, dtype=np.intp)
    example[codes] = np.arange(len(cells))
    return TextColumn.of_codes(codes, b"\0".join(cells[example].tolist()).decode().split("\0"))
