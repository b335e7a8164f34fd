"""Wide sheets: a series of columns, one for each assessor, proposal or visit."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, repeat

import numpy as np

from ermodel.arrays import Floats
from ermodel.errors import InputError
from ermodel.reading.log import Log
from ermodel.reading.options import comma_list
from ermodel.reading.roles import SYNONYMS, expand, key, matching, no_column, words_of
from ermodel.reading.sources import Table
from ermodel.tables.notation import any_number
from ermodel.text.wording import option, quote, quoted

# Words in the name of a column that sums up a row, or describes it.
_SUMMARY = re.compile(
    "mean|average|avg|median|total|sum|sd|std|stdev|rank|ranking|overall|final|consensus|"
    "fund|funded|funding|award|awarded|decision|outcome|result|status|amount|cost|budget|requested|"
    "title|comments?|notes?|remarks?|year|date|timestamp|effort|position|reviews|votes"
)
_UNCLEAR = re.compile(r"\(column\d+\)|unnamed:\d+|(?:min|max)(?:imum)?(?:score|grade|count)?")
_NUMBERED = re.compile(r"(\D*?)#?\d+(?:score|grade)?")
_LETTERED = re.compile(r"(\w{4,})[ _-][a-z]", re.IGNORECASE)
_ASSESSOR = {"assessor", "grade", "score", "vote", "review", *"ajrv", *SYNONYMS["assessor"].split()}
ENOUGH_ROWS = 5  # for a column to equal the mean of the others by more than chance


def describes_row(name: str) -> bool:
    """Whether a column's name says that it is about the row as a whole, as Mean and Fund do."""
    return any(map(_SUMMARY.fullmatch, words_of(name))) and not name.rstrip("]")[-1].isdigit()


def stem(name: str) -> str | None:
    """The word before the number in a name such as 'Reviewer 2' or 'Reviewer B'."""
    match = _NUMBERED.fullmatch(key(name)) or _LETTERED.fullmatch(name)
    return key(match[1]) if match else None


def numbered_assessors(names: Sequence[str]) -> list[str]:
    """The columns named like voter1, voter2, ..., if there is just one such series."""
    found = [name for name in names if stem(name) in _ASSESSOR]
    return found if len(found) > 1 and len(set(map(stem, found))) == 1 else []


def members(patterns: Sequence[str], names: Sequence[str]) -> tuple[list[str], list[str]]:
    """The columns that the patterns take in; and those of them that only a wildcard matched."""
    named = {name for part in (*patterns, *comma_list(patterns)) for name in matching(part, names)}
    matched = dict.fromkeys(name for pattern in patterns for name in expand(pattern, names))
    # A form's grid heads every column with the same question, whatever words that has.
    heads = Counter(name.partition("[")[0] for name in matched)
    grid = {name for name in matched if heads[name.partition("[")[0]] > 1}
    found = [name for name in matched if name in named or name in grid or not describes_row(name)]
    return found, [name for name in found if name not in named]


def series_columns(
    table: Table, name: str, patterns: Sequence[str], taken: Collection[str], log: Log
) -> list[str]:
    """The columns that an option means. One named in full is taken on trust; a match is checked."""
    free = [column for column in table.columns if column not in taken]
    found, doubted = members(patterns, free)
    for part in comma_list([text for text in patterns if not matching(text, free)]):
        if not (found and expand(part, free)):
            raise no_column(table, part, name)
    if others := [c for pattern in patterns for c in expand(pattern, free) if c not in found]:
        log.left_out.append(
            f"Columns left out as being about the whole row: {quoted(others)}. To read one, "
            f"name it in full in {option(name)}."
        )
    # A proposal may well be called The Cost of Care.
    titles = [c for c in others if name == "proposal_columns" and len(words_of(c)) > 2]
    odd = _strangers(table, found, doubted, grades=name.endswith("columns"))
    for column, reason in chain(zip(titles, repeat("could be a title or a summary")), odd):
        raise InputError(
            f"{table.source}: column {quote(column)} {reason}, so it may not belong in "
            f"{option(name)}. Narrow that option or, among votes, leave the column out with "
            f"{option('drop')}. If it does belong, add its name in full."
        )
    return found


def _strangers(
    table: Table, columns: list[str], doubted: list[str], grades: bool
) -> Iterator[tuple[str, str]]:
    """The doubted columns that are unlike the others, each with the reason."""
    for name in filter(lambda name: _UNCLEAR.fullmatch(key(name)), doubted):
        yield name, "could be a person or a summary"
    if len(columns) < 3 or not doubted:
        return
    values = {name: rough_numbers(table, name) for name in columns}
    total, squares = (sum(np.nan_to_num(v) ** power for v in values.values()) for power in (1, 2))
    others = np.maximum(sum(~np.isnan(v) for v in values.values()) - 1, 1)
    unnumbered = [name for name in columns if not re.search(r"\d", name)]
    with_zero = [name for name in columns if 0 in values[name]]
    for name in doubted:
        own = values[name]
        mean = (total - own) / others
        rows = ~np.isnan(own) & (others > 1)
        telling = (rows & ((squares - own**2) / others - mean**2 > 1e-9)).sum() >= ENOUGH_ROWS
        if telling and np.allclose(own[rows], (total - own)[rows]):
            yield name, "is the sum of the others"
        if telling and np.allclose(own[rows], mean[rows], rtol=0, atol=0.051):
            yield name, "is the mean of the others"
        # Beside y1, y2 and y3, a column y is a coordinate; but a chair may sit among voters.
        if not grades and unnumbered == [name]:
            yield name, "is not numbered like the others"
        if grades and with_zero == [name] and stem(name) is None and set(own[rows]) == {0, 1}:
            yield name, "holds only 0 and 1"


def rough_numbers(table: Table, name: str) -> Floats:
    """A column's values, NaN where there is no number: enough to tell what kind of column it is."""
    column = table[name]
    values = np.array([any_number(text) for text in column.texts], dtype=float)
    return values.clip(-1e100, 1e100)[column.codes]
