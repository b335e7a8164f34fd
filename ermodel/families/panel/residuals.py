"""Heterogeneous residuals: a noise variance for each proposal."""

from typing import Any

import numpy as np

from ermodel.arrays import Floats
from ermodel.families.panel.coordinates import MANY_VOTES, helper, normal_through
from ermodel.families.panel.pairs import Pairs
from ermodel.families.panel.priors import Bounds


class Residuals:
    def __init__(self, pairs: Pairs, bounds: Bounds) -> None:
        self.pairs, self.bounds = pairs, bounds
        # The priors are stated on the 1-6 scale, so other ranges are mapped to it.
        self.step = (bounds.high - bounds.low) / 5
        self.log_averages = np.log1p((pairs.averages - bounds.low) / self.step)

    def define(self, learned: bool, latent: bool) -> dict[str, Any]:
        """Add τ_assessor, α, β and ω. `latent` is for ordinal grades."""
        from ermodel.families.imports import pm, pt

        wide, most = self.bounds.alpha_beta, self.bounds.tau_omega
        beta = pm.Normal("beta", 0, wide)
        tau = pm.Uniform("tau_omega", 0, most, initval=most / 10)
        # α is sampled at the middle of the table, where it is nearly independent of β.
        middle = beta * self.log_averages.mean()
        # Where τ_assessor explains all the noise, σ_i stops mattering: a wide, poor mode that
        # traps chains if the residuals really differ. So they start on the other side.
        if learned or latent or len(self.pairs.vote_grade) < MANY_VOTES:
            upper = self.bounds.tau_assessor
            tau_assessor = pm.Uniform("tau_assessor", 0, upper, initval=upper / 50)
            alpha = helper(pm.Normal("alpha_coordinates", middle, wide, initval=-1)) - middle
        else:
            tau_assessor, alpha = self._define_by_total(tau**2 + beta**2 * self.log_averages.var())
            alpha -= middle
            pm.Potential("alpha_prior", -((alpha / wide) ** 2) / 2)
        views = 0.0 if learned else tau_assessor**2

        # ω is measured from where the proposal's own votes would put it, as far as they can.
        gap: Any = 0.0
        information: Any = 0.0
        if not latent:
            likeliest, information, usual = self._own_evidence()
            gap = likeliest - alpha - beta * self.log_averages
            information = information * pt.exp(-12 * views / usual)  # views may explain it all
        stretch = 1 / (1 / tau**2 + information)
        free = helper(pm.Flat("omega_coordinates", shape=self.pairs.proposals))
        omega = stretch * information * gap + stretch**0.5 * free
        normal_through("omega", omega, tau**2, stretch)
        alpha = pm.Deterministic("alpha", alpha)
        return {"tau_assessor": tau_assessor, "alpha": alpha, "beta": beta, "omega": omega}

    def _define_by_total(self, dispersion: Any) -> tuple[Any, Any]:
        """τ_assessor and the middle log σ_i², sampled as the log of all the noise and its split.

        `dispersion` is the variance of the log σ_i².
        """
        from ermodel.families.imports import pm, pt

        total, odds = (
            helper(pm.Flat("total_coordinates")),
            helper(pm.Flat("split_coordinates", initval=7)),
        )
        log_views, upper = total - pt.softplus(odds), self.bounds.tau_assessor / self.step
        excess = pt.softplus(4 * (log_views - 2 * np.log(upper)))  # keeps it under its bound
        log_tau = log_views / 2 - excess / 8
        pm.Potential("tau_assessor_prior", log_tau - excess)
        mean_over_median = dispersion / 2 / (1 + dispersion / 9) ** 0.5
        middle = total - pt.softplus(-odds) - mean_over_median
        return pm.Deterministic("tau_assessor", self.step * pt.exp(log_tau)), middle

    def variances(self, values: dict[str, Any], xp: Any) -> Any:
        """Of a vote, for each pair."""
        log = values["alpha"] + values["beta"] * self.log_averages + values["omega"]
        return (self.step**2 * xp.exp(log) + self.bounds.floor**2)[..., self.pairs.proposal]

    def _own_evidence(self) -> tuple[Floats, Floats, float]:
        """Roughly each proposal's log variance and its precision; and the usual variance."""
        pairs, floor = self.pairs, self.bounds.floor**2
        proposal, assessor = pairs.votes.proposal, pairs.votes.assessor
        degrees = np.bincount(proposal) - 1
        gaps = pairs.vote_grade - pairs.averages[proposal]
        unanimous = np.bincount(proposal, gaps**2) < floor
        gaps -= (np.bincount(assessor, gaps) / (np.bincount(assessor) + 5))[assessor]  # leniency
        variance = np.bincount(proposal, gaps**2) / np.maximum(degrees, 1) + floor
        # Unanimous votes say only that the variance is somewhere under the floor.
        likeliest = np.log(np.where(unanimous, floor / 5, variance) / self.step**2)
        telling = (degrees > 2) & (unanimous.mean() < 0.5)  # or else the prior is under it too
        information = np.where(unanimous, 0.3 * telling, degrees / 2)
        return likeliest, information, float(variance.mean())
