"""Where the true effects come from: θ ~ N(centre(z), τ·exp(δz)), with z the standardised log size.

Formulas that take `xp` run on PyTensor while a model is defined, and on NumPy afterwards.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ermodel.arrays import Floats

TERMS = {"constant": 1, "line": 2, "quadratic": 3}  # of each centre's polynomial


@dataclass(frozen=True)
class SizeScale:
    """Turns sizes into z. Where sizes play no part, z is 0."""

    mean: float = 0.0
    sd: float = np.inf

    @classmethod
    def of(cls, sizes: Floats) -> Self:
        return cls(float(np.log(sizes).mean()), float(np.log(sizes).std(ddof=1)))

    def __call__(self, sizes: Floats) -> Floats:
        return np.asarray((np.log(sizes) - self.mean) / self.sd)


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
    return np.asarray(z ** np.arange(terms)[:, None])


def akaike_weights(log_likelihoods: Sequence[float], terms: Sequence[int]) -> Floats:
    """From the maximised likelihoods of centres that differ only in their number of terms."""
    merit = np.subtract(log_likelihoods, terms)
    weights = np.exp(merit - merit.max())
    return np.asarray(weights / weights.sum())
