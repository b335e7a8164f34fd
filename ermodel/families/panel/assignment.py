"""Whether proposals were dealt out to assessors by quality, which could pass for leniency."""

import numpy as np
from scipy.special import stdtrit

from ermodel.arrays import Floats, Ints
from ermodel.families.panel.pairs import Pairs, group_means

FALSE_ALARM = 0.01  # nominally; the excess is skewed, which makes false alarms far rarer


def compared(pairs: Pairs) -> tuple[Ints, Floats, Floats]:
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


def assigned_by_quality(pairs: Pairs) -> bool:
    """Whether the assessors' mean grades differ by more than their leniency can explain.

    Two grades by one assessor covary through leniency, and through any likeness of the proposals.
    Two gaps to the other readers covary through leniency alone. The difference gets a t test.
    """
    excess = np.subtract(*_covariances(pairs))
    if len(excess) < 2:
        return False
    limit = -stdtrit(len(excess) - 1, FALSE_ALARM)
    return bool(excess.mean() > limit * excess.std(ddof=1) / np.sqrt(len(excess)))


def leniency_within_proposals(pairs: Pairs) -> float:
    """The spread of leniency, from how assessors differ on the same proposals and nothing else."""
    return float(np.sqrt(np.maximum(_covariances(pairs)[1].mean(), 0)))


def _covariances(pairs: Pairs) -> tuple[Floats, Floats]:
    """For each assessor with several compared reviews: of two grades, and of two gaps."""
    assessor, *both = compared(pairs)
    count = np.bincount(assessor)
    products = (np.bincount(assessor, v) ** 2 - np.bincount(assessor, v**2) for v in both)
    raw, relative = (own[count > 1] / (count * (count - 1))[count > 1] for own in products)
    return raw, relative
