"""A column of text, held as its distinct values so that each is examined only once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ermodel.arrays import Bools, Ints
from ermodel.tables.values import text_of, tidy

Texts = NDArray[np.object_]


@dataclass(frozen=True, eq=False)
class TextColumn:
    """Row i holds `texts[codes[i]]`. The texts are distinct, and every one is in use."""

    texts: Texts
    codes: Ints
    typed: bool = False  # every decimal was stored as a number, not as text
    mixed: bool = False  # some were, and some were not

    @classmethod
    def of_texts(cls, cells: NDArray[Any]) -> "TextColumn":
        codes, distinct = pd.factorize(cells)
        texts = distinct.tolist()
        joined = "".join(texts)
        tidied = list(map(str.strip if joined.isascii() and "\0" not in joined else tidy, texts))
        if tidied == texts:
            return cls(distinct, codes)
        merged, distinct = pd.factorize(np.array(tidied, dtype=object))
        return cls(distinct, merged[codes])

    @classmethod
    def of_values(cls, cells: Sequence[object]) -> "TextColumn":
        column = cls.of_texts(np.array([tidy(text_of(cell)) for cell in cells], dtype=object))
        written = {cell for cell in cells if isinstance(cell, str)}
        if not any("." in text or "," in text for text in written):
            return replace(column, typed=True)
        return replace(column, mixed=any(isinstance(c, float) and "." in text_of(c) for c in cells))

    @classmethod
    def stack(cls, columns: Sequence["TextColumn"]) -> "TextColumn":
        if len(columns) == 1:
            return columns[0]
        merged, texts = pd.factorize(np.concatenate([column.texts for column in columns]))
        starts = np.cumsum([0, *(len(column.texts) for column in columns[:-1])])
        codes = [merged[start + part.codes] for start, part in zip(starts, columns, strict=True)]
        typed = all(column.typed for column in columns)
        stored = (c.mixed or (c.typed and "." in "".join(c.texts)) for c in columns)
        return cls(texts, np.concatenate(codes), typed, mixed=not typed and any(stored))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int | np.integer[Any]) -> str:
        return str(self.texts[self.codes[row]])

    @property
    def filled(self) -> Bools:
        return np.asarray(self.texts != "")[self.codes]

    def matches(self, test: Callable[[str], object]) -> Bools:
        return np.fromiter(map(test, self.texts), bool, len(self.texts))[self.codes]

    def put(self, rows: Bools, text: str) -> "TextColumn":
        """The column with this text in these rows."""
        codes, texts = pd.factorize(np.where(rows, text, self.texts[self.codes]))
        return replace(self, texts=texts, codes=codes)

    def take(self, rows: Ints | Bools | slice) -> "TextColumn":
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.texts)) > 0
        return replace(self, texts=self.texts[used], codes=(np.cumsum(used) - 1)[codes])
