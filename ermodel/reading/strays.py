"""Grades that stand apart from the rest: slips, codes, or marks on another scale."""

import numpy as np

from ermodel.arrays import Bools, Floats, Ints

USUAL_SCALES = ((1, 6), (1, 10), (0, 100))


def strays(grades: Floats, assessor: Ints) -> Bools:
    """Which grades call for a question. The assessors are given as numbers from 0."""
    for low, high in USUAL_SCALES:
        outside = (grades < low) | (grades > high)
        if not outside.any():
            break
        if _are_exceptions(grades, assessor, outside):
            return outside
    if grades.min() >= 1 and grades.max() <= 10:  # a harsh grade is still a grade
        return _beyond_gap(grades) & (grades > 6)
    tests = _beyond_gap(grades), _beyond_gap(-grades), _own_scale(grades, assessor)
    return next(filter(np.any, tests), tests[0])


def _are_exceptions(grades: Floats, assessor: Ints, outside: Bools) -> bool:
    """One grade, 2% of all, 10% beyond an unused grade, or a single assessor's among three."""
    share, own, rest = outside.mean(), grades[outside], grades[~outside]
    if share > 0.5:
        return False
    detached = ((own >= rest.max() + 2) | (own <= rest.min() - 2)).all()
    alone = np.ptp(assessor[outside]) == 0 and len(np.unique(assessor)) > 2
    return bool(len(own) == 1 or share <= (0.1 if detached else 0.02) or alone)


def _beyond_gap(grades: Floats) -> Bools:
    """The highest grades, if a gap as wide as the others' range lies under them."""
    values = np.unique(grades)
    below, above, gaps = values[:-1], values[1:], np.diff(values)
    start, middle = np.quantile(grades, [0.1, 0.5], method="lower")
    wide = (below >= middle) & (gaps >= below - start) & (len(grades) > 4)
    # Neither 80 among the nineties is apart, nor 0 among 50 and 100.
    wide &= gaps >= 0.4 * np.maximum(np.abs(below), np.abs(above))
    wide &= gaps > (gaps.min() if len(gaps) > 1 else 1)
    return np.asarray(grades >= above[wide].min(initial=np.inf))


def _own_scale(grades: Floats, assessor: Ints) -> Bools:
    """An assessor whose median is four times or a quarter of the others', by more than chance."""
    votes = np.bincount(assessor)
    means = np.ma.array(np.bincount(assessor, grades), mask=votes < 3) / votes
    for own in (assessor == means.argmax(), assessor == means.argmin()):
        if grades.min() >= 0 and 2 < own.sum() <= len(grades) / 2:
            median, rest = np.median(grades[own]), grades[~own]
            low, high = sorted([median, np.median(rest)])
            as_far = min((rest <= median).mean(), (rest >= median).mean())
            if high > 4 * low and as_far ** (own.sum() / 2) * len(votes) < 0.001:
                return np.asarray(own)
    return np.zeros(len(grades), dtype=bool)
