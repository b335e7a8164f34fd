"""The spreads of the panel models: their priors, and the variances that they imply."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ermodel.arrays import Arrays
from ermodel.families.panel.coordinates import Box, helper
from ermodel.families.panel.pairs import Pairs
from ermodel.families.panel.priors import Bounds
from ermodel.families.panel.residuals import Residuals


@dataclass(frozen=True)
class Variances:
    """Each is a PyTensor scalar while a model is defined, and a (draws, 1) array afterwards."""

    vote: Any  # of one vote about its pair's mean; one for each pair if heterogeneous
    pair: Any  # of an assessor's view of one proposal
    assessor: Any
    proposal: Any
    panel: Any

    def of_pairs(self, repeats: Any, private: Any) -> Any:
        """The variance of a pair's mean grade, given the proposal and the shared assessors."""
        return self.pair + self.vote / repeats + self.assessor * private


class Spreads:
    def __init__(
        self, pairs: Pairs, bounds: Bounds, learned: bool, heterogeneous: bool, views: bool
    ) -> None:
        self.pairs, self.bounds = pairs, bounds
        self.learned, self.heterogeneous = learned, heterogeneous
        self.pooled = pairs.panels > 0
        # With one vote a pair, the data identify only s² = σ² + τ_assessor².
        self.plain = not (heterogeneous or pairs.extra_votes)
        self.merged = self.plain and not learned
        # Learned leniency takes τ_assessor for itself, so repeated votes need another spread.
        self.has_tau_view = learned and views and pairs.extra_votes > 0
        self.noise = Box(bounds.sigma, bounds.tau_assessor)  # s is its radius
        self.residuals = Residuals(pairs, bounds)

    def define(self, latent: bool = False) -> Variances:
        """Add the priors to the current PyMC model. `latent` is for ordinal grades."""
        from ermodel.families.imports import pm, pt

        ranges, noise = self._ranges(), "s" if self.merged else "sigma"
        free = {}
        if twin := self._twin_of_noise():
            (floor, most), (_, other) = ranges.pop(noise), ranges.pop(twin)
            own, value = Box(most, other, floor).define()
            free = {noise: pm.Deterministic(noise, own)}
            free[twin] = pm.Deterministic(twin, value)
        free |= {name: pm.Uniform(name, *ends) for name, ends in ranges.items()}

        if self.merged:
            self.noise.define_radius("s", free["s"])
        if self.heterogeneous:
            free |= self.residuals.define(self.learned, latent)
        return self._variances(free, pt)

    def define_by_ratio(self, smooth: bool) -> Variances:
        """The same priors, with the spreads sampled as their ratios to the noise, and its size.

        Ordinal grades fix the ratios and say little of the size. NUTS needs a `smooth` density;
        for Metropolis a wall at ratio 0 is better than a long tail for a chain to stick in.
        """
        from ermodel.families.imports import pm, pt

        ranges, noise = self._ranges(), "s" if self.merged else "sigma"
        (floor, room), ratios, log_slopes = ranges.pop(noise), {}, 0.0
        for name, (_, most) in ranges.items():
            main = name == "tau_proposal"
            position = helper(pm.Flat(f"{name}_ratio_coordinates")) + (1 if main else -1)
            if smooth or not main:
                ratios[name] = 1 / (pt.exp(-position) + floor / most)
                log_slopes += 2 * pt.log(ratios[name]) - position
            else:
                ratios[name] = pt.sinh(position)
                log_slopes += pt.where(position > 0, pt.log(pt.cosh(position)), -np.inf)
            room = pt.minimum(room, most / ratios[name])
        size = floor + (room - floor) * helper(pm.Uniform("size_coordinates", 0, 1))
        spreads = {noise: size} | {name: ratio * size for name, ratio in ratios.items()}
        if self.merged:
            self.noise.define_radius("s", size)
        jacobian = pt.log(room - floor) + len(ratios) * pt.log(size) + log_slopes
        pm.Potential("spreads_jacobian", jacobian)
        return self._variances({n: pm.Deterministic(n, v) for n, v in spreads.items()}, pt)

    def given(self, sampled: Arrays) -> Variances:
        columns = {name: v[:, None] if v.ndim == 1 else v for name, v in sampled.items()}
        return self._variances(columns, np)

    def complete(self, sampled: Arrays, rng: np.random.Generator) -> Arrays:
        """σ and τ_assessor where only s was sampled: given s, their angle is uniform."""
        if not self.merged:
            return {}
        s = sampled["s"]
        angle = rng.uniform(*self.noise.arc(s, np))
        return {"sigma": s * np.cos(angle), "tau_assessor": s * np.sin(angle)}

    def extremes(self) -> tuple[Variances, Variances]:
        """The least and the most that the priors allow of each variance."""
        ranges = self._ranges().items()
        least, most = ({name: ends[end] for name, ends in ranges} for end in (0, 1))
        return self._variances(least, np), self._variances(most, np)

    def _ranges(self) -> dict[str, tuple[float, float]]:
        bounds = self.bounds
        ranges = {"tau_proposal": (0.0, bounds.tau_proposal), **self._panel_range()}
        if not (self.merged or self.heterogeneous):
            ranges["tau_assessor"] = 0.0, bounds.tau_assessor
        if self.has_tau_view:
            ranges["tau_view"] = 0.0, bounds.tau_assessor
        if self.merged:
            ranges["s"] = bounds.floor, self.noise.diagonal
        elif not self.heterogeneous:
            ranges["sigma"] = bounds.floor, bounds.sigma
        return ranges

    def _panel_range(self) -> dict[str, tuple[float, float]]:
        return {"tau_panel": (0.0, self.bounds.tau_panel)} if self.pooled else {}

    def _twin_of_noise(self) -> str | None:
        """A spread that the votes hardly tell from the noise, as with one vote a proposal.

        The posterior is then a thin arc, which is straight in polar coordinates.
        """
        pairs, count = self.pairs, len(self.pairs.proposal)
        if self.heterogeneous:
            return None
        if count - pairs.proposals < count / 10:
            return "tau_proposal"
        if self.has_tau_view and pairs.extra_votes < count / 10:
            return "tau_view"
        telling = count - pairs.assessors if self.learned else pairs.extra_votes
        return "tau_assessor" if not self.merged and telling < count / 10 else None

    def _variances(self, spreads: dict[str, Any], xp: Any) -> Variances:
        proposal = spreads["tau_proposal"] ** 2
        zero, leniency = 0 * proposal, self.bounds.leniency
        spread = zero if self.merged else spreads["tau_assessor"] ** 2
        pair, assessor = spread, zero + leniency**2
        if self.learned:
            pair = spreads["tau_view"] ** 2 if self.has_tau_view else zero
            assessor = spread + (leniency / 5) ** 2
        if self.heterogeneous:
            vote = self.residuals.variances(spreads, xp)
        else:
            vote = spreads["s" if self.merged else "sigma"] ** 2
        return Variances(
            vote=vote,
            pair=pair,
            assessor=assessor,
            proposal=proposal,
            panel=spreads["tau_panel"] ** 2 if self.pooled else zero + 1,
        )
