"""The sparse part of a Cholesky factorisation, which leaves a small dense core for LAPACK.

Assessors who share no proposal can be eliminated together, in a few sparse products. SciPy's sparse
LU would do the same, but it is ten times slower on the core, and cannot give the covariances.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from ermodel.arrays import Floats, Ints

# What a stage costs, in operations of a dense factorisation: in all, and for each entry.
STAGE_COST, ENTRY_COST = 2e7, 700


@dataclass(frozen=True, eq=False)
class Stage:
    gone: Ints
    kept: Ints
    pivots: Floats
    multipliers: Any  # (gone, kept)

    def split(self, loadings: Any) -> tuple[Any, Any]:
        """Sparse loadings on the stage's own standard normals, and those on what is kept."""
        own = loadings[:, self.gone]
        scaled = own @ sparse.diags_array(self.pivots**-0.5)
        return scaled, loadings[:, self.kept] - own @ self.multipliers


class Elimination:
    """An order for matrices with the entries of `pattern`. The last `border` rows always stay."""

    def __init__(self, pattern: Any, border: int) -> None:
        self.order: list[tuple[Ints, Ints]] = []
        links = sparse.csr_array(pattern != 0, dtype=float)
        while size := links.shape[0] - border:
            inner = links[:size, :size]
            degree = np.diff(inner.indptr)
            # The least linked of each neighbourhood goes. An irrational step breaks ties evenly.
            priority = degree + np.arange(size) * 0.6180339887498949 % 1
            least = np.minimum.reduceat(priority[inner.indices], inner.indptr[:-1])
            gone = np.flatnonzero((priority == least) & (degree <= 2 * np.median(degree)))
            if len(gone) * size**2 < STAGE_COST + ENTRY_COST * (inner.nnz + sum(degree[gone] ** 2)):
                break
            kept = np.setdiff1d(np.arange(size + border), gone)
            self.order.append((gone, kept))
            beside = links[gone][:, kept]
            links = sparse.csr_array((links[kept][:, kept] + beside.T @ beside) != 0, dtype=float)
        self.core = size

    def __call__(self, matrix: Any) -> tuple[list[Stage], Floats]:
        """The stages, and the dense matrix that they leave."""
        stages = []
        for gone, kept in self.order:
            pivots, beside = matrix.diagonal()[gone], matrix[gone][:, kept]
            multipliers = sparse.diags_array(1 / pivots) @ beside
            stages.append(Stage(gone, kept, pivots, multipliers))
            matrix = matrix[kept][:, kept] - beside.T.tocsr() @ multipliers
        return stages, matrix.toarray()
