"""How far assessors agree, from the grades alone: these figures hold under any model.

An assessor's repeated votes on a proposal count once, as their mean.
"""

import numpy as np

from ermodel.arrays import Arrays, Floats, Ints
from ermodel.models.panel.design import Design, group_means


def against_colleagues(design: Design) -> Arrays:
    """For each assessor, the mean and the scatter of the gaps to the other readers' mean grade.

    Only proposals with another reader count. Positive is kinder.
    """
    readers = np.bincount(design.proposal)[design.proposal]
    totals = np.bincount(design.proposal, design.grade)[design.proposal]
    compared = readers > 1
    grade, assessor = design.grade[compared], design.assessor[compared]
    gaps = grade - (totals[compared] - grade) / (readers[compared] - 1)

    def mean(values: Floats, lost: int) -> Floats:
        count = np.bincount(assessor, minlength=design.assessors) - lost
        return np.bincount(assessor, values, design.assessors) / np.where(count > 0, count, np.nan)

    gap = mean(gaps, 0)
    straying = np.sqrt(mean((gaps - gap[assessor]) ** 2, 1))
    return {"gap": np.round(gap, 12) + 0.0, "straying": np.round(straying, 12)}


def intraclass_correlation(design: Design) -> float:
    """The correlation of two assessors' grades for one proposal; NaN if the votes cannot tell.

    It is one less the ratio of two variances: between grades for the same proposal, and between
    grades in one panel that share neither proposal nor assessor. That is Shrout and Fleiss's
    ICC(2,1) if everybody reads everything, and their ICC(1,1) if nobody reads twice.
    """
    grade, proposal, panel = design.grade, design.proposal, design.panel[design.proposal]
    _, seat = np.unique(panel * design.assessors + design.assessor, return_inverse=True)
    squares, pairs = _gaps(panel, grade) - _gaps(proposal, grade) - _gaps(seat, grade)
    spare = len(grade) - design.proposals
    rounding = 1e-12 * (design.votes.scale.high - design.votes.scale.low) ** 2
    if not (spare and pairs and squares / pairs > rounding):
        return np.nan
    within = _squares(proposal, grade).sum() / spare
    return float(max(0, 1 - within / (squares / pairs)))


def of_average(single: float, votes: int) -> float:
    """The reliability of the mean of so many votes (Spearman and Brown)."""
    return votes * single / (1 + (votes - 1) * single)


def usual_readers(design: Design) -> int:
    """The median number of assessors on a proposal, rounded down to one that occurs."""
    return int(np.quantile(np.bincount(design.proposal), 0.5, method="lower"))


def _squares(group: Ints, values: Floats) -> Floats:
    return np.bincount(group, (values - group_means(group, values)[group]) ** 2)


def _gaps(group: Ints, values: Floats) -> Floats:
    """Over the ordered pairs within each group: half the sum of squared gaps, and their number."""
    sizes = np.bincount(group)
    return np.array([sizes @ _squares(group, values), sizes @ (sizes - 1)])
