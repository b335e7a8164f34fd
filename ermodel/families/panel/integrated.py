"""The normal panel model with every effect integrated out, which leaves 2 to 5 spreads.

X has a row for each pair, and columns for the shared assessors, the covariates, the panels and
last the grade. Write V for the grades' covariance given the effects of those columns. The Cholesky
factor of X'V⁻¹X, plus the effects' prior precision, holds the marginal likelihood and the effects'
conditional distribution.
`Dense` and `Sparse` differ only in how they come by that factor.
"""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from ermodel.arrays import Arrays, Floats
from ermodel.families import noise
from ermodel.families.joint import JointNormal
from ermodel.families.panel.base import PanelModel
from ermodel.families.panel.grades import Grades
from ermodel.families.panel.layers import GroupSum
from ermodel.families.panel.pairs import Pairs
from ermodel.families.panel.spreads import Spreads, Variances


class Integrated(PanelModel):
    sampler = "metropolis"
    jointly_normal = True

    def __init__(self, pairs: Pairs, spreads: Spreads, grades: Grades) -> None:
        super().__init__(pairs, spreads, grades)
        widths = [len(pairs.shared), len(pairs.matrix), pairs.panels]
        self.size, self.ends = sum(widths), np.cumsum(widths[:2])  # in the effects' columns of X
        self.is_assessor, _, self.is_panel = np.repeat(np.eye(3), widths, axis=1)

        # Proposals with the same number of pairs of each kind share a pattern.
        counts = np.zeros((pairs.proposals, len(pairs.kind_repeats)))
        np.add.at(counts, (pairs.proposal, pairs.kind), 1)
        self.patterns, self.pattern, self.pattern_sizes = np.unique(
            counts, axis=0, return_inverse=True, return_counts=True
        )
        panels = _indicators(pairs.panel, pairs.panels)
        assessors = _indicators(pairs.slot, len(pairs.shared))
        grade = sparse.csr_array(pairs.grade[:, None])
        covariates = sparse.csr_array(pairs.covariates.T)
        self.x = sparse.hstack([assessors, covariates, panels[pairs.proposal], grade], format="csr")
        self.within = self._within()
        kinds = [pairs.kind == kind for kind in range(len(pairs.kind_repeats))]
        # For each kind of pair: X'X, and each proposal's sum of the rows of X.
        self.products = [self.x[k].T @ self.x[k] for k in kinds]
        self.totals = [
            GroupSum(pairs.proposal[k], pairs.proposals).matrix @ self.x[k] for k in kinds
        ]
        # The effects in X that are ranked along with θ.
        self.credited = panels @ sparse.eye_array(pairs.panels, self.size + 1, k=self.ends[1])
        self.credited *= pairs.ranks_gamma
        of_terms = sparse.eye_array(len(pairs.matrix), self.size + 1, k=self.ends[0])
        self.credited += sparse.csr_array(pairs.credited.T) @ of_terms

    def define(self) -> None:
        from ermodel.families.imports import pm

        pm.Potential("grades", self._log_likelihood(self.spreads.define()))

    def effects(self, sampled: Arrays, repeats: int, rng: np.random.Generator) -> Floats:
        return np.concatenate([self.parameters(sampled, rng)["theta"] for _ in range(repeats)])

    def parameters(self, sampled: Arrays, rng: np.random.Generator) -> Arrays:
        variances = self.spreads.given(sampled)
        others, (weights, conditional) = self._others(variances, rng), self._precisions(variances)
        signs = np.column_stack([-others, np.ones(len(others))])
        variance = conditional[:, self.pattern]
        theta = variance * self._summed(weights, signs)
        theta += np.sqrt(variance) * noise.normal(theta.shape, rng)
        nu, coefficient, gamma = np.split(others, self.ends, axis=1)
        effects = {"theta": theta, "nu": nu, "gamma": gamma}
        effects |= {"coefficient": coefficient} if self.pairs.matrix else {}
        return self._complete(sampled, effects, self.pairs.grade, rng)

    @abstractmethod
    def _log_likelihood(self, variances: Variances) -> Any: ...

    @abstractmethod
    def _others(self, variances: Variances, rng: np.random.Generator) -> Floats:
        """One draw of the effects in X for each row of variances."""

    def _within(self) -> Any:
        """Further rows of X, which have the noise of one vote and nothing of θ.

        They hold how a pair's repeated votes differ, and the coefficients' prior. Only their
        cross-products matter, so a QR factorisation cuts them down to one for each column.
        """
        pairs, terms = self.pairs, len(self.pairs.matrix)
        prior = np.eye(terms, terms + 1) / pairs.matrix.prior_sds(None)[:, None]
        gaps = np.vstack([pairs.covariate_gaps, pairs.grade_gaps]).T
        rows = np.zeros((terms + 1, self.size + 1))
        rows[:, [*range(*self.ends), -1]] = np.linalg.qr(np.vstack([gaps, prior]), mode="r")
        return sparse.csr_array(rows)

    def _precisions(self, variances: Variances) -> tuple[Any, Any]:
        """The weight of each kind of pair, and for each pattern the variance of its θ."""
        weights = 1 / variances.of_pairs(self.pairs.kind_repeats, self.pairs.kind_private)
        return weights, variances.proposal / (1 + variances.proposal * (weights @ self.patterns.T))

    def _summed(self, weights: Floats, effects: Floats) -> Floats:
        """For each row of `effects`, each proposal's weighted sum of X times that row."""
        each = (totals @ (weights[:, [k]] * effects).T for k, totals in enumerate(self.totals))
        return np.asarray(sum(each)).T

    def _log_determinant(self, variances: Variances, xp: Any) -> Any:
        """Of the grades' covariance. The caller adds the factor's and the panels' prior's."""
        pairs, weights = self.pairs, self._precisions(variances)[0]
        shrinkage = xp.log1p(variances.proposal * (weights @ self.patterns.T))
        return (
            (self.pattern_sizes * shrinkage).sum()
            - (np.bincount(pairs.kind) * xp.log(weights)).sum()
            + len(pairs.shared) * xp.log(variances.assessor)
            + (pairs.extra_votes + len(pairs.matrix)) * xp.log(variances.vote)
        )


