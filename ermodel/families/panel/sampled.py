"""The normal panel model with the assessors' effects sampled by NUTS.

For heterogeneous residuals, and the very largest calls. θ and γ are still integrated out.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from ermodel.arrays import Arrays, Bools, Floats, Ints
from ermodel.families import noise
from ermodel.families.base import Algorithm
from ermodel.families.draws import Draws, Normals
from ermodel.families.panel.base import PanelModel
from ermodel.families.panel.coordinates import helper, normal_through
from ermodel.families.panel.grades import Grades
from ermodel.families.panel.layers import GroupSum, Layers, Sums
from ermodel.families.panel.pairs import Pairs
from ermodel.families.panel.spreads import Spreads, Variances
from ermodel.tables.connections import linked_sets

# The effects, the pairs' latent means that they were drawn from, and θ's distribution given those.
Sweep = tuple[Arrays, Floats, Normals]

PRIOR_VOTES = 4  # roughly what the prior on a leniency is worth


class SampledLeniency(PanelModel):
    sampler: Algorithm = "nuts"
    repeats = 32

    def __init__(self, pairs: Pairs, spreads: Spreads, grades: Grades) -> None:
        super().__init__(pairs, spreads, grades)
        self.sums, self.traps = Sums(pairs), spreads.heterogeneous and not grades.ordinal
        self.batch = max(8, 2_000_000 // len(pairs.vote_grade))

    def define(self) -> None:
        from ermodel.families.imports import pm, pt

        pairs, variances = self.pairs, self.spreads.define()
        nu = pt.zeros(0)
        if len(pairs.shared):
            nu = self._leniencies(helper(pm.Flat("nu_coordinates", shape=len(pairs.shared))))
            normal_through("nu", nu, variances.assessor, 1.0)
        if self.spreads.heterogeneous:
            weights = 1 / self._pair_variances(variances)
            log_weights = pt.log(weights).sum()
        else:  # one division and one logarithm for each kind of pair, not for each pair
            weights = 1 / variances.of_pairs(pairs.kind_repeats, pairs.kind_private)
            log_weights = (np.bincount(pairs.kind) * pt.log(weights)).sum()
            weights = weights[pairs.kind if pairs.kind.any() else 0]
        drawn = self._define_coefficients(variances)
        residuals = pairs.grade - self._of_pairs(nu) - self._fixed(drawn, pairs.covariates)
        rest = Layers(self.sums, weights, variances).log_likelihood(residuals, pt)
        pm.Potential("grades", log_weights / 2 + rest)
        if pairs.extra_votes:
            gaps = pairs.grade_gaps - self._fixed(drawn, pairs.covariate_gaps)
            scatter = self.sums.by_pair(gaps**2)
            within = (pairs.repeats - 1) * pt.log(variances.vote) + scatter / variances.vote
            pm.Potential("repeated_votes", -within.sum() / 2)

    def effects(self, sampled: Arrays, repeats: int, rng: np.random.Generator) -> Floats:
        return self.draws(sampled, repeats, rng).effects.reshape(-1, self.pairs.proposals)

    def draws(self, sampled: Arrays, repeats: int, rng: np.random.Generator) -> Draws:
        effects, means, merit = [], [], self.pairs.merit
        for drawn, _, given in islice(self._sweeps(sampled, rng), repeats):
            effects.append(merit(drawn["theta"], drawn["gamma"], sampled))
            means.append(merit(given.mean, drawn["gamma"], sampled))
        return Draws(np.array(effects), Normals(np.array(means), given.sd))

    def parameters(self, sampled: Arrays, rng: np.random.Generator) -> Arrays:
        effects, pair_means, _ = next(self._sweeps(sampled, rng))
        return self._complete(sampled, effects, pair_means, rng)

    def _sweeps(self, sampled: Arrays, rng: np.random.Generator) -> Iterator[Sweep]:
        """Gibbs steps from each sampled draw, at its spreads. They cost far less than NUTS's."""
        pairs, variances = self.pairs, self.spreads.given(sampled)
        weights = 1 / self._pair_variances(variances)
        layers = Layers(self.sums, weights, variances)
        draws, sd = len(weights), np.sqrt(layers.proposal_variance)
        effects = {"nu": np.zeros((draws, 0)), "gamma": np.zeros((draws, 1)), **sampled}
        nu_variance = None
        while True:
            means, offsets = self._pair_means(sampled, effects, variances, rng)
            for_gamma = noise.normal((draws, max(pairs.panels, 1)), rng)
            rest = means - offsets - self._of_pairs(effects["nu"])
            centres, gamma = layers.effects(rest, 0, for_gamma)
            theta = centres + sd * noise.normal(centres.shape, rng)
            effects = {"theta": theta, "gamma": gamma, "nu": effects["nu"]}
            yield effects, means, Normals(centres, sd)

            if nu_variance is None:
                nu_variance = 1 / (1 / variances.assessor + self.sums.by_slot(weights)[:, 1:])
            rest = means - offsets - (theta + gamma[:, pairs.panel])[:, pairs.proposal]
            nu = nu_variance * self.sums.by_slot(weights * rest)[:, 1:]
            effects = {**effects, "nu": nu + np.sqrt(nu_variance) * noise.normal(nu.shape, rng)}

    def _define_coefficients(self, variances: Variances) -> dict[str, Any]:
        from ermodel.families.imports import pm, pt

        if not (matrix := self.pairs.matrix):
            return {}
        sds = matrix.prior_sds(None)
        scores = helper(pm.Normal("coefficient_coordinates", 0, sds, shape=len(sds)))
        unit = pt.mean(variances.vote) ** 0.5
        return {"coefficient": pm.Deterministic("coefficient", unit * scores)}

    def _leniencies(self, coordinates: Any) -> Any:
        """Reflect the coordinates so that one in each linked set is the set's total leniency.

        The votes say far less of that total than of the differences, so NUTS needs it on an axis
        of its own. The differences count from a mean in which busy assessors weigh more.
        """
        group, is_total = self._linked
        weight = (self.pairs.loads + PRIOR_VOTES) / (self.pairs.loads.mean() + PRIOR_VOTES)
        normal = np.sqrt(weight / np.bincount(group, weight)[group]) + is_total
        normal /= np.sqrt(np.bincount(group, normal**2))[group]
        along = GroupSum(group, int(is_total.sum()))(normal * coordinates)
        return (coordinates - 2 * normal * along[group]) / np.sqrt(weight)

    @cached_property
    def _linked(self) -> tuple[Ints, Bools]:
        """Each shared assessor's linked set, and who is the first of a set."""
        pairs = self.pairs
        linked = np.zeros(pairs.assessors, dtype=int)
        linked[pairs.assessor] = linked_sets(pairs.votes)[pairs.proposal]
        _, first, group = np.unique(linked[pairs.shared], return_index=True, return_inverse=True)
        return group, np.isin(np.arange(len(group)), first)

    def _pair_means(
        self, sampled: Arrays, effects: Arrays, variances: Variances, rng: np.random.Generator
    ) -> tuple[Floats, Floats | float]:
        """The mean of each pair's latent values, and any sampled effects of the pair's own."""
        return self.pairs.grade, self._fixed(sampled, self.pairs.covariates)

    def _pair_variances(self, variances: Variances) -> Any:
        return variances.of_pairs(self.pairs.repeats, self.pairs.private)

    def _of_pairs(self, nu: Any) -> Any:
        """Each pair's assessor effect; 0 where it is folded into the noise."""
        if not len(self.pairs.shared):
            return 0.0
        of_slot = nu[..., np.maximum(self.pairs.slot, 0)]
        return of_slot * ~self.pairs.private if self.pairs.private.any() else of_slot
