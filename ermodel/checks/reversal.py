"""Assessors who seem to have read the scale upside down, from the grades alone.

Such an assessor disagrees with the other readers about the order of the proposals, and their
level fits the others' better once it is reflected. Each gives a likelihood ratio for "reversed".
Neither is enough alone in most calls: few proposals fix an order, and some people are just harsh.
"""

import numpy as np

from ermodel.arrays import Bools, Floats, Ints
from ermodel.families.panel.pairs import Pairs, group_means
from ermodel.tables import Votes

ODDS = 2  # against there being such an assessor, shared out among those who can be judged
FEWEST = 4  # proposals with another reader, for a correlation to have a standard error
VARIETY = 0.15  # the SD of the assessors' true correlations with the others, as Fisher's z
UNRELATED = 0.1  # the odds of an assessor whose grades have nothing to do with the others'


def reversed_assessors(votes: Votes) -> Ints:
    """Their positions, the clearest first. Each is set aside before the rest are judged again."""
    pairs = Pairs(votes)
    counted = np.ones(len(pairs.grade), dtype=bool)
    found: list[int] = []
    while (evidence := _log_odds(pairs, counted)).max() > 0:
        found.append(int(evidence.argmax()))
        counted &= pairs.assessor != found[-1]
    return np.array(found, dtype=int)


def _log_odds(pairs: Pairs, counted: Bools) -> Floats:
    """For each assessor, of a reversed scale, by the `counted` pairs; -inf if it cannot be."""
    readers = np.bincount(pairs.proposal, counted)[pairs.proposal]
    compared = counted & (readers > 1)
    colleagues = readers[compared] - 1
    each = _ByAssessor(pairs.assessor[compared], pairs.assessors)
    judged = each.count >= FEWEST
    if not judged.any():
        return np.full(pairs.assessors, -np.inf)

    def of_others(values: Floats) -> Floats:
        totals = np.bincount(pairs.proposal, values * counted)[pairs.proposal]
        return np.asarray((totals - values)[compared] / colleagues)

    grade, plain = pairs.grade, _less_levels(pairs)
    mirrored, others = grade.min() + grade.max() - grade, of_others(grade)
    with np.errstate(divide="ignore", invalid="ignore"):  # NaN is an assessor who cannot be judged
        correlation = each.correlation(plain[compared], of_others(plain))
        usual = _usual_correlation(each, plain[compared], of_others(plain), colleagues)
        odds = _of_order(correlation, usual, each.count) - np.log(ODDS * judged.sum())
        odds += _of_level(each, grade[compared] - others, mirrored[compared] - others, judged)
    return np.where(judged & (correlation < 0) & np.isfinite(odds), odds, -np.inf)


def _less_levels(pairs: Pairs) -> Floats:
    """Each grade less the mean of its assessor, or of its panel if the assessor read few."""
    panel, assessor = pairs.panel[pairs.proposal], pairs.assessor
    grade = pairs.grade - group_means(panel, pairs.grade)[panel]
    return grade - (group_means(assessor, grade) * (np.bincount(assessor) >= FEWEST))[assessor]


class _ByAssessor:
    """Figures for each assessor, of values that are given for each pair."""

    def __init__(self, assessor: Ints, assessors: int) -> None:
        self.assessor, self.count = assessor, np.bincount(assessor, minlength=assessors)

    def total(self, values: Floats) -> Floats:
        return np.bincount(self.assessor, values, len(self.count))

    def mean(self, values: Floats) -> Floats:
        return self.total(values) / self.count

    def centred(self, values: Floats) -> Floats:
        return values - self.mean(values)[self.assessor]

    def correlation(self, one: Floats, other: Floats) -> Floats:
        """0 where either does not vary, but for rounding."""
        least = 1e-12 * np.mean(one**2 + other**2)
        one, other = self.centred(one), self.centred(other)
        spreads = (self.total(one**2) + least) * (self.total(other**2) + least)
        return np.round(self.total(one * other) / np.sqrt(spreads), 6)


def _usual_correlation(
    each: _ByAssessor, own: Floats, others: Floats, colleagues: Floats
) -> Floats:
    """What a sound assessor in each one's place would show, by the votes of everybody else."""

    def of_rest(values: Floats, weights: Floats, ends: int) -> Floats:
        total = (values * weights).sum() - ends * each.total(values * weights)
        return np.asarray(total / (weights.sum() - ends * each.total(weights)))

    # A product of two grades is lost if the assessor gave either of them.
    shared, whole = of_rest(own * others, colleagues, 2), of_rest(own**2, np.ones_like(own), 1)
    single = np.clip(shared / whole, 0, 1)
    return np.asarray(single / np.sqrt(single + (1 - single) / each.mean(colleagues)))


def _of_order(correlation: Floats, usual: Floats, count: Ints) -> Floats:
    seen, expected = (np.arctanh(np.clip(r, -0.9, 0.9)) for r in (correlation, usual))
    variance = 1 / (count - 3) + VARIETY**2
    against, along, unrelated = (
        -((seen - z) ** 2) / (2 * variance) for z in (-expected, expected, 0)
    )
    return np.asarray(against - np.logaddexp(along, unrelated + np.log(UNRELATED)))


def _of_level(each: _ByAssessor, gaps: Floats, if_reflected: Floats, judged: Bools) -> Floats:
    """Mean gaps to the other readers follow a t with 3 degrees of freedom: some are far out."""
    gap = each.mean(gaps)
    between = (1.4826 * np.median(np.abs(gap[judged]))) ** 2
    variance = between + np.mean(each.centred(gaps) ** 2) / each.count
    ratio = (3 * variance + gap**2) / (3 * variance + each.mean(if_reflected) ** 2)
    return np.asarray(2 * np.log(ratio))
