"""How far assessors agree, from the grades alone: these figures hold under any model.

An assessor's repeated votes on a proposal count once, as their mean.
"""

import numpy as np
from scipy.special import stdtrit

from ermodel.arrays import Arrays, Floats, Ints
from ermodel.families.panel.pairs import Pairs, group_means

FALSE_ALARM = 0.01  # nominally; the excess is skewed, which makes false alarms far rarer


def against_colleagues(pairs: Pairs) -> Arrays:
    """For each assessor, the mean and the scatter of the gaps to the other readers' mean grade.

    Only proposals with another reader count. Positive is kinder.
    """
    assessor, _, gaps = _compared(pairs)

    def mean(values: Floats, lost: int) -> Floats:
        count = np.bincount(assessor, minlength=pairs.assessors) - lost
        return np.bincount(assessor, values, pairs.assessors) / np.where(count > 0, count, np.nan)

    gap = mean(gaps, 0)
    straying = np.sqrt(mean((gaps - gap[assessor]) ** 2, 1))
    return {"gap": np.round(gap, 12) + 0.0, "straying": np.round(straying, 12)}


def compared_reviews(pairs: Pairs) -> Ints:
    """For each assessor, how many of their proposals have another reader."""
    return np.bincount(_compared(pairs)[0], minlength=pairs.assessors)


def assigned_by_quality(pairs: Pairs) -> bool:
    """Whether the assessors' mean grades differ by more than their leniency can explain.

    Two grades by one assessor covary through leniency, and through any likeness of the proposals.
    Two gaps to the other readers covary through leniency alone. The difference gets a t test.
    """
    assessor, grade, gaps = _compared(pairs)
    count = np.bincount(assessor)
    if (several := count > 1).sum() < 2:
        return False
    raw, relative = (
        np.bincount(assessor, v) ** 2 - np.bincount(assessor, v**2) for v in (grade, gaps)
    )
    excess = (raw - relative)[several] / (count * (count - 1))[several]
    limit = -stdtrit(len(excess) - 1, FALSE_ALARM)
    return bool(excess.mean() > limit * excess.std(ddof=1) / np.sqrt(len(excess)))


def intraclass_correlation(pairs: Pairs) -> float:
    """The correlation of two assessors' grades for one proposal; NaN if the votes cannot tell.

    It is one less the ratio of two variances: between grades for the same proposal, and between
    grades in one panel that share neither proposal nor assessor. That is Shrout and Fleiss's
    ICC(2,1) if everybody reads everything, and their ICC(1,1) if nobody reads twice.
    """
    grade, proposal, panel = pairs.grade, pairs.proposal, pairs.panel[pairs.proposal]
    _, seat = np.unique(panel * pairs.assessors + pairs.assessor, return_inverse=True)
    squares, compared = _gaps(panel, grade) - _gaps(proposal, grade) - _gaps(seat, grade)
    spare = len(grade) - pairs.proposals
    rounding = 1e-12 * (pairs.votes.scale.high - pairs.votes.scale.low) ** 2
    if not (spare and compared and squares / compared > rounding):
        return np.nan
    within = _squares(proposal, grade).sum() / spare
    return float(max(0, 1 - within / (squares / compared)))


def of_average(single: float, votes: int) -> float:
    """The reliability of the mean of so many votes (Spearman and Brown)."""
    return votes * single / (1 + (votes - 1) * single)


def usual_readers(pairs: Pairs) -> int:
    """The median number of assessors on a proposal, rounded down to one that occurs."""
    return int(np.quantile(np.bincount(pairs.proposal), 0.5, method="lower"))


def _compared(pairs: Pairs) -> tuple[Ints, Floats, Floats]:
    """Where there is another reader: the assessor, the grade less its panel's mean, and the gap."""
    readers = np.bincount(pairs.proposal)[pairs.proposal]
    totals = np.bincount(pairs.proposal, pairs.grade)[pairs.proposal]
    panel, compared = pairs.panel[pairs.proposal], readers > 1
    grade = pairs.grade[compared]
    gaps = grade - (totals[compared] - grade) / (readers[compared] - 1)
    return (
        pairs.assessor[compared],
        grade - group_means(panel, pairs.grade)[panel[compared]],
        gaps,
    )


def _squares(group: Ints, values: Floats) -> Floats:
    return np.bincount(group, (values - group_means(group, values)[group]) ** 2)


def _gaps(group: Ints, values: Floats) -> Floats:
    """Over the ordered pairs within each group: half the sum of squared gaps, and their number."""
    sizes = np.bincount(group)
    return np.array([sizes @ _squares(group, values), sizes @ (sizes - 1)])
