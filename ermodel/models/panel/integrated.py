"""The normal panel model with every effect integrated out, which leaves 2 to 5 spreads.

Write X for the pairs' shared assessors, panels and grades, side by side, and V for the grades'
covariance given the assessor and panel effects. X'V⁻¹X, plus those effects' prior precision, is
a weighted sum of a few fixed matrices. Its Cholesky factor holds the marginal likelihood and
the effects' conditional distribution, at a cost that does not grow with the number of votes.
"""

from typing import Any

import numpy as np
from scipy import sparse

from ermodel.arrays import Arrays, Floats
from ermodel.models import noise
from ermodel.models.panel.base import PanelModel
from ermodel.models.panel.design import Design
from ermodel.models.panel.grades import Grades
from ermodel.models.panel.layers import GroupSum
from ermodel.models.panel.spreads import Spreads, Variances


class Integrated(PanelModel):
    sampler = "metropolis"

    def __init__(self, design: Design, spreads: Spreads, grades: Grades) -> None:
        super().__init__(design, spreads, grades)
        self.size = len(design.shared) + design.panels  # of the effects that the factor covers
        self.batch = max(1, min(4096, 2_000_000 // (self.size + 1) ** 2))

        # Proposals with the same number of pairs of each kind share a pattern.
        self.counts = np.zeros((design.proposals, len(design.kind_repeats)))
        np.add.at(self.counts, (design.proposal, design.kind), 1)
        self.patterns, self.pattern, self.pattern_sizes = np.unique(
            self.counts, axis=0, return_inverse=True, return_counts=True
        )
        rows = _rows(design)
        kinds = [design.kind == kind for kind in range(len(design.kind_repeats))]
        self.totals = [
            GroupSum(design.proposal[k], design.proposals).matrix @ rows[k] for k in kinds
        ]
        self.terms = np.argwhere(self.patterns[:, :, None] * self.patterns[:, None, :]).T
        is_assessor = np.arange(self.size) < len(design.shared)
        self.matrices = np.array(
            [(rows[kind].T @ rows[kind]).toarray() for kind in kinds]
            + [self._cross_totals(*term) for term in self.terms.T]
            + [np.diag([*is_assessor, 0]), np.diag([*~is_assessor, 0])]
        ).reshape(-1, (self.size + 1) ** 2)

    def define(self) -> None:
        from ermodel.models.imports import pm, pt

        design, variances = self.design, self.spreads.define()
        weights, conditional = self._precisions(variances)
        diagonal = pt.diagonal(pt.linalg.cholesky(self._matrix(variances, pt)))
        log_determinant = (
            2 * pt.log(diagonal[:-1]).sum()
            - (self.counts.sum(axis=0) * pt.log(weights)).sum()
            + (self.pattern_sizes * pt.log(variances.proposal / conditional)).sum()
            + len(design.shared) * pt.log(variances.assessor)
            + design.panels * pt.log(variances.panel)
            + design.extra_votes * pt.log(variances.vote)
        )
        misfit = diagonal[-1] ** 2 + design.scatter.sum() / variances.vote
        pm.Potential("grades", -(log_determinant + misfit) / 2)

    def effects(self, sampled: Arrays, repeats: int, rng: np.random.Generator) -> Floats:
        theta, others = self._draw(self.spreads.given(sampled), repeats, rng)
        return self.design.merit(theta, others[:, len(self.design.shared) :])

    def spread(self, sampled: Arrays) -> Floats:
        return sampled["tau_proposal"]

    def parameters(self, sampled: Arrays, rng: np.random.Generator) -> Arrays:
        theta, others = self._draw(self.spreads.given(sampled), 1, rng)
        nu, gamma = np.split(others, [len(self.design.shared)], axis=1)
        effects = {"theta": theta, "nu": nu, "gamma": gamma}
        return self._complete(sampled, effects, self.design.grade, rng)

    def _draw(
        self, variances: Variances, repeats: int, rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        """The proposals' effects, and those of the shared assessors and the panels."""
        weights, conditional = self._precisions(variances)
        draws, proposals = len(weights), self.design.proposals
        factor = np.linalg.cholesky(self._matrix(variances, np))
        whitened = factor[:, -1:, :-1] + noise.normal((draws, repeats, self.size), rng)
        others = np.linalg.solve(factor[:, :-1, :-1].mT, whitened.mT).mT

        signs = np.concatenate([-others, np.ones((draws, repeats, 1))], axis=2)
        theta = noise.normal((draws, repeats, proposals), rng)
        variance = conditional[:, None, self.pattern]
        theta /= np.sqrt(variance)
        for kind, totals in enumerate(self.totals):
            weighted = (signs * weights[:, kind, None, None]).reshape(draws * repeats, -1)
            theta += (totals @ weighted.T).T.reshape(theta.shape)
        theta *= variance
        return theta.reshape(-1, proposals), others.reshape(draws * repeats, self.size)

    def _precisions(self, variances: Variances) -> tuple[Any, Any]:
        """The weight of each kind of pair, and for each pattern the variance of its θ."""
        weights = 1 / variances.of_pairs(self.design.kind_repeats, self.design.kind_private)
        return weights, 1 / (1 / variances.proposal + weights @ self.patterns.T)

    def _matrix(self, variances: Variances, xp: Any) -> Any:
        weights, conditional = self._precisions(variances)
        pattern, one, other = self.terms
        between = -conditional[..., pattern] * weights[..., one] * weights[..., other]
        priors = [np.ones(1) / variances.assessor, np.ones(1) / variances.panel]
        total = xp.concatenate([weights, between, *priors], axis=-1) @ self.matrices
        side = self.size + 1
        # A constant in the corner keeps the factor defined when the fit is perfect.
        corner = np.diag([0.0] * self.size + [1.0])
        return total.reshape((side, side) if total.ndim == 1 else (-1, side, side)) + corner

    def _cross_totals(self, pattern: int, one: int, other: int) -> Floats:
        members = self.pattern == pattern
        return np.asarray((self.totals[one][members].T @ self.totals[other][members]).toarray())


def _rows(design: Design) -> Any:
    """X, a row for each pair."""
    shared = GroupSum(design.slot + 1, len(design.shared) + 1).matrix[1:].T
    panels = GroupSum(design.panel[design.proposal], design.panels + 1).matrix[: design.panels].T
    return sparse.hstack([shared, panels, sparse.csr_array(design.grade[:, None])], format="csr")