class Dense(Integrated):
    """With few assessors the matrix is a weighted sum of fixed ones, factored in whole batches."""

    def __init__(self, pairs: Pairs, spreads: Spreads, grades: Grades) -> None:
        super().__init__(pairs, spreads, grades)
        self.batch = max(1, min(4096, 500_000 // (self.size + 1) ** 2))
        self.terms = np.argwhere(self.patterns[:, :, None] * self.patterns[:, None, :]).T
        self.dense_totals = np.array([totals.toarray() for totals in self.totals])
        self.matrices = np.array(
            [products.toarray() for products in self.products]
            + [self._cross_totals(*term) for term in self.terms.T]
            + [np.diag([*self.is_assessor, 0]), np.diag([*self.is_panel, 0])]
            + [(self.within.T @ self.within).toarray()]
        ).reshape(-1, (self.size + 1) ** 2)

    def joint(self, sampled: Arrays) -> Iterator[JointNormal]:
        variances, credited = self.spreads.given(sampled), self.credited.toarray()
        factors = np.linalg.cholesky(self._matrix(variances, np))
        roots = np.linalg.inv(factors[:, :-1, :-1]).mT
        weights, conditional = self._precisions(variances)
        for k, variance in enumerate(conditional[:, self.pattern]):
            loadings = credited - variance[:, None] * np.tensordot(weights[k], self.dense_totals, 1)
            mean = loadings[:, :-1] @ (roots[k] @ factors[k, -1, :-1]) - loadings[:, -1]
            yield JointNormal(mean, np.sqrt(variance), loadings[:, :-1], roots[k])

    def _log_likelihood(self, variances: Variances) -> Any:
        from ermodel.families.imports import pt

        diagonal = pt.diagonal(pt.linalg.cholesky(self._matrix(variances, pt)))
        log_determinant = self._log_determinant(variances, pt) + 2 * pt.log(diagonal[:-1]).sum()
        log_determinant += self.pairs.panels * pt.log(variances.panel)
        return -(log_determinant + diagonal[-1] ** 2) / 2

    def _others(self, variances: Variances, rng: np.random.Generator) -> Floats:
        factor = np.linalg.cholesky(self._matrix(variances, np))
        whitened = factor[:, -1, :-1] + noise.normal((len(factor), self.size), rng)
        return np.linalg.solve(factor[:, :-1, :-1].mT, whitened[..., None])[..., 0]

    def _matrix(self, variances: Variances, xp: Any) -> Any:
        weights, conditional = self._precisions(variances)
        pattern, one, other = self.terms
        between = -conditional[..., pattern] * weights[..., one] * weights[..., other]
        priors = [np.ones(1) / own for own in (variances.assessor, variances.panel, variances.vote)]
        total = xp.concatenate([weights, between, *priors], axis=-1) @ self.matrices
        side = self.size + 1
        # A constant in the corner keeps the factor defined when the fit is perfect.
        corner = np.diag([0.0] * self.size + [1.0])
        return total.reshape((side, side) if total.ndim == 1 else (-1, side, side)) + corner

    def _cross_totals(self, pattern: int, one: int, other: int) -> Floats:
        members = self.dense_totals[:, self.pattern == pattern]
        return np.asarray(members[one].T @ members[other])


def _indicators(group: Any, groups: int) -> Any:
    """A row for each item, with a 1 in its group's column if it has one of those groups."""
    inside = np.flatnonzero((group >= 0) & (group < groups))
    entries = np.ones(len(inside)), (inside, group[inside])
    return sparse.csr_array(entries, shape=(len(group), groups))
