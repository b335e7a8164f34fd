"""Where the true effects come from: θ ~ N(centre(z), τ·exp(δz)), with z the standardised log size.

Formulas that take `xp` run on PyTensor while a model is defined, and on NumPy afterwards.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ermodel.arrays import Floats

TERMS = {"constant": 1, "line": 2, "quadratic": 3}  # of each centre's polynomial
# A size strays if the others fix the centre there to no better than 4 times a unit's own scatter.
MOST_STRAYS, STRAY_VARIANCE = 4, 4**2


@dataclass(frozen=True)
class SizeScale:
    """Turns sizes into z. Where sizes play no part, z is 0."""

    mean: float = 0.0
    sd: float = np.inf
    within: tuple[float, float] = (0.0, np.inf)  # sizes beyond count as the nearer end

    @classmethod
    def of(cls, sizes: Floats, within: tuple[float, float] = (0.0, np.inf)) -> Self:
        logs = np.log(sizes.clip(*within))
        return cls(float(logs.mean()), float(logs.std(ddof=1)), within)

    def __call__(self, sizes: Floats) -> Floats:
        return np.asarray((np.log(np.clip(sizes, *self.within)) - self.mean) / self.sd)


def supported_sizes(sizes: Floats) -> tuple[float, float]:
    """The range of sizes, less up to four at either end that lie far from all the others.

    A quadratic would bend to follow such units' own data, and so would not pool them at all.
    """
    logs = np.log(np.sort(sizes))
    x = powers((logs - logs.mean()) / logs.std(), 3).T

    def strays(rows: Floats) -> int:
        for count in range(MOST_STRAYS, 0, -1):
            last, rest = rows[count - 1], rows[count:]
            determined = len(np.unique(rest[:, 1])) >= 3
            if determined and last @ np.linalg.pinv(rest.T @ rest) @ last > STRAY_VARIANCE:
                return count
        return 0

    low, high = np.sort(sizes)[[strays(x), -1 - strays(x[::-1])]]
    return float(low), float(high)


@dataclass(frozen=True)
class Prior:
    """Each unit's effect before its own data are seen, with the units on the last axis."""

    mean: Any
    tau: Any
    scatter: Any  # between visits, in surveys that have them


@dataclass(frozen=True)
class Population:
    """Each field is a PyTensor vector, or an array with a row for each draw."""

    beta: Any
    tau: Any
    delta: Any = None
    scatter: Any = None

    def at(self, z: Floats, terms: int, xp: Any = np) -> Prior:
        mean = (xp.expand_dims(self.beta, -1) * powers(z, terms)).sum(axis=-2)
        tau = self.tau if self.delta is None else self.tau * xp.exp(self.delta * z)
        return Prior(mean, tau, self.scatter)


def powers(z: Floats, terms: int) -> Floats:
    """1, z, z², as rows."""
    return np.array([np.ones_like(z), z, z * z][:terms])


def akaike_weights(log_likelihoods: Sequence[float], terms: Sequence[int]) -> Floats:
    """From the maximised likelihoods of centres that differ only in their number of terms."""
    merit = np.subtract(log_likelihoods, terms)
    weights = np.exp(merit - merit.max())
    return np.asarray(weights / weights.sum())
