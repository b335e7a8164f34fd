"""The columns that a policy speaks of: those joined with `info`, and each criterion's average."""

import math
from collections.abc import Collection, Sequence

import pandas as pd

from ermodel.errors import InputError
from ermodel.tables.amounts import read_amount, split_money
from ermodel.tables.notation import number, proven_mark
from ermodel.tables.values import text_of
from ermodel.text.wording import fold, nearest, option, quote, quoted

BLANKS = frozenset(["", "n/a", "nan", "<na>", "null", "-", "--", "?"])  # NA is also Namibia


def column_texts(info: pd.DataFrame, column: str, wanted_by: str) -> list[str]:
    """Each unit's cell as text, empty where it has no value. The name's case does not count."""
    names = [str(name) for name in info]
    found = [column] if column in names else [n for n in names if fold(n) == fold(column)]
    if len(found) != 1:
        others = f" There are {quoted(names, 30)}.{nearest(column, names)}" if names else ""
        raise InputError(
            f"There is no column {quote(column)} for {option(wanted_by)}.{others} A table with a "
            f"row for each proposal can be joined with {option('info')}, when fitting."
        )
    return ["" if fold(text) in BLANKS else text for text in map(text_of, info[found[0]].tolist())]


def numbers(texts: Sequence[str]) -> list[float]:
    """The cells of one column, under the decimal mark that it shows; NaN where that is unclear."""
    digits = [split_money(text)[0] for text in texts]
    mark = proven_mark(digits)
    return [number(own, mark) if mark else read_amount(own) if own else math.nan for own in digits]


def absent(values: Collection[str], texts: Sequence[str], column: str) -> list[str]:
    """A sentence for each of the values that no proposal has."""
    known = {fold(text): text for text in texts if text}
    return [
        f"No proposal has {quote(value)} in the column {quote(column)}, which holds "
        f"{quoted(sorted(known.values())) or 'nothing'}."
        for value in values
        if value and fold(value) not in known
    ]
