"""Effects that are jointly normal, as those of a panel are once its spreads are given."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import ndtr

from ermodel.arrays import Floats, Ints

PAIRS_AT_ONCE = 50_000


@dataclass(frozen=True, eq=False)
class JointNormal:
    """Each effect is its mean, a part of its own, and a part made of shared standard normals.

    The shared part is `dense @ root @ z`, plus `thin @ z'` where a large design has that.
    `dense` and `thin` have a row for each unit, and may be sparse arrays.
    """

    mean: Floats
    sd: Floats  # of its own part
    dense: Any
    root: Floats
    thin: Any = None

    @property
    def shared(self) -> int:
        """How many standard normals the shared part takes."""
        return len(self.root) + (0 if self.thin is None else self.thin.shape[1])

    def take(self, units: Ints) -> "JointNormal":
        if len(units) == len(self.mean):
            return self
        thin = None if self.thin is None else self.thin[units]
        rows = {"mean": self.mean[units], "sd": self.sd[units], "dense": self.dense[units]}
        return replace(self, **rows, thin=thin)

    def shift(self, normals: Floats) -> Floats:
        """The shared part, as (draws, units), from standard normals as (draws, shared)."""
        core = len(self.root)
        shift = self.dense @ (self.root @ normals[:, :core].T.astype(self.root.dtype))
        if self.thin is not None:
            shift += self.thin @ normals[:, core:].T
        return np.asarray(shift.T)

    @cached_property
    def variance(self) -> Floats:
        step = max(1, 20 * PAIRS_AT_ONCE // len(self.mean))
        variance = self.sd**2 + (0 if self.thin is None else (self.thin**2).sum(axis=1))
        for start in range(0, len(self.root), step):
            part = self.dense @ self.root[:, start : start + step]
            variance += np.einsum("ij,ij->i", part, part)
        return np.asarray(variance)

    def expected_ranks(self) -> Floats:
        """One, plus the chance of each other effect being larger."""
        size, loadings = len(self.mean), self.dense @ self.root
        ranks, step = np.ones(size), max(32, PAIRS_AT_ONCE // size // 2)
        thin = None if self.thin is None else self.thin.T.tocsr()
        for start in range(0, size, step):
            own, rest = slice(start, start + step), slice(start, size)
            spread = loadings[own] @ loadings[rest].T
            if thin is not None:
                spread += (self.thin[own] @ thin).toarray()[:, rest]
            spread *= -2
            spread += self.variance[rest]
            spread += self.variance[own, None]
            beaten = self.mean[rest] - self.mean[own, None]
            ndtr(np.divide(beaten, np.sqrt(spread, out=spread), out=beaten), out=beaten)
            ranks[own] += beaten.sum(axis=1) - 0.5  # each unit has met itself, with even chances
            ranks[own.stop :] += (1 - beaten[:, step:]).sum(axis=0)
        return ranks
