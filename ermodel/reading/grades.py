"""Grades and their scale."""

import math
import re
from collections.abc import Set

import numpy as np

from ermodel.arrays import Bools, Floats
from ermodel.errors import InputError
from ermodel.reading.cells import MISSING, Cells
from ermodel.reading.log import Log, ask
from ermodel.reading.options import comma_list
from ermodel.reading.sources import TextColumn
from ermodel.reading.strays import strays
from ermodel.tables import Best, Scale
from ermodel.tables.notation import number, plain
from ermodel.tables.options import require_best
from ermodel.tables.values import texts_of
from ermodel.text.wording import fold, option, quote, quoted

SNSF = ("D", "C", "BC", "B", "AB", "A")
NO_VOTE = MISSING | {
    *("coi", "c.o.i.", "conflict", "conflicted", "conflictofinterest", "recused", "novote"),
    *("abstain", "abstains", "abstained", "abstention", "absent"),
}
_RANGE = re.compile(r"(-?\d+(?:\.\d+)?) *(?:-|\.\.|:|to) *([+-]?\d+(?:\.\d+)?)")
_OR = f"If it means no vote, use {option('no_vote')}; to leave out a label, {option('drop')}."

# Two numbers, the ends of a range; or letters from worst to best; or nothing.
Declared = list[float] | list[str]


def declared_scale(scale: object) -> Declared:
    """One scale of the `scale` option, checked."""
    if scale is None:
        return []
    if isinstance(scale, str):
        ends = _RANGE.fullmatch(plain(scale.strip()))
        steps = list(ends.groups()) if ends else comma_list(scale)
    else:
        steps = [] if isinstance(scale, Set) else texts_of(scale)  # a set has no order
    values = [number(step) for step in steps]
    if len(steps) > 1 and all(steps) and len(set(map(fold, steps))) == len(steps):
        if any(map(math.isnan, values)) or len(set(values)) < len(values):  # as with -0 and +0
            return steps
        if values == sorted(values) and 0 < values[-1] - values[0] < 1e100:
            return [values[0], values[-1]]
    raise InputError(
        f"{option('scale')} takes a range from low to high, such as 1-9, or distinct letters from "
        f"worst to best, such as E,D,C,B,A; not {scale!r}."
    )


def read_grades(
    cells: Cells, assessors: TextColumn, declared: Declared, best: Best | None, log: Log
) -> tuple[Floats, Scale]:
    """Each cell's grade, NaN for no vote, and the scale."""
    letters = tuple(step for step in declared if isinstance(step, str))
    words = NO_VOTE - set(map(fold, letters))
    cast = ~cells.coded & ~cells.column.matches(lambda text: fold(text) in words)
    if not cast.any():
        raise InputError(f"{cells.table.source} has no grades in {quoted(cells.names)}.")
    values = None if letters else np.where(cast, cells.lenient_numbers(), np.nan)
    if values is None or (not declared and 2 * np.isnan(values[cast]).sum() > cast.sum()):
        return _letter_grades(cells, cast, letters or _snsf_letters(cells, cast), best, log)
    cells.refuse(cast & ~(np.abs(values) < 1e100), f"is not a grade. Correct it. {_OR}")
    if {"-0", "+0"} <= set(cells.column.texts) and not declared:
        ask(
            f"{cells.table.source} has both -0 and +0. If they are two grades, list all the grades "
            f"from worst to best with {option('scale')}; if not, give the range there."
        )
    # A calculated 6.000000000000001 is 6.
    whole = values.round()
    values = np.where(np.isclose(values, whole, rtol=1e-13, atol=0), whole, values)
    best = require_best(best, cells.table.source, "grades")
    low, high = map(float, declared) if declared else _range(cells, values, assessors, log)
    cells.refuse(
        (values < low) | (values > high),
        f"is off the scale {low:g} to {high:g}. Correct it or {option('scale')}. {_OR}",
    )
    return values, Scale(low, high, best)


def _range(cells: Cells, values: Floats, assessors: TextColumn, log: Log) -> tuple[float, float]:
    """The scale where none is declared: 1 to 6, 1 to 9, or else the lowest grade to the highest."""
    cast = np.flatnonzero(~np.isnan(values))
    grades = values[cast]
    if (apart := strays(grades, assessors.codes[cast])).any():
        rest, (first, *more) = grades[~apart], cast[apart]
        others = [cells.quoted(cell).removeprefix(f"{cells.table.source}, ") for cell in more[:8]]
        who = assessors.take(cast[apart]).texts
        also = f" So it is with {len(more):,} more: {'; '.join(others)}." if more else ""
        whose = f" All are by assessor {quote(who[0])}." if more and len(who) == 1 else ""
        ask(
            f"{cells.quoted(first)} stands apart from the other grades, which run from "
            f"{rest.min() + 0:g} to {rest.max():g}.{also}{whose} Correct it, or give the true "
            f"range with {option('scale')}. {_OR}"
        )
    low, high = float(grades.min()), float(grades.max())
    if high == 9 and not ((grades > 6) & (grades < 9)).any():
        log.notes.append(f"9 was read as a grade, though none lies between 6 and 9. {_OR}")
    if low >= 1 and high <= 9:
        return 1.0, 6.0 if high <= 6 else 9.0
    log.nameless.append("The scale was taken from the lowest and highest grades.")
    log.notes.append(
        f"{log.nameless[-1]} Give the true range with {option('scale')}; if {low:g} or {high:g} "
        f"means no vote, say so with {option('no_vote')}."
    )
    return low, high


def _snsf_letters(cells: Cells, cast: Bools) -> tuple[str, ...]:
    """The SNSF's letters, if the grades are those. A to D alone could be another scale."""
    column = cells.column.take(cast)
    known = column.matches(lambda text: fold(text).upper() in SNSF)
    if {"ab", "bc"} & set(map(fold, column.texts)) and 2 * known.sum() > len(known):
        return SNSF
    raise InputError(
        f"{cells.table.source}: the grades in {quoted(cells.names, 3)} are not numbers: "
        f"{quoted(sorted(column.texts), 20)}. List them from worst to best with "
        f"{option('scale')}, such as E,D,C,B,A."
    )


def _letter_grades(
    cells: Cells, cast: Bools, letters: tuple[str, ...], best: Best | None, log: Log
) -> tuple[Floats, Scale]:
    scale = Scale(1.0, float(len(letters)), "high", letters)
    steps = {fold(plain(letter)): step for step, letter in enumerate(letters, 1)}
    known = np.array([steps.get(fold(plain(text)), np.nan) for text in cells.column.texts], float)
    values = np.where(cast, known[cells.column.codes], np.nan)
    cells.refuse(
        cast & np.isnan(values),
        f"is not on the scale {','.join(letters)}. Correct it or {option('scale')}. {_OR}",
    )
    if best == "low":
        raise InputError(
            f"Letters run from worst to best, here {','.join(letters)}, so {option('best')} "
            f"cannot be low. Leave it out; to reverse the order, reverse {option('scale')}."
        )
    if [fold(letter) for letter in letters[:2]] == ["a", "b"]:
        log.notes.append(
            f"A was read as the WORST grade. If it is the best, reverse {option('scale')}."
        )
    return values, scale
