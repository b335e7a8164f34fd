"""A Student-t distribution fitted to a posterior with few parameters."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from ermodel.arrays import Floats

LogDensity = Callable[[Floats], Floats]

FEWEST_ADAPTATIONS, MOST_ADAPTATIONS = 2, 8
GOOD_ENOUGH = 0.2  # what the weighted draws are worth, as a share of their number
ADAPTATION_DRAWS = 100  # for each parameter


@dataclass(frozen=True)
class Proposal:
    centre: Floats
    root: Floats  # a square root of the scale matrix

    @property
    def degrees(self) -> float:
        """Tails heavier than the posterior's, so that no chain can stick in them."""
        return max(4, len(self.centre) / 2)

    def draw(self, count: int, rng: np.random.Generator, widen: float = 1) -> Floats:
        normal = rng.standard_normal((count, len(self.centre)))
        stretch = widen * np.sqrt(self.degrees / rng.chisquare(self.degrees, (count, 1)))
        return np.asarray(self.centre + (normal * stretch) @ self.root.T)

    def log_density(self, points: Floats) -> Floats:
        """Up to a constant."""
        distance = np.square(np.linalg.solve(self.root, (points - self.centre).T)).sum(axis=0)
        return np.asarray(
            -(self.degrees + len(self.centre)) / 2 * np.log1p(distance / self.degrees)
        )


def fit_proposal(density: LogDensity, size: int, rng: np.random.Generator) -> Proposal:
    """Start from the mode and its curvature, then match the moments of weighted draws."""
    mode = _mode(density, size)
    proposal = Proposal(mode, _root_from_curvature(density, mode))
    for done in range(1, MOST_ADAPTATIONS + 1):
        points = proposal.draw(ADAPTATION_DRAWS * (size + 1), rng)
        log_weights = density(points) - proposal.log_density(points)
        weights = np.exp(log_weights - log_weights.max())
        weights /= weights.sum()
        # A few heavy weights say little about the shape, so they move it only part of the way.
        worth = 1 / np.square(weights).sum()
        trust = worth / (worth + 5 * size)
        centre = weights @ points
        gaps = points - centre
        scale = trust * (gaps.T * weights) @ gaps + (1 - trust) * proposal.root @ proposal.root.T
        centre = trust * centre + (1 - trust) * proposal.centre
        proposal = Proposal(centre, np.linalg.cholesky(scale))
        if done >= FEWEST_ADAPTATIONS and worth >= GOOD_ENOUGH * len(points):
            break
    return proposal


def _mode(density: LogDensity, size: int) -> Floats:
    step = 1e-4
    offsets = step * np.vstack([np.zeros(size), np.eye(size), -np.eye(size)])

    def loss(point: Floats) -> tuple[float, Floats]:
        values = density(point + offsets)
        if not np.isfinite(values).all():
            return 1e30, np.zeros(size)
        return -float(values[0]), (values[size + 1 :] - values[1 : size + 1]) / (2 * step)

    found = minimize(loss, np.zeros(size), jac=True, method="BFGS", options={"gtol": 0.01})
    return np.asarray(found.x)


def _root_from_curvature(density: LogDensity, mode: Floats) -> Floats:
    """By differences over steps as wide as the posterior, so that a cusp does not mislead."""
    size, steps = len(mode), _widths(density, mode)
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
