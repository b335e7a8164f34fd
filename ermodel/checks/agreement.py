"""How far assessors agree, from the grades alone: these figures hold under any model.

An assessor's repeated votes on a proposal count once, as their mean.
"""

import numpy as np

from ermodel.arrays import Arrays, Floats, Ints
from ermodel.families.panel.assignment import compared
from ermodel.families.panel.pairs import Pairs, group_means


def against_colleagues(pairs: Pairs) -> Arrays:
    """For each assessor, the mean and the scatter of the gaps to the other readers' mean grade.

    Only proposals with another reader count. Positive is kinder.
    """
    assessor, _, gaps = compared(pairs)

    def mean(values: Floats, lost: int) -> Floats:
        count = np.bincount(assessor, minlength=pairs.assessors) - lost
        return np.bincount(assessor, values, pairs.assessors) / np.where(count > 0, count, np.nan)

    gap = mean(gaps, 0)
    straying = np.sqrt(mean((gaps - gap[assessor]) ** 2, 1))
    return {"gap": np.round(gap, 12) + 0.0, "straying": np.round(straying, 12)}


def compared_reviews(pairs: Pairs) -> Ints:
    """For each assessor, how many of their proposals have another reader."""
    return np.bincount(compared(pairs)[0], minlength=pairs.assessors)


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


def _squares(group: Ints, values: Floats) -> Floats:
    return np.bincount(group, (values - group_means(group, values)[group]) ** 2)


def _gaps(group: Ints, values: Floats) -> Floats:
    """Over the ordered pairs within each group: half the sum of squared gaps, and their number."""
    sizes = np.bincount(group)
    return np.array([sizes @ _squares(group, values), sizes @ (sizes - 1)])
