"""Grades and their scale."""

import math
import re
from collections.abc import Sequence, Set

import numpy as np

from ermodel.arrays import Bools, Floats
from ermodel.errors import InputError
from ermodel.reading.cells import MISSING, Cells
from ermodel.reading.log import Log
from ermodel.reading.options import comma_list
from ermodel.tables.notation import any_number, number, plain
from ermodel.tables.options import require_best
from ermodel.tables.scale import Best, Scale
from ermodel.tables.values import texts_of
from ermodel.tables.wording import fold, option, quoted

SNSF = ("D", "C", "BC", "B", "AB", "A")
NO_VOTE = MISSING | {
    *("coi", "c.o.i.", "conflict", "conflicted", "conflictofinterest", "recused", "novote"),
    *("abstain", "abstains", "abstained", "abstention", "absent"),
}
USUAL_TOPS = (6, 9)
RARE = 0.02  # a smaller share of grades outside a usual scale may be slips
FAR = 3  # one value this far off a usual scale, however often it comes, is a code such as 99
_RANGE = re.compile(r"(-?\d+(?:\.\d+)?) *(?:-|\.\.|:|to) *(-?\d+(?:\.\d+)?)")
_OR_NO_VOTE = f"or, if it means no vote, say so with {option('no_vote')}."

# Two numbers, the ends of a range; or letters from worst to best; or nothing.
Declared = list[float] | list[str]


def declared_scale(scale: object) -> Declared:
    """The `scale` option, checked."""
    if scale is None:
        return []
    if isinstance(scale, str):
        ends = _RANGE.fullmatch(plain(scale.strip()))
        steps = list(ends.groups()) if ends else comma_list(scale)
    else:
        steps = [] if isinstance(scale, Set) else texts_of(scale)  # a set has no order
    values = [number(step) for step in steps]
    if len(steps) > 1 and all(steps) and len(set(map(fold, steps))) == len(steps):
        if any(map(math.isnan, values)):
            return steps
        if values == sorted(values) and 0 < values[-1] - values[0] < 1e100:
            return [values[0], values[-1]]
    raise InputError(
        f"{option('scale')} takes a range from low to high, such as 1-9, or distinct letters from "
        f"worst to best, such as E,D,C,B,A; not {scale!r}."
    )


def read_grades(
    cells: Cells, declared: Declared, best: Best | None, no_vote: Sequence[str], log: Log
) -> tuple[Floats, Scale]:
    """Each cell's grade, NaN for no vote, and the scale."""
    letters = tuple(step for step in declared if isinstance(step, str))
    cast = ~_no_votes(cells, no_vote, letters)
    if not cast.any():
        raise InputError(f"{cells.table.source} has no grades in {quoted(cells.names)}.")
    values = None if letters else np.where(cast, cells.lenient_numbers(), np.nan)
    if values is None or (not declared and 2 * np.isnan(values[cast]).sum() > cast.sum()):
        return _letter_grades(cells, cast, letters or _snsf_letters(cells, cast), best, log)
    unread = cast & ~(np.abs(values) < 1e100)
    cells.refuse(unread, f"is not a grade. Correct it {_OR_NO_VOTE}")
    best = require_best(best, cells.table.source, "grades")
    low, high = map(float, declared) if declared else _assumed_range(cells, values, cast, log)
    cells.refuse(
        (values < low) | (values > high),
        f"is off the scale {low:g} to {high:g}. Correct it or {option('scale')}, {_OR_NO_VOTE}",
    )
    return values, Scale(low, high, best)


def _no_votes(cells: Cells, no_vote: Sequence[str], letters: Sequence[str]) -> Bools:
    words = (NO_VOTE - set(map(fold, letters))) | set(map(fold, no_vote))
    codes = {value for value in map(any_number, no_vote) if not math.isnan(value)}
    return cells.column.matches(
        lambda text: fold(text) in words or (codes and any_number(text) in codes)
    )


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
        f"is not on the scale {','.join(letters)}. Correct it or {option('scale')}, {_OR_NO_VOTE}",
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


def _assumed_range(cells: Cells, values: Floats, cast: Bools, log: Log) -> tuple[float, float]:
    for top in USUAL_TOPS:
        outside = (values < 1) | (values > top)
        if not outside.any():
            if (values == 9).any() and not ((values > 6) & (values < 9)).any():
                log.notes.append(
                    "9 was read as a grade, though no grade lies between 6 and 9. If it means no "
                    f"vote, say so with {option('no_vote')}."
                )
            return 1.0, float(top)
        strays = values[outside]
        is_code = np.ptp(strays) == 0 and not 1 - FAR <= strays[0] <= top + FAR
        if (
            len(strays) == 1
            or len(strays) < RARE * cast.sum()
            or (is_code and not outside[cast].all())
        ):
            cells.refuse(
                outside,
                f"lies outside 1 to {top}, unlike nearly every other grade. Correct it, or give "
                f"the range with {option('scale')}, {_OR_NO_VOTE}",
            )
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    log.notes.append(
        f"The scale was taken from the lowest and highest grades. Give the true range with "
        f"{option('scale')}; if {low:g} or {high:g} means no vote, say so with {option('no_vote')}."
    )
    return low, high


def weighted_grades(cells: Cells, grades: Floats, weights: Sequence[float]) -> Floats:
    """Each row's weighted mean of its criteria, NaN if it has none of them."""
    scores = grades.reshape(len(weights), -1)
    missing = np.isnan(scores)
    cells.refuse(
        (missing & ~missing.all(axis=0)).ravel(),
        "gives no score, though the review has other criteria, and the weights would not mean the "
        f"same without it. Fill it in, clear the whole review, or change {option('criteria')}.",
    )
    total = sum(weight * score for weight, score in zip(weights, scores, strict=True))
    # Reviews with the same weighted mean must tie, whatever the rounding on the way there.
    digits = 11 - math.ceil(math.log10(max(np.nanmax(np.abs(scores)), 1e-9)))
    mean = np.round(np.asarray(total) / math.fsum(weights), digits)
    return np.asarray(np.clip(mean, np.nanmin(scores), np.nanmax(scores)))
