"""Tell the assessors' columns of a wide sheet of votes from its other columns."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from ermodel.errors import InputError
from ermodel.reading.cells import is_missing
from ermodel.reading.log import Log
from ermodel.reading.options import comma_list
from ermodel.reading.roles import SYNONYMS, expand, key, matching
from ermodel.reading.series import describes_row, rough_numbers, series_columns, stranger
from ermodel.reading.sources.table import Table
from ermodel.tables.notation import any_number
from ermodel.tables.wording import option, quote, quoted

OPTION = "assessor_columns"
MOST_OWN_WORDS = 6  # letter grades and codes that only one assessor happens to use
_STEMS = {"assessor", "grade", "score", "vote", "review", "a", "j", "r", "v"}
_STEMS.update(SYNONYMS["assessor"].split())
_NUMBERED = re.compile(r"(\D*?)#?\d+(?:score|grade)?")
_LETTERED = re.compile(r"(\w{4,})[ _-][a-z]", re.IGNORECASE)


def stem(name: str) -> str | None:
    """The word before the number in a name such as 'Reviewer 2' or 'Reviewer B'."""
    match = _NUMBERED.fullmatch(key(name)) or _LETTERED.fullmatch(name)
    return key(match[1]) if match else None


def numbered_assessors(names: Sequence[str]) -> list[str]:
    """The columns named like voter1, voter2, ..., if there is just one such series."""
    found = [name for name in names if stem(name) in _STEMS]
    return found if len(found) > 1 and len(set(map(stem, found))) == 1 else []


def are_slots(names: Collection[str]) -> bool:
    """Whether these are a few numbered places, which each proposal may fill with other people."""
    stems = set(map(stem, names))
    return 2 <= len(names) <= 4 and len(stems) == 1 and None not in stems


def possible_assessors(patterns: Sequence[str], names: Sequence[str]) -> set[str]:
    """The columns that the patterns take in, but for a Title or an Amount that merely matches."""
    parts = [*patterns, *comma_list(patterns)]
    named = {name for part in parts for name in matching(part, names)}
    matched = {name for part in parts for name in expand(part, names)}
    return named | {name for name in matched if not describes_row(name)}


def assessor_columns(
    table: Table, patterns: Sequence[str], taken: Collection[str], log: Log
) -> list[str]:
    """The columns that hold grades: those asked for, or else a numbered series."""
    free = [name for name in table.columns if name not in taken]
    if patterns:
        found = series_columns(table, OPTION, patterns, taken, log)
        trusted = [name for part in comma_list(patterns) for name in matching(part, found)]
        _check_texts(table, found, trusted)
        _check_ranges(table, found, trusted)
    else:
        found = numbered_assessors(free)
        _check_leftovers(table, found, [name for name in free if name not in found])
    if not found:
        raise InputError(f"{table.source}: name the columns of grades with {option(OPTION)}.")
    matched = {*found, *(name for pattern in patterns for name in expand(pattern, free))}
    if others := [
        name for name in free if name not in matched and table.columns[name].filled.any()
    ]:
        log.left_out.append(f"Columns not read as assessors: {quoted(others, 30)}.")
    return found


def _check_leftovers(table: Table, found: list[str], others: list[str]) -> None:
    """Ask about a column outside the series that holds grades too, such as Chair."""
    grades = {text for name in found for text in table[name].texts if not is_missing(text)}
    top = max((value for value in map(any_number, grades) if value > 0), default=0)
    for name in others:
        texts = [text for text in table.columns[name].texts if not is_missing(text)]
        alike = sum(text in grades or 0 < any_number(text) <= 1.5 * top for text in texts)
        if not describes_row(name) and 2 * alike > len(texts):
            raise InputError(
                f"{table.source}: column {quote(name)} may hold grades, like {quoted(found, 3)}. "
                f"Say which columns are assessors with {option(OPTION)}."
            )


def _check_texts(table: Table, found: list[str], trusted: list[str]) -> None:
    """Refuse a matched column of names or titles: many words that no other column has."""
    uses = Counter(text for name in found for text in table[name].texts)
    for name in found:
        own = [text for text in table[name].texts if uses[text] == 1]
        words = np.isnan([any_number(text) for text in own]).sum()
        if name not in trusted and len(found) > 1 and words > MOST_OWN_WORDS:
            raise stranger(table, OPTION, name, f"holds text such as {quote(max(own, key=len))}")


def _check_ranges(table: Table, found: list[str], trusted: list[str]) -> None:
    """Refuse a matched column of yes-or-no decisions, or of numbers far above all the grades."""
    seen = {name: np.unique(rough_numbers(table, name)) for name in found}
    seen = {name: kept for name, values in seen.items() if (kept := values[~np.isnan(values)]).size}
    if len(seen) < 3:
        return
    usual_top = np.median([values[-1] for values in seen.values()])
    with_zero = [name for name, values in seen.items() if 0 in values]
    for name, values in seen.items():
        if name in trusted or stem(name) in _STEMS:
            continue
        if values.tolist() == [0, 1] and with_zero == [name] and usual_top > 1:
            raise stranger(table, OPTION, name, "holds only 0 and 1")
        if values[-1] > 3 * usual_top > 0 and np.median(values) > usual_top and len(values) > 3:
            raise stranger(table, OPTION, name, "holds much larger numbers than the others")
