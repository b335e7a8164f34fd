"""The normal panel model for calls with many assessors, each of whom read a few proposals.

A factorisation is now too dear for every step of a chain. So the likelihood is computed exactly on
a small grid, and the PyMC model interpolates it (`surface.py`).
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import lapack, solve_triangular
from scipy.sparse.linalg import LinearOperator, cg

from ermodel.arrays import Arrays, Floats, Ints
from ermodel.families import noise
from ermodel.families.joint import JointNormal
from ermodel.families.panel.elimination import Elimination
from ermodel.families.panel.integrated import Dense, Integrated
from ermodel.families.panel.spreads import Variances
from ermodel.families.panel.surface import fit_surface
from ermodel.parallel import thread_map

SMALL = 100  # effects, up to which a node's sparse products cost more than a dense factor


class Sparse(Integrated):
    batch = 2048

    @cached_property
    def elimination(self) -> Elimination:
        totals: Any = sum(map(abs, self.totals))
        return Elimination(totals.T @ totals, self.size + 1 - len(self.pairs.shared))

    def joint(self, sampled: Arrays) -> Iterator[JointNormal]:
        if self.size <= SMALL:
            return self._dense.joint(sampled)
        return thread_map(self._joint, self._each(sampled))

    def joint_of(self, units: Ints, sampled: Arrays) -> Iterator[JointNormal]:
        if self.size <= SMALL:
            return self._dense.joint_of(units, sampled)
        return thread_map(lambda variances: self._joint(variances, units), self._each(sampled))

    def _each(self, sampled: Arrays) -> list[Variances]:
        variances = vars(self.spreads.given(sampled)).values()
        return [Variances(*row) for row in np.hstack(np.broadcast_arrays(*variances))]

    @cached_property
    def _dense(self) -> Dense:
        return Dense(self.pairs, self.spreads, self.grades)

    def _joint(self, variances: Variances, few: Ints | None = None) -> JointNormal:
        matrix, variance, loadings = self._equations(variances, 1 / variances.panel)
        stages, core = self.elimination(matrix)
        loadings, thin = self.credited - loadings, []
        if few is not None:
            loadings, variance = loadings[few], variance[few]
        for stage in stages:
            own, loadings = stage.split(loadings)
            thin.append(own)
        factor: Any = np.linalg.cholesky(core[:-1, :-1])
        dense: Any = sparse.csr_array(loadings[:, :-1])
        if few is None or not len(factor):
            root = lapack.dtrtri(factor.T)[0] if len(factor) else factor
            mean = dense @ (root @ (core[-1, :-1] @ root))
        else:  # solving for a few rows spares inverting the factor
            wanted = np.vstack([dense.toarray(), core[-1, :-1]]).T
            solved = solve_triangular(factor, wanted, lower=True, check_finite=False).T
            mean, dense = solved[:-1] @ solved[-1], np.linalg.qr(solved[:-1].T, mode="r").T
            root = np.eye(dense.shape[1])
        shared = sparse.hstack(thin, format="csr") if thin else None
        mean -= loadings[:, [-1]].toarray()[:, 0]
        return JointNormal(mean, np.sqrt(variance), dense, root, shared)

    def _log_likelihood(self, variances: Variances) -> Any:
        return fit_surface(self._exact_terms, self.pairs, self.spreads).log_likelihood(variances)

    def _exact_terms(self, variances: Variances) -> tuple[Floats, Floats]:
        """The log determinant and the misfit, for each of an array of the panels' variances."""
        stages, core = self.elimination(self._equations(variances, 0.0)[0])
        size, panel = self.elimination.core + len(self.pairs.matrix), variances.panel[:, None]
        # The ridge keeps the factor defined where the assessors explain the border exactly.
        ridge = np.diag(core)[size:] + 1
        core[size:, size:] += np.diag(ridge)
        factor = np.linalg.cholesky(core)
        border = factor[size:, size:] @ factor[size:, size:].T - np.diag(ridge)
        strengths, directions = np.linalg.eigh(border[:-1, :-1])
        gains = panel * strengths.clip(0)
        log_determinant = (
            self._log_determinant(variances, np)
            + sum(np.log(stage.pivots).sum() for stage in stages)
            + 2 * np.log(np.diag(factor)[:size]).sum()
            + np.log1p(gains).sum(axis=1)
        )
        explained = (panel * (border[-1, :-1] @ directions) ** 2 / (1 + gains)).sum(axis=1)
        return log_determinant, border[-1, -1] - explained

    def _equations(self, variances: Variances, panel_precision: float) -> tuple[Any, Floats, Any]:
        """The matrix; the variance of each θ given the other effects; and its loadings on them."""
        weights, conditional = self._precisions(variances)
        variance = conditional[self.pattern]
        totals, products = _combined(weights, self.totals), _combined(weights, self.products)
        prior = np.append(
            self.is_assessor / variances.assessor + self.is_panel * panel_precision, 0
        )
        loadings = sparse.diags_array(variance) @ totals
        matrix = products + sparse.diags_array(prior) - totals.T @ loadings
        matrix += self.within.T @ self.within / variances.vote
        return sparse.csr_array(matrix), variance, loadings

    def _others(self, variances: Variances, rng: np.random.Generator) -> Floats:
        """An exact draw solves the equations for grades and priors with fresh noise added."""
        pairs, (weights, conditional) = self.pairs, self._precisions(variances)
        variance, rows = conditional[:, self.pattern], len(weights)
        prior = self.is_assessor / variances.assessor + self.is_panel / variances.panel
        within, vote = self.within[:-1], variances.vote[:, 0]  # its last row involves no effect

        def less_proposals(direct: Any, totals: Floats) -> Floats:
            """X'V⁻¹ of something, from X'W of it and each proposal's weighted total of it."""
            shrunk = (variance * totals).T
            each = (weights[:, k] * (own.T @ shrunk) for k, own in enumerate(self.totals))
            return np.asarray(direct - sum(each))[:-1].T

        def times(flat: Floats) -> Floats:
            effects = np.pad(flat.reshape(rows, -1), ((0, 0), (0, 1)))
            direct = sum(weights[:, k] * (own @ effects.T) for k, own in enumerate(self.products))
            direct += within.T @ (within @ effects.T) / vote
            found = less_proposals(direct, self._summed(weights, effects))
            return np.ravel(found + prior * effects[:, :-1])

        theta = np.sqrt(variances.proposal) * noise.normal((rows, pairs.proposals), rng)
        each = weights[:, pairs.kind]
        grades = each * (pairs.grade + theta[:, pairs.proposal])
        grades += np.sqrt(each) * noise.normal(each.shape, rng)
        totals = np.add.reduceat(grades, np.unique(pairs.proposal, return_index=True)[1], axis=1)
        gaps = within[:, [-1]].toarray() + vote**0.5 * rng.standard_normal((within.shape[0], rows))
        target = less_proposals(self.x.T @ grades.T + within.T @ gaps / vote, totals)
        target += np.sqrt(prior) * noise.normal(prior.shape, rng)

        diagonal = weights @ np.array([own.diagonal()[:-1] for own in self.products]) + prior
        diagonal += (within**2).sum(axis=0)[:-1] / variances.vote
        operator = LinearOperator((prior.size, prior.size), times, dtype=float)
        solved, _ = cg(
            operator, target.ravel(), rtol=1e-5, M=sparse.diags_array(1 / diagonal.ravel())
        )
        return np.asarray(solved).reshape(rows, -1)


def _combined(weights: Floats, matrices: list[Any]) -> Any:
    return sum(weight * own for weight, own in zip(weights, matrices, strict=True))
