"""Exchanges of reviews that link the assessors better, so that leniency can be told from quality.

With C the assessors' information matrix and L their loads, tr(C⁻¹L) is what unknown leniency adds
to the variances of the proposals' effects. An exchange keeps every load, and changes C by a matrix
of rank two, so its exact effect is cheap to find.
"""

from functools import cached_property

import numpy as np
from scipy import sparse

from ermodel.arrays import Bools, Floats, Ints
from ermodel.planning.matching import Task

RIDGE = 1e-3  # on C, which makes a group that is linked to no other costly, not infinitely so
TRIED_PER_REVIEW, FEWEST_TRIED, MOST_TRIED = 2, 500, 10_000  # exchanges in one pass
MOST_PASSES, IDLE_PASSES = 60, 3
NOTICEABLE = 2e-5  # a pass that gains less for each review is idle
MOST_WORK = 2.5e10  # the cube of the number of assessors, over all passes


def link(task: Task, chosen: Bools, earlier: Bools | None, rng: np.random.Generator) -> Bools:
    """Exchange chosen pairs while the variance that this saves outweighs the expertise lost.

    The `earlier` pairs are read already: they link assessors too, and stay as they are.
    """
    proposal, first = np.nonzero(chosen)
    fixed = sparse.csr_array(chosen.shape if earlier is None else earlier, dtype=float)
    free = task.allowed & ~chosen
    now, idle = _Links(task, fixed, proposal, first), 0
    for _ in range(int(min(MOST_PASSES, MOST_WORK / len(task.loads) ** 3))):
        tried = np.clip(TRIED_PER_REVIEW * len(proposal), FEWEST_TRIED, MOST_TRIED)
        one, other = rng.integers(len(proposal), size=(2, tried))
        possible = free[proposal[one], now.assessor[other]]
        possible &= free[proposal[other], now.assessor[one]]
        exchanges, idle = now.promising(one[possible], other[possible]), idle + 1
        while len(exchanges):
            assessor = now.assessor.copy()
            assessor[exchanges] = assessor[exchanges[:, ::-1]]
            if (then := _Links(task, fixed, proposal, assessor)).cost < now.cost:
                free[proposal, now.assessor] = True
                free[proposal, assessor] = False
                idle *= now.cost - then.cost < NOTICEABLE * now.loads.sum()
                now = then
                break
            exchanges = exchanges[: len(exchanges) // 2]  # together they overshoot
        if idle == IDLE_PASSES:
            break
    return np.asarray(task.allowed & ~free)


class _Links:
    """A design, with the cost that exchanges try to lower."""

    def __init__(self, task: Task, fixed: sparse.csr_array, proposal: Ints, assessor: Ints) -> None:
        self.task, self.proposal, self.assessor = task, proposal, assessor
        chosen = sparse.csr_array((np.ones(len(proposal)), (proposal, assessor)), fixed.shape)
        self.reads = fixed + chosen
        self.weights = 1 / self.reads.sum(axis=1).clip(1)
        self.loads = self.reads.sum(axis=0)

    @cached_property
    def inverse(self) -> Floats:
        together = self.reads.T @ (self.reads * self.weights[:, None])
        # The level that all assessors share plays no part in a difference, so it is pinned down.
        level = np.outer(self.loads, self.loads) / self.loads.sum()
        return np.linalg.inv(np.diag(self.loads + RIDGE) - together.toarray() + level)

    @cached_property
    def cost(self) -> float:
        expertise = self._expertise(self.proposal, self.assessor).sum()
        return float(np.diagonal(self.inverse) @ self.loads - expertise)

    def promising(self, one: Ints, other: Ints) -> Ints:
        """Of these exchanges, as rows: those that gain, best first, with nobody in two of them."""
        p, q, a, b = self.proposal[one], self.proposal[other], *self.assessor[[one, other]]
        gain = self._expertise(p, b) + self._expertise(q, a) + self._saved(p, q, a, b)
        gain -= self._expertise(p, a) + self._expertise(q, b)
        kept, proposals, assessors = [], set[int](), set[int]()
        for k in np.argsort(-gain)[: np.sum(gain > 1e-9)].tolist():
            if proposals.isdisjoint((p[k], q[k])) and assessors.isdisjoint((a[k], b[k])):
                kept.append(k)
                proposals |= {p[k], q[k]}
                assessors |= {a[k], b[k]}
        return np.column_stack([one[kept], other[kept]])

    def _saved(self, p: Ints, q: Ints, a: Ints, b: Ints) -> Floats:
        """The fall in tr(C⁻¹L) if p goes from a to b and q from b to a: C loses ud' + du'."""
        unit = sparse.eye_array(len(self.loads), format="csr")
        d, wp, wq = unit[b] - unit[a], self.weights[p, None], self.weights[q, None]
        u = sparse.csr_array(self.reads[p] * wp - self.reads[q] * wq + d * (wp + wq) / 2)
        inverse = self.inverse
        (uu, ud, dd), (guu, gud, gdd) = (
            _forms(matrix, u, a, b) for matrix in (inverse, (inverse * self.loads) @ inverse)
        )
        determinant = (1 - ud) ** 2 - uu * dd
        return np.asarray(-(dd * guu + 2 * (1 - ud) * gud + uu * gdd) / determinant)

    def _expertise(self, proposal: Ints, assessor: Ints) -> Floats:
        if self.task.expertise is None:
            return np.zeros(len(proposal))
        return self.task.expertise[proposal, assessor].astype(float)


def _forms(matrix: Floats, u: sparse.csr_array, a: Ints, b: Ints) -> tuple[Floats, Floats, Floats]:
    """u'Mu, u'Md and d'Md for each row of u, where d is -1 at a and 1 at b."""
    rows, product = np.arange(len(a)), u @ matrix
    own = np.repeat(rows, np.diff(u.indptr))
    uu = np.bincount(own, u.data * product[own, u.indices], len(a))
    return uu, product[rows, b] - product[rows, a], matrix[a, a] + matrix[b, b] - 2 * matrix[a, b]
