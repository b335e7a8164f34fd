"""Student-t distributions fitted to a posterior with few parameters."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from ermodel.arrays import Floats

LogDensity = Callable[[Floats], Floats]

FEWEST_ADAPTATIONS, MOST_ADAPTATIONS = 2, 8
GOOD_ENOUGH = 0.2  # what the weighted draws are worth, as a share of their number
LEAST_SHARE = 0.1  # of the proposals, for each peak
ADAPTATION_DRAWS = 100  # for each parameter


@dataclass(frozen=True)
class Proposal:
    """A Student-t for each peak of the posterior; nearly always there is one."""

    shares: Floats  # (peaks,)
    centres: Floats  # (peaks, size)
    roots: Floats  # (peaks, size, size): square roots of the scale matrices

    @property
    def degrees(self) -> float:
        """Tails heavier than the posterior's, so that no chain can stick in them."""
        return max(4, self.centres.shape[1] / 2)

    def draw(self, count: int, rng: np.random.Generator, widen: float = 1) -> Floats:
        peak = rng.choice(len(self.shares), count, p=self.shares)
        normal = rng.standard_normal((count, self.centres.shape[1]))
        normal *= widen * np.sqrt(self.degrees / rng.chisquare(self.degrees, (count, 1)))
        return np.asarray(self.centres[peak] + np.einsum("nij,nj->ni", self.roots[peak], normal))

    def log_density(self, points: Floats) -> Floats:
        """Up to a constant."""
        return np.asarray(np.logaddexp.reduce(self.log_parts(points), axis=0))

    def log_parts(self, points: Floats) -> Floats:
        """Each peak's part of the density, as (peaks, points)."""
        gaps = np.linalg.solve(self.roots, (points - self.centres[:, None]).mT)
        fall = np.log1p(np.square(gaps).sum(axis=1) / self.degrees)
        height = np.log(self.shares) - np.linalg.slogdet(self.roots)[1]
        return np.asarray(height[:, None] - (self.degrees + points.shape[1]) / 2 * fall)


def fit_proposal(density: LogDensity, size: int, rng: np.random.Generator) -> Proposal:
    """Start from the peaks and their curvature, then match the moments of weighted draws."""
    first = _mode(density, np.zeros(size))
    widths = _widths(density, first)
    others = [_mode(density, start) for start in _other_slopes(density, first, widths)]
    roots = [_root_from_curvature(density, first, widths)]
    roots += [_root_from_curvature(density, mode, _widths(density, mode)) for mode in others]
    shares = np.full(len(roots), 1 / len(roots))
    proposal = Proposal(shares, np.array([first, *others]), np.array(roots))
    for done in range(1, MOST_ADAPTATIONS + 1):
        points = proposal.draw(ADAPTATION_DRAWS * (size + 1) * len(roots), rng)
        log_weights = density(points) - proposal.log_density(points)
        weights = np.exp(log_weights - log_weights.max())
        proposal = _adapted(proposal, points, weights)
        if done >= FEWEST_ADAPTATIONS and _worth(weights) >= GOOD_ENOUGH * len(points):
            break
    return proposal


def _adapted(proposal: Proposal, points: Floats, weights: Floats) -> Proposal:
    parts = np.exp(proposal.log_parts(points) - proposal.log_density(points)) * weights + 1e-100
    centres, roots = [], []
    for own, centre, root in zip(parts, proposal.centres, proposal.roots, strict=True):
        # A few heavy weights say little about the shape, so they move it only part of the way.
        trust = _worth(own) / (_worth(own) + 5 * len(centre))
        mean = np.average(points, axis=0, weights=own)
        scatter = ((points - mean).T * own / own.sum()) @ (points - mean)
        centres.append(trust * mean + (1 - trust) * centre)
        roots.append(np.linalg.cholesky(trust * scatter + (1 - trust) * root @ root.T))
    shares = np.maximum(parts.sum(axis=1) / parts.sum(), LEAST_SHARE)
    return Proposal(shares / shares.sum(), np.array(centres), np.array(roots))


def _worth(weights: Floats) -> float:
    return float(weights.sum() ** 2 / np.square(weights).sum())


def _other_slopes(density: LogDensity, mode: Floats, widths: Floats) -> list[Floats]:
    """Points far along the axes where the density rises again, to a height that matters.

    A spread can have two peaks: precise units that agree, and noisy ones that do not. All chains
    share one proposal, so R-hat would not show a peak that it lacks.
    """
    reach = np.geomspace(1, 3000, 20)
    axes = np.vstack([np.diag(widths), -np.diag(widths)])
    points = mode + axes[:, None] * reach[:, None]
    heights = density(points.reshape(-1, len(mode))).reshape(len(axes), -1)
    risen = heights > np.minimum.accumulate(heights, axis=1) + 0.5
    masses = np.where(risen, heights + np.log(reach), -np.inf) - density(mode[None])
    return [
        ray[mass.argmax()] for ray, mass in zip(points, masses, strict=True) if mass.max() > -12
    ]


def _mode(density: LogDensity, start: Floats) -> Floats:
    size = len(start)
    step = 1e-4
    offsets = step * np.vstack([np.zeros(size), np.eye(size), -np.eye(size)])

    def loss(point: Floats) -> tuple[float, Floats]:
        values = density(point + offsets)
        if not np.isfinite(values).all():
            return 1e30, np.zeros(size)
        return -float(values[0]), (values[size + 1 :] - values[1 : size + 1]) / (2 * step)

    found = minimize(loss, start, jac=True, method="BFGS", options={"gtol": 0.01})
    return np.asarray(found.x)


def _root_from_curvature(density: LogDensity, mode: Floats, steps: Floats) -> Floats:
    """By differences over steps as wide as the posterior, so that a cusp does not mislead."""
    size = len(mode)
    one, other = np.triu_indices(size)
    row, column = np.diag(steps)[one] / 2, np.diag(steps)[other] / 2
    corners = mode + np.stack([row + column, row - column, column - row, -row - column])
    values = density(corners.reshape(-1, size)).reshape(4, -1)
    curvature = np.zeros((size, size))
    with np.errstate(invalid="ignore"):
        curvature[other, one] = values[1] + values[2] - values[0] - values[3]
    curvature = np.where(np.isfinite(curvature), curvature, np.eye(size))
    strengths, directions = np.linalg.eigh(curvature)
    return np.asarray(steps[:, None] * directions / np.sqrt(np.maximum(np.abs(strengths), 0.01)))


def _widths(density: LogDensity, mode: Floats) -> Floats:
    """Along each axis, roughly the step over which the log density falls by one."""
    size, tried = len(mode), np.geomspace(1e-5, 3, 14)
    moves = np.array([1, -1])[:, None, None, None] * tried[:, None, None] * np.eye(size)
    beside = density((mode + moves).reshape(-1, size)).reshape(2, len(tried), size)
    small = density(mode[None]) - beside.mean(axis=0) < 2
    return np.asarray(tried[np.maximum(small.cumprod(axis=0).sum(axis=0) - 1, 0)])
