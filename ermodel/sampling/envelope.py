"""Student-t distributions fitted to a posterior with few parameters."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from ermodel.arrays import Floats
from ermodel.families.search import climb

LogDensity = Callable[[Floats], Floats]

FEWEST_ADAPTATIONS, MOST_ADAPTATIONS = 2, 8
SLICES, MOST_SLICED = 5, 6  # the parts along a ridge, and the most parameters for which they pay
EVEN_ENOUGH = 1.6  # the heaviest weight over a usual one, up to which one part will do
GOOD_ENOUGH = 0.2  # what the weighted draws are worth, as a share of their number
LEAST_SHARE = 0.1  # of the candidates, for each peak
ADAPTATION_DRAWS = 100  # for each parameter


@dataclass(frozen=True)
class Envelope:
    """A mixture of Student-t's. It has a part for each peak, or several along a bent ridge."""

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

    def widened(self, by: float) -> "Envelope":
        return Envelope(self.shares, self.centres, by * self.roots)

    def merged(self) -> "Envelope":
        """One part with the mean and the spread of all."""
        centre = self.shares @ self.centres
        gaps = (self.centres - centre)[..., None]
        scatter = np.tensordot(self.shares, self.roots @ self.roots.mT + gaps @ gaps.mT, 1)
        return Envelope(np.ones(1), centre[None], np.linalg.cholesky(scatter)[None])

    def guarded(self) -> "Envelope":
        """With a wide part for a sixteenth of the points, so that no far tail goes unseen."""
        wide, shares = self.merged().widened(3), np.append(self.shares * 15, 1) / 16
        roots = np.vstack([self.roots, wide.roots])
        return Envelope(shares, np.vstack([self.centres, wide.centres]), roots)

    def placed(self, uniform: Floats, degrees: float) -> tuple[Floats, Floats]:
        """Points for rows of uniform numbers, whose first picks the part; and their log density.

        Each axis has a t of its own, which keeps an even set of rows as even as it can be.
        """
        part = np.searchsorted(self.shares.cumsum()[:-1], uniform[:, 0])
        steps = stdtrit(degrees, uniform[:, 1:].clip(1e-12, 1 - 1e-12))
        points = self.centres[part] + np.einsum("nij,nj->ni", self.roots[part], steps)
        gaps = np.linalg.inv(self.roots) @ (points - self.centres[:, None]).mT
        fall = (degrees + 1) / 2 * np.log1p(np.square(gaps) / degrees).sum(axis=1)
        height = np.log(self.shares) - np.linalg.slogdet(self.roots)[1]
        return points, np.logaddexp.reduce(height[:, None] - fall, axis=0)

    def log_density(self, points: Floats) -> Floats:
        """Up to a constant."""
        return np.asarray(np.logaddexp.reduce(self.log_parts(points), axis=0))

    def log_parts(self, points: Floats) -> Floats:
        """Each peak's part of the density, as (peaks, points)."""
        gaps = np.linalg.solve(self.roots, (points - self.centres[:, None]).mT)
        fall = np.log1p(np.square(gaps).sum(axis=1) / self.degrees)
        height = np.log(self.shares) - np.linalg.slogdet(self.roots)[1]
        return np.asarray(height[:, None] - (self.degrees + points.shape[1]) / 2 * fall)


def fit_envelope(density: LogDensity, size: int, rng: np.random.Generator, dear: bool) -> Envelope:
    """Start from the peaks and their curvature, then match the moments of weighted draws.

    Where the density is `dear`, a rougher fit is accepted.
    """
    first = _mode(density, np.zeros(size))
    widths = _widths(density, first)
    others = [_mode(density, start) for start in _other_slopes(density, first, widths)]
    roots = [_root_from_curvature(density, first, widths)]
    roots += [_root_from_curvature(density, mode, _widths(density, mode)) for mode in others]
    shares = np.full(len(roots), 1 / len(roots))
    envelope = Envelope(shares, np.array([first, *others]), np.array(roots))
    envelope = _refined(density, envelope, rng)
    if others or size > MOST_SLICED:
        return envelope
    wide = envelope.widened(1.5)
    points, weights = _weighted(density, wide, 2 * ADAPTATION_DRAWS * (size + 1), rng)
    usual = weights * np.exp(wide.log_density(points) - envelope.log_density(points))
    if usual.max() < (3 if dear else 1) * EVEN_ENOUGH * np.average(usual, weights=weights):
        return envelope
    return _refined(density, _sliced(envelope, points, weights), rng)


def _weighted(
    density: LogDensity, envelope: Envelope, count: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    points = envelope.draw(count, rng)
    log_weights = density(points) - envelope.log_density(points)
    return points, np.exp(log_weights - log_weights.max())


def _refined(density: LogDensity, envelope: Envelope, rng: np.random.Generator) -> Envelope:
    """The envelope after adapting it to weighted draws."""
    parts, size = envelope.centres.shape
    for done in range(1, MOST_ADAPTATIONS + 1):
        count = ADAPTATION_DRAWS * (size + 1) * min(parts, 3)
        points, weights = _weighted(density, envelope, count, rng)
        shares = np.exp(envelope.log_parts(points) - envelope.log_density(points))
        envelope = _adapted(envelope, points, shares * weights)
        if done >= FEWEST_ADAPTATIONS and _worth(weights) >= GOOD_ENOUGH * len(points):
            break
    return envelope


def _sliced(envelope: Envelope, points: Floats, weights: Floats) -> Envelope:
    """Several parts along the longest axis, which can follow a ridge that bends."""
    (centre,), (root,) = envelope.centres, envelope.roots
    along = (points - centre) @ np.linalg.svd(root)[0][:, 0]
    cuts = np.quantile(along, np.arange(1, SLICES) / SLICES, weights=weights, method="inverted_cdf")
    inside = np.searchsorted(cuts, along) == np.arange(SLICES)[:, None]
    copies = (np.repeat(own[None], SLICES, axis=0) for own in (np.ones(()), centre, root))
    return _adapted(Envelope(*copies), points, inside * weights)


def _adapted(envelope: Envelope, points: Floats, weights: Floats) -> Envelope:
    """Each part moved towards the points, under its own row of `weights`."""
    parts = weights + 1e-100
    centres, roots = [], []
    for own, centre, root in zip(parts, envelope.centres, envelope.roots, strict=True):
        # A few heavy weights say little about the shape, so they move it only part of the way.
        trust = _worth(own) / (_worth(own) + 5 * len(centre))
        mean = np.average(points, axis=0, weights=own)
        scatter = ((points - mean).T * own / own.sum()) @ (points - mean)
        centres.append(trust * mean + (1 - trust) * centre)
        roots.append(np.linalg.cholesky(trust * scatter + (1 - trust) * root @ root.T))
    shares = np.maximum(parts.sum(axis=1) / parts.sum(), LEAST_SHARE)
    return Envelope(shares / shares.sum(), np.array(centres), np.array(roots))


def _worth(weights: Floats) -> float:
    return float(weights.sum() ** 2 / np.square(weights).sum())


def _other_slopes(density: LogDensity, mode: Floats, widths: Floats) -> list[Floats]:
    """Points far along the axes where the density rises again, to a height that matters.

    A spread can have two peaks: precise units that agree, and noisy ones that do not. All chains
    share one envelope, so R-hat would not show a peak that it lacks.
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
    return np.asarray(climb(density, start, 1e-4, method="BFGS", options={"gtol": 0.01}).x)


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
