"""Wide sheets: a series of columns, one for each assessor or visit."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from ermodel.arrays import Floats
from ermodel.errors import InputError
from ermodel.reading.log import Log
from ermodel.reading.roles import expand, key, matching, no_column
from ermodel.reading.sources.table import Table
from ermodel.tables.notation import any_number
from ermodel.tables.wording import option, quote, quoted

# Words in the name of a column that sums up a row, or describes it.
_SUMMARY = (
    "mean|average|avg|median|total|sum|sd|std|stdev|rank|ranking|overall|final|consensus|"
    "fund|funded|funding|award|awarded|decision|outcome|result|status|amount|cost|budget|requested|"
    "title|comments?|notes?|remarks?|year|date|effort|position|reviews|votes"
)
_NOT_A_MEMBER = re.compile(rf"(?<![a-z])(?:{_SUMMARY})(?![a-z])")
_BY_DROP = {"assessor_columns": f", leave the column out with {option('drop')}"}
ENOUGH_ROWS = 5  # for a column to equal the mean of the others by more than chance


def describes_row(name: str) -> bool:
    """Whether a column's name says that it is about the row as a whole, as Mean and Fund do."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return bool(_NOT_A_MEMBER.search(spaced)) and not name[-1].isdigit()


def series_columns(
    table: Table, name: str, patterns: Sequence[str], taken: Collection[str], log: Log
) -> list[str]:
    """The columns that an option means. One named in full is taken on trust; a match is checked."""
    free = [column for column in table.columns if column not in taken]
    parts = [p for text in patterns for p in ([text] if matching(text, free) else text.split(","))]
    found, trusted = [], set()
    for part in map(str.strip, parts):
        if not (columns := expand(part, free)):
            raise no_column(table, part, name)
        found += columns
        trusted.update(matching(part, free))
    found = list(dict.fromkeys(found))
    if others := [column for column in found if column not in trusted and describes_row(column)]:
        log.left_out.append(
            f"Columns left out as being about the whole row: {quoted(others)}. To read one, "
            f"name it in full in {option(name)}."
        )
    found = [column for column in found if column not in others]
    if not found:
        raise no_column(table, patterns[0], name)
    _check_strangers(table, name, found, trusted)
    return found


def _check_strangers(table: Table, name: str, columns: list[str], trusted: set[str]) -> None:
    """Refuse a matched column that holds the sum or the mean of the others, or has no name."""
    doubted = [column for column in columns if column not in trusted]
    unnumbered = [column for column in columns if not re.search(r"\d", column)]
    for column in doubted:
        # Beside y1, y2 and y3, a column y is a coordinate; but a chair may sit among voters.
        if name not in _BY_DROP and unnumbered == [column] and len(columns) > 2:
            raise stranger(table, name, column, "is not numbered like the others")
        if re.fullmatch(r"\(column \d+\)|Unnamed: \d+", column):
            raise stranger(table, name, column, "has no name")
        if re.fullmatch(r"(?:min|max)(?:imum)?(?:score|grade|count)?", key(column)):
            raise stranger(table, name, column, "could be a person or a summary")
    if len(columns) < 3 or not doubted:
        return
    total, present, squares = np.zeros((3, len(table)))
    for column in columns:
        values = rough_numbers(table, column)
        total += np.nan_to_num(values)
        squares += np.nan_to_num(values) ** 2
        present += ~np.isnan(values)
    for column in doubted:
        values = rough_numbers(table, column)
        rows = ~np.isnan(values) & (present > 2)
        own, rest, others = values[rows], (total - values)[rows], present[rows] - 1
        differ = (squares[rows] - own**2) / others - (rest / others) ** 2 > 1e-9
        if differ.sum() >= ENOUGH_ROWS and np.allclose(own, rest):
            raise stranger(table, name, column, "is the sum of the others")
        if differ.sum() >= ENOUGH_ROWS and np.allclose(own, rest / others, rtol=0, atol=0.051):
            raise stranger(table, name, column, "is the mean of the others")


def rough_numbers(table: Table, name: str) -> Floats:
    """A column's values, NaN where there is no number: enough to tell what kind of column it is."""
    column = table[name]
    values = np.array([any_number(text) for text in column.texts], dtype=float)
    return values.clip(-1e100, 1e100)[column.codes]


def stranger(table: Table, name: str, column: str, reason: str) -> InputError:
    """The refusal for a column that a pattern took in, and that seems not to belong."""
    return InputError(
        f"{table.source}: column {quote(column)} {reason}, so it may not belong in "
        f"{option(name)}. Narrow that option{_BY_DROP.get(name, '')} or, if the column does "
        "belong, add its name in full."
    )
