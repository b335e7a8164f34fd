"""The cells of one column, or of several in turn, read as numbers."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from ermodel.arrays import Bools, Floats
from ermodel.errors import InputError
from ermodel.reading.sources.column import TextColumn
from ermodel.reading.sources.table import Position, Table
from ermodel.tables.notation import doubtful_mark, number, proven_mark
from ermodel.tables.wording import counted, listing, quote

MISSING = frozenset(
    ["", "na", "n/a", "n.a.", "nan", "<na>", "null", "none", "missing", "-", "--", "–", "—", "."]
)
LONGEST_MISSING = 7


def is_missing(text: str) -> bool:
    """Whether a cell says that there is no value."""
    return len(text) <= LONGEST_MISSING and text.lower() in MISSING


@dataclass(frozen=True, eq=False)
class Cells:
    """Cell i is in row `i % len(table)` of column `names[i // len(table)]`."""

    table: Table
    names: Sequence[str]

    @cached_property
    def column(self) -> TextColumn:
        """All the cells."""
        return TextColumn.stack([self.table[name] for name in self.names])

    def quoted(self, cell: Position) -> str:
        """A cell's place and text."""
        which, row = divmod(int(cell), len(self.table))
        text = self.column[cell]
        return f"{self.table.place(row, self.names[which])}: {quote(text) if text else 'a blank'}"

    def refuse(self, bad: Bools, complaint: str) -> None:
        """Refuse the first bad cell, if there is one, and say how many more there are."""
        if bad.any():
            cells = np.flatnonzero(bad)
            first = cells[np.argmin(cells % len(self.table))]
            more = f" The same goes for {counted(len(cells) - 1, 'other cell')}."
            raise InputError(f"{self.quoted(first)} {complaint}{more if len(cells) > 1 else ''}")

    def tally(self, chosen: Bools) -> str:
        """How many of the chosen cells hold each text."""
        counts = np.bincount(self.column.codes[chosen], minlength=len(self.column.texts))
        found = sorted((self.column.texts[code], counts[code]) for code in np.flatnonzero(counts))
        return listing([f"{times:,} {quote(text) if text else 'blank'}" for text, times in found])

    def numbers(self, *, whole: bool = False, percent: bool = False) -> Floats:
        """Each cell's value, NaN if missing. Any other text is refused."""
        values = self.lenient_numbers(whole=whole, percent=percent)
        unread = np.isnan(values)
        unread[unread] = ~self.column.take(unread).matches(is_missing)
        self.refuse(unread, "is not a number. Correct it, or leave it blank if there is no value.")
        self.refuse(np.abs(values) > 1e100, "is too large. Correct it, or use larger units.")
        return values

    def counts(self) -> Floats:
        """Each cell's value, which must be a whole number and not negative; NaN if missing."""
        values = self.numbers(whole=True)
        self.refuse(
            (values < 0) | (values % 1 > 0) | (values > 2**53),
            "is not a count. Give a whole number, zero or more, without separators.",
        )
        return values

    def lenient_numbers(self, *, whole: bool = False, percent: bool = False) -> Floats:
        """Each cell's value, NaN if it is not a number."""
        texts = self.column.texts.tolist()
        joined = "".join(texts)
        if percent and "%" in joined:
            signed = self.column.matches(lambda text: text.endswith("%") or is_missing(text))
            self.refuse(~signed, "has no % sign, unlike other cells. Write them all one way.")
            texts = [text.removesuffix("%").rstrip() for text in texts]
        has_marks = "." in joined or "," in joined
        stored = self.column.typed or self.column.mixed
        mark = self._decimal_mark(texts, whole) if has_marks and not stored else "."
        if mark == "." and "_" not in joined:  # float() is quick, but would accept 1_0
            values = np.fromiter(map(_float, texts), float, len(texts))
        else:
            values = np.array([number(text, mark) for text in texts], dtype=float)
        unread = np.flatnonzero(np.isnan(values))
        if has_marks and proven_mark(texts[code] for code in unread):
            self.refuse(
                self.column.matches(lambda text: proven_mark([text]) not in (None, mark)),
                f"has another decimal mark than the {mark!r} elsewhere in the column. Use one.",
            )
        return np.where(np.isfinite(values), values, np.nan)[self.column.codes]

    def _decimal_mark(self, texts: Collection[str], whole: bool) -> str:
        """The column's own evidence counts first, then that of the rest of the table."""
        if mark := proven_mark(texts):
            return mark
        doubtful = {text: doubt for text in texts if (doubt := doubtful_mark(text))}
        if not doubtful:
            return "."
        if mark := self._mark_elsewhere():
            return mark
        # No program pads 1.2 to 1.200 while it writes 950 with no decimals at all.
        padded = any(text.endswith("0") for text in doubtful) and any(map(str.isdigit, texts))
        marks = set(doubtful.values())
        usual = (marks == {"."} and not padded) or (marks == {","} and whole)
        if self.table.comma_locale or not usual:
            self.refuse(
                self.column.matches(lambda text: text.removesuffix("%").rstrip() in doubtful),
                "could have either three decimals or a thousands separator. Write the column "
                "without thousands separators, or give a decimal number a fourth decimal.",
            )
        return "."

    def _mark_elsewhere(self) -> str | None:
        """The decimal mark, if a column of nothing but numbers shows it and none differs."""
        marks = set()
        for column in self.table.columns.values():
            texts = [text for text in islice(column.texts, 1000) if not is_missing(text)]
            mark = None if column.typed else proven_mark(texts)
            if mark and not any(math.isnan(number(text, mark)) for text in texts):
                marks.add(mark)
        return marks.pop() if len(marks) == 1 else None


def _float(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return number(text)
