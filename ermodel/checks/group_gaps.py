"""Gaps between groups of proposals: in their grades, and in their chance of funding."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import sparse
from scipy.optimize import brentq, minimize
from scipy.sparse.linalg import splu
from scipy.special import ndtri, softmax, stdtr, stdtrit

from ermodel.arrays import Floats, Ints

LOG_RATIOS = (-6.0, 6.0)  # of a spread to that of the noise
UNLIKELY, STEPS = (
    9,
    8,
)  # the rise of the deviance at which the grid ends, and its points on each axis


@dataclass(frozen=True)
class Gaps:
    """Each group against all the others together."""

    gap: Floats
    low: Floats
    high: Floats


def tail(level: float, groups: int) -> float:
    """What each interval may miss on one side, for all to hold together. Two groups are one gap."""
    return (1 - level) / 2 / (groups if groups > 2 else 1)


def against_the_others(sizes: Floats | Ints) -> Floats:
    """A row of weights for each group: itself, less the others in proportion to their sizes."""
    others = (1 - np.eye(len(sizes))) * sizes
    weights: Floats = np.eye(len(sizes)) - others / others.sum(axis=1, keepdims=True)
    return weights


def grade_gaps(
    grade: Floats, proposal: Ints, assessor: Ints, design: Floats, sizes: Ints, level: float
) -> Gaps:
    """From a mixed model: a mean for each group, and random proposals and assessors.

    `design` has a row for each proposal, and its first columns mark the groups. The ranking's own
    estimates would not do, since they pull every group towards one common mean.
    """
    if np.ptp(grade) == 0:
        return Gaps(*np.zeros((3, len(sizes))))
    model = Mixed((grade - grade.mean()) / grade.std(), proposal, assessor, design[proposal])
    weights = np.pad(against_the_others(sizes), [(0, 0), (0, design.shape[1] - len(sizes))])
    # With few assessors their spread is poorly known, so the gap is averaged over the spreads.
    deviances, means, covariances = map(
        np.array, zip(*map(model.solved, _grid(model)), strict=True)
    )
    shares = softmax(-deviances / 2)
    gaps, errors = means @ weights.T, np.sqrt(((weights @ covariances) * weights).sum(axis=2))

    def quantile(group: int, q: float) -> float:
        def below(value: float) -> float:
            return float(shares @ stdtr(model.degrees, (value - centres) / scales)) - q

        centres, scales = gaps[:, group], errors[:, group]
        each = centres + scales * stdtrit(model.degrees, q)
        return float(brentq(below, each.min() - scales.max(), each.max() + scales.max()))

    miss = tail(level, len(sizes))
    ends = [[quantile(group, q) for group in range(len(sizes))] for q in (miss, 1 - miss)]
    return Gaps(grade.std() * shares @ gaps, *grade.std() * np.array(ends))


def _grid(model: "Mixed") -> list[Floats]:
    """Even steps through the likely spreads of proposals and assessors, as ratios to the noise."""

    def deviance(logs: Floats) -> float:
        return model.solved(np.exp(logs))[0]

    logs = minimize(deviance, np.array([0, -0.5]), bounds=[LOG_RATIOS] * 2, tol=1e-6)
    best = np.exp(logs.x)

    def end(axis: int, way: int) -> float:
        moved, step = best.copy(), max(best[axis], 0.1) / np.sqrt(model.counts[axis])
        while LOG_RATIOS[1] > np.log(moved[axis]):
            moved[axis], step = best[axis] + way * step, 1.6 * step
            if moved[axis] <= 0 or model.solved(moved)[0] > logs.fun + UNLIKELY:
                break
        return float(max(moved[axis], 0))

    axes = [np.linspace(end(own, -1), end(own, 1), 2 * STEPS + 1)[1::2] for own in (0, 1)]
    return list(map(np.array, product(*axes)))


class Mixed:
    """Henderson's equations for grade = fixed part + proposal + assessor + noise."""

    def __init__(self, grade: Floats, proposal: Ints, assessor: Ints, fixed: Floats) -> None:
        votes = np.arange(len(grade))
        marks = [
            sparse.csc_array((np.ones(len(votes)), (votes, own))) for own in (proposal, assessor)
        ]
        random, both = sparse.hstack(marks, format="csc"), np.column_stack([fixed, grade])
        self.counts = [own.shape[1] for own in marks]
        self.inner, self.across = (random.T @ random).tocsc(), random.T @ both
        self.outer, self.votes = both.T @ both, self.inner.diagonal()
        self.degrees = len(grade) - fixed.shape[1]

    def solved(self, ratios: Floats) -> tuple[float, Floats, Floats]:
        """The restricted deviance, the fixed coefficients and their covariance."""
        self.inner.setdiag(self.votes + np.repeat(ratios**-2, self.counts))
        factor = splu(self.inner, "MMD_AT_PLUS_A", diag_pivot_thresh=0)
        left = self.outer - self.across.T @ factor.solve(self.across)
        precision, towards = left[:-1, :-1], left[:-1, -1]
        means = np.linalg.solve(precision, towards)
        noise = max(left[-1, -1] - means @ towards, 1e-12) / self.degrees
        volume = np.log(np.abs(factor.U.diagonal())).sum() + np.linalg.slogdet(precision)[1]
        deviance = self.degrees * np.log(noise) + volume + 2 * np.log(ratios) @ self.counts
        return float(deviance), means, noise * np.linalg.inv(precision)


def chance_gaps(chance: Floats, group: Ints, groups: int, level: float) -> Gaps:
    """Newcombe's interval for two shares, which a small group that won nothing does not fool.

    Chances between 0 and 1 vary less than wins and losses, so it errs on the wide side.
    """
    sizes, sums = (np.bincount(group, own, groups) for own in (None, chance))
    z = ndtri(1 - tail(level, groups))
    with np.errstate(invalid="ignore", divide="ignore"):  # all of a group may have withdrawn
        own, own_low, own_high = _wilson(sums, sizes, z)
        rest, rest_low, rest_high = _wilson(sums.sum() - sums, sizes.sum() - sizes, z)
    gap = own - rest
    below, above = (
        np.hypot(own - own_low, rest_high - rest),
        np.hypot(own_high - own, rest - rest_low),
    )
    return Gaps(gap, gap - below, gap + above)


def _wilson(wins: Floats | Ints, sizes: Floats | Ints, z: float) -> tuple[Floats, Floats, Floats]:
    share = np.clip(wins / sizes, 0, 1)
    centre = (wins + z**2 / 2) / (sizes + z**2)
    reach = z * np.sqrt(sizes * share * (1 - share) + z**2 / 4) / (sizes + z**2)
    return share, centre - reach, centre + reach
