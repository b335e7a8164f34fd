"""The cells of one column, or of several in turn, read as numbers."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ermodel.arrays import Bools, Floats
from ermodel.errors import InputError
from ermodel.reading.log import ask
from ermodel.reading.sources import TextColumn
from ermodel.reading.sources.table import Position, Table
from ermodel.reading.sources.workbook import UNCALCULATED
from ermodel.tables.notation import any_number, doubtful_mark, number, proven_mark
from ermodel.text.wording import counted, fold, listing, option, quote

MISSING = frozenset(
    ["", "na", "n/a", "n.a.", "nan", "<na>", "null", "none", "missing", "-", "--", "–", "—", "."]
)
ANSWERS = {"yes": 1.0, "y": 1.0, "true": 1.0, "no": 0.0, "n": 0.0, "false": 0.0}
_ERROR = re.compile(rf"#N/A|#NAME\?|#(?:DIV/0|REF|VALUE|NUM|NULL|SPILL|CALC)!|{UNCALCULATED}")
# A number and its meaning, as in "8: good", "8 - good" or "8 (good)"; but not "4 (or 5)".
_LABELLED = re.compile(r"([+−-]?[\d.,]+) *(?:[:=] *[^\d ].*|[-–(] *[^\W\d]\D*)", re.DOTALL)


def is_missing(text: str) -> bool:
    return text.lower() in MISSING


@dataclass(frozen=True, eq=False)
class Cells:
    """Cell i is in row `i % len(table)` of column `names[i // len(table)]`."""

    table: Table
    names: Sequence[str]
    labelled: bool = False  # words may follow a number

    @cached_property
    def column(self) -> TextColumn:
        return TextColumn.stack([self.table[name] for name in self.names])

    @cached_property
    def coded(self) -> Bools:
        """Which cells hold one of the user's own codes for no value."""
        if not (codes := self.table.missing):
            return np.zeros(len(self.column), dtype=bool)
        known = {*map(fold, codes), *(v for v in map(any_number, codes) if not math.isnan(v))}
        return self.column.matches(lambda t: fold(t) in known or any_number(self._bare(t)) in known)

    @property
    def missing(self) -> Bools:
        return self.coded | self.column.matches(is_missing)

    def _bare(self, text: str) -> str:
        return match[1] if self.labelled and (match := _LABELLED.fullmatch(text)) else text

    def check_calculated(self) -> None:
        """Stop at a formula that has no result, be it an error or never calculated."""
        errors = "#" in "".join(self.column.texts) and self.column.matches(_ERROR.fullmatch)
        for cell in np.flatnonzero(errors & ~self.coded)[:1]:
            ask(
                f"{self.quoted(cell)} stands for a formula with no result. Correct it, or open "
                "the file in a spreadsheet, recalculate it and save it."
            )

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
        if (unread := np.isnan(values)).any():
            self.check_calculated()
            remedy = f"Correct it or, if it is a code for no value, list it in {option('missing')}."
            self.refuse(unread & ~self.missing, f"is not a number. {remedy}")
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
        texts = list(map(self._bare, texts)) if self.labelled else texts
        for code in np.unique(self.column.codes[self.coded]):
            texts[code] = ""
        joined = "".join(texts)
        if percent and "%" in joined:
            signed = self.column.matches(lambda text: text.endswith("%")) | self.missing
            self.refuse(~signed, "has no % sign, unlike other cells. Write them all one way.")
            texts = [text.removesuffix("%").rstrip() for text in texts]
        has_marks = "." in joined or "," in joined
        stored = self.column.typed or self.column.mixed
        mark = self._decimal_mark(texts, whole) if has_marks and not stored else "."
        quick = mark == "." and "_" not in joined  # float() is quick, but would accept 1_0
        values = np.array([_float(t) if quick else number(t, mark) for t in texts], dtype=float)
        unread = np.flatnonzero(np.isnan(values))
        if has_marks and proven_mark(texts[code] for code in unread):
            self.refuse(
                self.column.matches(lambda text: proven_mark([text]) not in (None, mark)),
                f"has another decimal mark than the {mark!r} elsewhere in the column. Use one.",
            )
        return np.where(np.isfinite(values), values, np.nan)[self.column.codes]

    def _decimal_mark(self, texts: Collection[str], whole: bool) -> str:
        """The column's own evidence counts first, then that of the other columns of numbers."""
        doubts = set() if (mark := proven_mark(texts)) else set(map(doubtful_mark, texts)) - {None}
        if not doubts:
            return mark or "."
        if len(marks := set(map(_shown_mark, self.table.columns.values())) - {None}) == 1:
            return str(marks.pop())
        # No program pads 1.2 to 1.200 while it writes 950 with no decimals at all.
        padded = any(text.endswith("0") for text in filter(doubtful_mark, texts))
        point = doubts == {"."} and not (padded and any(map(str.isdigit, texts)))
        if self.table.comma_locale or not (point or (doubts == {","} and whole)):
            self.refuse(
                self.column.matches(lambda text: doubtful_mark(text.removesuffix("%").rstrip())),
                "could have either three decimals or a thousands separator. Write the column "
                "without thousands separators, or give a decimal number a fourth decimal.",
            )
        return "."


def _shown_mark(column: TextColumn) -> str | None:
    """The decimal mark of a column of nothing but written numbers."""
    texts = [text for text in column.texts[:1000] if not is_missing(text)]
    mark = None if column.typed else proven_mark(texts)
    return None if not mark or any(math.isnan(number(text, mark)) for text in texts) else mark


def _float(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return number(text)
