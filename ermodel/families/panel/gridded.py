"""The ordinal model of one small panel, with θ summed out on a grid: it needs no compiler.

Given the assessors and the cut-points, each θ_i is a one-dimensional integral. All proposals share
the grid, so the normal CDF is taken once for each assessor, cut-point and node, whatever the
number of votes.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import special

from ermodel.arrays import Arrays
from ermodel.families import noise
from ermodel.families.panel.grades import OrdinalGrades
from ermodel.families.panel.ordinal import Ordinal
from ermodel.families.panel.pairs import Pairs
from ermodel.families.panel.sampled import Sweep
from ermodel.families.panel.spreads import Spreads, Variances

NODES = np.linspace(-5.5, 5.5, 96)  # in units of τ_proposal
COARSEST = 1.5  # node spacing, in a θ_i's standard deviations; the sum is then good to 3e-4
MAX_PARAMETERS = 20  # assessors and cut-points; an independence sampler fails with many more
MAX_PROPOSALS = 500


def suits_grid(pairs: Pairs, spreads: Spreads, grades: OrdinalGrades) -> bool:
    plain = spreads.plain and not (pairs.panels or pairs.matrix)
    few = len(pairs.shared) + len(grades.used) <= MAX_PARAMETERS
    return plain and few and pairs.proposals <= MAX_PROPOSALS


class Gridded(Ordinal):
    sampler = "metropolis"
    repeats = 8

    def __init__(self, pairs: Pairs, spreads: Spreads, grades: OrdinalGrades) -> None:
        super().__init__(pairs, spreads, grades)
        self.fallback = Ordinal(pairs, spreads, grades)
        # A row for each shared assessor, after one for all the private ones, if there are any.
        slots, row = np.unique(pairs.slot, return_inverse=True)
        self.slot, self.private = np.maximum(slots, 0), (slots < 0).astype(float)
        counts = np.zeros((pairs.proposals, len(slots), len(grades.used)))
        np.add.at(counts, (pairs.proposal, row, grades.level), 1)
        first, self.sizes = np.unique(self.classes, return_index=True, return_counts=True)[1:]
        self.counts = counts[first].reshape(len(first), -1)
        self.batch = 1 + 150_000 // (len(NODES) * max(self.counts.shape))

    def define(self) -> None:
        from ermodel.families.imports import pm, pt

        variances = self.spreads.define_by_ratio(smooth=False)
        nu, cuts = self._define_scale(variances)
        joint = self._log_joint(variances, nu, cuts.above[:-1], pt, pt.erfc)
        peak = joint.max(axis=-1)
        each = peak + pt.log(pt.exp(joint - peak[:, None]).sum(axis=-1))
        pm.Potential("grades", (self.sizes * each).sum())

    def trusts(self, sampled: Arrays) -> bool:
        """Whether the grid is fine enough. It is not where assessors almost never disagree."""
        variances = self.spreads.given(sampled)
        most_votes = np.bincount(self.pairs.proposal).max()
        narrowness = np.sqrt(1 + most_votes * variances.proposal / variances.of_pairs(1, 0))
        return bool(np.quantile(narrowness, 0.99) * (NODES[1] - NODES[0]) <= COARSEST)

    def _sweeps(self, sampled: Arrays, rng: np.random.Generator) -> Iterator[Sweep]:
        """Start from a node. The first sweep smooths that into an exact draw of θ."""
        moved = (
            np.diff(sampled["tau_proposal"], prepend=np.nan) != 0
        )  # a rejected step repeats its draw
        distinct = {name: values[moved] for name, values in sampled.items()}
        nu = distinct.get("nu", np.zeros((moved.sum(), 1)))
        cuts = distinct["cut_points"] - self.pairs.centre
        joint = self._log_joint(self.spreads.given(distinct), nu, cuts, np, special.erfc)
        at_most = np.exp(joint - joint.max(axis=-1, keepdims=True)).cumsum(axis=-1)
        at_most = at_most[moved.cumsum()[:, None] - 1, self.classes]
        picked = noise.uniform(at_most.shape[:2], rng) * at_most[..., -1]
        theta = sampled["tau_proposal"][:, None] * NODES[(at_most < picked[..., None]).sum(axis=-1)]
        return super()._sweeps({**sampled, "theta": theta}, rng)

    def _log_joint(self, variances: Variances, nu: Any, cuts: Any, xp: Any, erfc: Any) -> Any:
        """Log prior and likelihood of each node, as (..., classes, nodes)."""
        scale = (2 * variances.of_pairs(1, self.private)) ** -0.5
        leniency = nu[..., self.slot] * (1 - self.private)
        at_zero = (cuts[..., None, :] - leniency[..., None]) * scale[..., None]
        x = at_zero[..., None] - (variances.proposal**0.5 * scale)[..., None, None] * NODES
        # Φ is a step less a signed tail; differencing the two apart keeps both tails precise.
        side = xp.sign(x)
        tails = _differences(side * erfc(side * x), 0, xp)
        table = xp.log(xp.maximum(_differences(side, 1, xp) - tails, 1e-300))
        rows = (self.counts.shape[1], len(NODES))
        return self.counts @ table.reshape(rows if x.ndim == 3 else (-1, *rows)) - NODES**2 / 2


def _differences(at_cuts: Any, end: float, xp: Any) -> Any:
    """Across each grade, of a function that is -`end` and `end` at the infinities."""
    first, last = at_cuts[..., :1, :], at_cuts[..., -1:, :]
    between = at_cuts[..., 1:, :] - at_cuts[..., :-1, :]
    return xp.concatenate([first + end, between, end - last], axis=-2)
