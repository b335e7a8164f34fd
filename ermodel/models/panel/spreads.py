"""The spreads of the panel models: their priors, and the variances that they imply."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ermodel.arrays import Arrays
from ermodel.models.panel.design import Design
from ermodel.models.panel.priors import Bounds


@dataclass(frozen=True)
class Variances:
    """Each is a PyTensor scalar while a model is defined, and a (draws, 1) array afterwards."""

    vote: Any  # of one vote about its pair's mean
    pair: Any  # of an assessor's view of one proposal
    assessor: Any
    proposal: Any
    panel: Any

    def of_pairs(self, repeats: Any, private: Any) -> Any:
        """The variance of a pair's mean grade, given the proposal and the shared assessors."""
        return self.pair + self.vote / repeats + self.assessor * private


class Spreads:
    def __init__(self, design: Design, bounds: Bounds, learned: bool) -> None:
        self.bounds = bounds
        self.learned = learned
        self.pooled = design.panels > 0
        # With one vote a pair, the data identify only s² = σ² + τ_assessor².
        self.merged = not (learned or design.extra_votes)

    def define(self) -> Variances:
        """Add the priors to the current PyMC model."""
        from ermodel.models.imports import pm, pt

        bounds = self.bounds
        free = {"tau_proposal": pm.Uniform("tau_proposal", 0, bounds.tau_proposal)}
        if self.pooled:
            free["tau_panel"] = pm.Uniform("tau_panel", 0, bounds.tau_panel)
        if self.merged:
            free["s"] = pm.Uniform("s", bounds.floor, np.hypot(bounds.sigma, bounds.tau_assessor))
            first, last = self._arc(free["s"], pt)
            pm.Potential("s_prior", pt.log(free["s"] * (last - first)))
        else:
            free["tau_assessor"] = pm.Uniform("tau_assessor", 0, bounds.tau_assessor)
            free["sigma"] = pm.Uniform("sigma", bounds.floor, bounds.sigma)
        return self._variances(free)

    def given(self, sampled: Arrays) -> Variances:
        return self._variances({name: v[:, None] for name, v in sampled.items() if v.ndim == 1})

    def complete(self, sampled: Arrays, rng: np.random.Generator) -> Arrays:
        """σ and τ_assessor where only s was sampled: given s, their angle is uniform."""
        if not self.merged:
            return {}
        s = sampled["s"]
        angle = rng.uniform(*self._arc(s, np))
        return {"sigma": s * np.cos(angle), "tau_assessor": s * np.sin(angle)}

    def _arc(self, s: Any, xp: Any) -> tuple[Any, Any]:
        """The angles between which (σ, τ_assessor), at length s, lies inside the priors."""
        almost_one = 1 - 1e-15  # the slope of arccos at 1 is infinite
        first = xp.arccos(xp.minimum(self.bounds.sigma / s, almost_one))
        return first, xp.arcsin(xp.minimum(self.bounds.tau_assessor / s, almost_one))

    def _variances(self, spreads: dict[str, Any]) -> Variances:
        square = {name: spread * spread for name, spread in spreads.items()}
        zero = 0 * square["tau_proposal"]
        leniency = self.bounds.leniency
        views = square.get("tau_assessor", zero)
        return Variances(
            vote=square["s" if self.merged else "sigma"],
            pair=zero if self.learned else views,
            assessor=views + (leniency / 5) ** 2 if self.learned else zero + leniency**2,
            proposal=square["tau_proposal"],
            panel=square.get("tau_panel", zero + 1),
        )
