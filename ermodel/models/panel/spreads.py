"""The spreads of the panel models: their priors, and the variances that they imply."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ermodel.arrays import Arrays
from ermodel.models.panel.design import Design
from ermodel.models.panel.priors import Bounds
from ermodel.models.panel.residuals import Residuals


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
    def __init__(self, design: Design, bounds: Bounds, learned: bool, heterogeneous: bool) -> None:
        self.design, self.bounds = design, bounds
        self.learned, self.heterogeneous = learned, heterogeneous
        self.pooled = design.panels > 0
        # With one vote a pair, the data identify only s² = σ² + τ_assessor².
        self.merged = not (learned or heterogeneous or design.extra_votes)
        self._largest_s = np.hypot(bounds.sigma, bounds.tau_assessor)
        self.residuals = Residuals(design, bounds)

    def define(self, latent: bool = False) -> Variances:
        """Add the priors to the current PyMC model. `latent` is for ordinal grades."""
        from ermodel.models.imports import pm, pt

        bounds = self.bounds
        free = {"tau_proposal": pm.Uniform("tau_proposal", 0, bounds.tau_proposal)}
        free |= self._define_panels()
        if self.merged:
            free["s"] = pm.Uniform("s", bounds.floor, self._largest_s)
            pm.Potential("s_prior", self._log_prior_of_s(free["s"]))
        else:
            # Where τ_assessor explains all the noise, σ_i stops mattering: a wide, poor mode that
            # traps chains if the residuals really differ. So they start on the other side.
            start = bounds.tau_assessor / 50 if self.heterogeneous else None
            free["tau_assessor"] = pm.Uniform("tau_assessor", 0, bounds.tau_assessor, initval=start)
            if self.heterogeneous:
                views = 0.0 if self.learned else free["tau_assessor"] ** 2
                free |= self.residuals.define(None if latent else views)
            else:
                free["sigma"] = pm.Uniform("sigma", bounds.floor, bounds.sigma)
        return self._variances(free, pt)

    def define_by_ratio(self, smooth: bool) -> Variances:
        """The same priors, with τ_proposal and s sampled as their ratio and their size.

        Ordinal grades fix the ratio and say little of the size. NUTS needs a `smooth` density;
        for Metropolis a wall at ratio 0 is better than a long tail for a chain to stick in.
        """
        from ermodel.models.imports import pm, pt

        position, floor = 1 + pm.Flat("ratio_coordinates"), self.bounds.floor
        if smooth:
            ratio = 1 / (pt.exp(-position) + floor / self.bounds.tau_proposal)
            log_slope = 2 * pt.log(ratio) - position
        else:
            ratio = pt.sinh(position)
            log_slope = pt.where(position > 0, pt.log(pt.cosh(position)), -np.inf)
        room = pt.minimum(self._largest_s, self.bounds.tau_proposal / ratio) - floor
        s = pm.Deterministic("s", floor + room * pm.Uniform("size_coordinates", 0, 1))
        free = {"s": s, "tau_proposal": pm.Deterministic("tau_proposal", ratio * s)}
        pm.Potential("spreads_prior", self._log_prior_of_s(s) + pt.log(room * s) + log_slope)
        return self._variances(free | self._define_panels(), pt)

    def given(self, sampled: Arrays) -> Variances:
        columns = {name: v[:, None] if v.ndim == 1 else v for name, v in sampled.items()}
        return self._variances(columns, np)

    def complete(self, sampled: Arrays, rng: np.random.Generator) -> Arrays:
        """σ and τ_assessor where only s was sampled: given s, their angle is uniform."""
        if not self.merged:
            return {}
        s = sampled["s"]
        angle = rng.uniform(*self._arc(s, np))
        return {"sigma": s * np.cos(angle), "tau_assessor": s * np.sin(angle)}

    def _log_prior_of_s(self, s: Any) -> Any:
        from ermodel.models.imports import grad_clip, pt

        # The slope is infinite where s passes a bound, and would throw NUTS off. Clipping it
        # changes the proposals alone, not the density that they are accepted by.
        steepest = 50 / self._largest_s
        first, last = self._arc(grad_clip(s, -steepest, steepest), pt)
        return pt.log(s * (last - first))

    def _arc(self, s: Any, xp: Any) -> tuple[Any, Any]:
        """The angles between which (σ, τ_assessor), at length s, lies inside the priors."""
        almost_one = 1 - 1e-15  # the slope of arccos at 1 is infinite
        first = xp.arccos(xp.minimum(self.bounds.sigma / s, almost_one))
        return first, xp.arcsin(xp.minimum(self.bounds.tau_assessor / s, almost_one))

    def _define_panels(self) -> dict[str, Any]:
        from ermodel.models.imports import pm

        most = self.bounds.tau_panel
        return {"tau_panel": pm.Uniform("tau_panel", 0, most)} if self.pooled else {}

    def _variances(self, spreads: dict[str, Any], xp: Any) -> Variances:
        proposal = spreads["tau_proposal"] ** 2
        zero, leniency = 0 * proposal, self.bounds.leniency
        views = zero if self.merged else spreads["tau_assessor"] ** 2
        if self.heterogeneous:
            vote = self.residuals.variances(spreads, xp)
        else:
            vote = spreads["s" if self.merged else "sigma"] ** 2
        return Variances(
            vote=vote,
            pair=zero if self.learned else views,
            assessor=views + (leniency / 5) ** 2 if self.learned else zero + leniency**2,
            proposal=proposal,
            panel=spreads["tau_panel"] ** 2 if self.pooled else zero + 1,
        )
