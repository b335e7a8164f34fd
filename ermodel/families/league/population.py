"""Where the true effects come from: θ = centre + τ·exp(δz)·η, with z the standardised log size.

The centre is a design matrix times β, and η has the shape that `Tails` gives it.
Formulas that take `xp` run on PyTensor while a model is defined, and on NumPy afterwards.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ermodel.arrays import Floats
from ermodel.families.matrix import DesignMatrix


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


@dataclass(frozen=True)
class UnitPrior:
    """Each unit's effect before its own data are seen, with the units on the last axis."""

    mean: Any
    tau: Any
    scatter: Any  # between visits, in surveys that have them

    def widened(self, scale: Any) -> "UnitPrior":
        return UnitPrior(self.mean, self.tau * scale, self.scatter)


@dataclass(frozen=True)
class Population:
    """Each field is a PyTensor vector, or an array with a row for each draw."""

    beta: Any
    tau: Any
    delta: Any = None
    scatter: Any = None

    def at(self, matrix: DesignMatrix, xp: Any = np) -> UnitPrior:
        mean = (xp.expand_dims(self.beta, -1) * matrix.columns).sum(axis=-2)
        tau = self.tau if self.delta is None else self.tau * xp.exp(self.delta * matrix.z)
        return UnitPrior(mean, tau, self.scatter)


def akaike_weights(log_likelihoods: Sequence[float], terms: Sequence[int]) -> Floats:
    """From the maximised likelihoods of centres that differ only in their number of terms."""
    merit = np.subtract(log_likelihoods, terms)
    weights = np.exp(merit - merit.max())
    return np.asarray(weights / weights.sum())
