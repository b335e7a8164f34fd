"""The ordinal panel model under NUTS, for any design and any spreads.

The grades fix neither the place nor the unit of the latent scale, which makes long, curved
ridges in the posterior. So NUTS moves in other coordinates: lengths count in units of the noise,
and θ and γ count from where the normal model would put them. The priors are stated on the model's
own quantities, with the Jacobians of those changes.
"""

from typing import Any

import numpy as np

from ermodel.arrays import Arrays, Floats
from ermodel.families.panel.coordinates import MANY_VOTES, helper, normal_through
from ermodel.families.panel.cuts import Cuts, define_cuts
from ermodel.families.panel.grades import OrdinalGrades, log_between
from ermodel.families.panel.layers import Layers
from ermodel.families.panel.sampled import SampledLeniency
from ermodel.families.panel.spreads import Variances


class Ordinal(SampledLeniency):
    grades: OrdinalGrades

    @property
    def work(self) -> int:
        return len(self.grades.level)

    def define(self) -> None:
        from ermodel.families.imports import pm, pt

        pairs, spreads = self.pairs, self.spreads
        narrow = spreads.plain and len(pairs.vote_grade) >= MANY_VOTES
        variances = spreads.define_by_ratio(smooth=True) if narrow else spreads.define(latent=True)
        pair_variances = self._pair_variances(variances)
        nu, cuts = self._define_scale(variances)
        view = 0.0
        if pairs.extra_votes:
            own = (variances.pair + variances.assessor * pairs.private + 1e-12) ** 0.5
            view = (
                own
                * (pairs.repeats > 1)
                * helper(pm.Normal("view_coordinates", shape=len(pairs.repeats)))
            )
            pm.Deterministic("view", view)

        level = self.grades.level
        middles = self.sums.by_pair(cuts.middles[level]) / pairs.repeats
        drawn = self._define_coefficients(variances)
        offsets = self._of_pairs(nu) + view + self._fixed(drawn, pairs.covariates)
        # Rounding to a grade blurs a vote as an even spread over its width would.
        blur = self.sums.by_pair(cuts.blur[level]) / pairs.repeats**2
        layers = Layers(self.sums, 1 / (pair_variances + blur), variances)
        for_gamma = (
            helper(pm.Flat("gamma_coordinates", shape=pairs.panels))
            if pairs.panels
            else pt.zeros(1)
        )
        for_theta = helper(pm.Flat("theta_coordinates", shape=pairs.proposals))
        theta, gamma = layers.effects(middles - offsets, for_theta, for_gamma)
        normal_through("theta", theta, variances.proposal, layers.proposal_variance)
        if pairs.panels:
            normal_through("gamma", gamma, variances.panel, layers.panel_variance)

        mean, sd = self._votes(theta, gamma, offsets, pair_variances, drawn)
        low, high = (cuts.below[level] - mean) / sd, (cuts.above[level] - mean) / sd
        pm.Potential("grades", log_between(low, high, pt).sum())

    def _define_scale(self, variances: Variances) -> tuple[Any, Cuts]:
        """The shared assessors' effects and the cut-points."""
        from ermodel.families.imports import pm, pt

        unit = pt.exp(pt.log(variances.of_pairs(1, 0)).mean() / 2)
        nu, shared = pt.zeros(1), len(self.pairs.shared)
        if shared:
            # About each coordinate's posterior width: the prior's, unless many votes narrow it.
            loads = self.pairs.loads * ~self._linked[1]
            steps = (1 / variances.assessor + loads / (2 * unit**2)) ** -0.5
            nu = self._leniencies(steps * helper(pm.Flat("nu_coordinates", shape=shared)))
            normal_through("nu", nu, variances.assessor, steps**2)
        usual = (nu * self.pairs.loads).sum() / len(self.pairs.proposal) if shared else 0.0
        return nu, define_cuts(self.grades, self.spreads, variances, unit, usual)

    def _pair_means(
        self, sampled: Arrays, effects: Arrays, variances: Variances, rng: np.random.Generator
    ) -> tuple[Floats, Floats | float]:
        own = sampled.get("view", 0.0) + self._fixed(sampled, self.pairs.covariates)
        offsets = self._of_pairs(effects["nu"]) + own
        pair_variances = self._pair_variances(variances)
        mean, sd = self._votes(effects["theta"], effects["gamma"], offsets, pair_variances, sampled)
        latent = self.grades.latent(sampled, mean, sd, rng)
        if self.pairs.extra_votes:
            latent = self.sums.by_pair(latent) / self.pairs.repeats
        return latent, own

    def _pair_variances(self, variances: Variances) -> Any:
        """Votes of one pair share the assessor's view, so there it is sampled and is not noise."""
        pairs = self.pairs
        if not pairs.extra_votes:
            return super()._pair_variances(variances)
        folded = (variances.pair + variances.assessor * pairs.private) * (pairs.repeats == 1)
        return folded + variances.vote / pairs.repeats

    def _votes(
        self, theta: Any, gamma: Any, offsets: Any, pair_variances: Any, drawn: dict[str, Any]
    ) -> tuple[Any, Any]:
        """The mean and standard deviation of each vote's latent value."""
        pairs = self.pairs
        mean = (theta + gamma[..., pairs.panel])[..., pairs.proposal] + offsets
        if not pairs.extra_votes:
            return mean, pair_variances**0.5
        sd = (pair_variances * pairs.repeats) ** 0.5
        mean = mean[..., pairs.pair_of_vote] + self._fixed(drawn, pairs.covariate_gaps)
        return mean, sd[..., pairs.pair_of_vote]
