"""The Bayesian league model. With the effects integrated out, 2 to 5 parameters are left.

A mixture holds the line's and the quadratic's parameters side by side. They share nothing, so
one run of the sampler draws from both posteriors.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ermodel.arrays import Arrays, Floats
from ermodel.families.base import Summary
from ermodel.families.league.hierarchy import Hierarchy, UnitData
from ermodel.families.league.likelihoods import Normal
from ermodel.families.league.marginal import Marginal
from ermodel.families.league.population import Population
from ermodel.families.league.whitening import unwhiten

# Standard deviations of the priors. τ's is in units of the data's own spread.
TAU_SD, DELTA_SD = 1.0, 0.5
# Under heavy tails an outlier needs no large τ, so its prior is exponential with this mean. With
# the wider prior, a handful of events in a whole table would be enough to order its units.
HEAVY_TAU_MEAN = 0.25
BATCH_VALUES = 100_000  # rows times points evaluated at once


class Bayesian(Hierarchy):
    sampler = "metropolis"
    observation = "one unit"

    def __init__(self, data: UnitData, centres: Sequence[str]) -> None:
        super().__init__(data, centres)
        self.marginals = {centre: Marginal(data, centre) for centre in centres}
        self.dims = {**self.dims, data.likelihood.measure: ("unit",)}
        values = data.likelihood.rows * len(data.tails.scales)
        self.rescaled = tuple(name for centre in centres for name in self._names(centre)[:2])
        self.batch = int(np.clip(BATCH_VALUES // values, 16, 1024))

    @property
    def work(self) -> int:
        """A count's draw costs about four times an estimate's."""
        return len(self.classes) * (1 if isinstance(self.likelihood, Normal) else 4)

    def define(self) -> None:
        from ermodel.families.imports import pm, pt
        from ermodel.families.league.hinge import Hinge

        for centre, marginal in self.marginals.items():
            white, tau, delta, scatter = self._names(centre)
            hinge = Hinge(*marginal.rough("tau"))
            free = {white: pm.Flat(white, shape=marginal.terms)}
            if self.tails.heavy:
                free[tau] = pm.Exponential(tau, scale=HEAVY_TAU_MEAN, default_transform=hinge)
            else:
                free[tau] = pm.HalfNormal(tau, TAU_SD, default_transform=hinge)
            if self.data.widening:
                free[delta] = pm.Normal(delta, 0, DELTA_SD)
            if self.likelihood.scattered:
                hinge = Hinge(*marginal.rough("scatter"))
                free[scatter] = pm.Exponential(scatter, 1, default_transform=hinge)
            population, beta_prior = self._from_free(centre, free, pt)
            pm.Potential(f"beta_prior_{centre}", beta_prior)
            pm.Potential(f"table_{centre}", marginal(population, pt))

    def population_of(self, centre: str, sampled: Arrays) -> Population:
        return self._from_free(centre, sampled, np)[0]

    def _from_free(self, centre: str, free: dict[str, Any], xp: Any) -> tuple[Population, Any]:
        """The population, and the log density of β's normal prior in its sampled coordinates."""
        marginal = self.marginals[centre]
        white, *scalars = (free.get(name) for name in self._names(centre))
        tau, delta, scatter = (None if value is None else value[..., None] for value in scalars)
        x, y, weights = marginal.regression(tau, delta, scatter, xp)
        sds = marginal.matrix.prior_sds(tau)
        beta, log_jacobian = unwhiten(white, x, y, weights, sds, xp)
        log_prior = log_jacobian - (beta * beta / (2 * sds**2) + xp.log(sds)).sum(axis=-1)
        return marginal.population(beta, tau, delta, scatter), log_prior

    def best_likelihood(self, centre: str) -> float:
        return (self.marginals.get(centre) or Marginal(self.data, centre)).maximum()

    def estimates(self, summary: Summary) -> Arrays:
        adjusted = {"adjusted": self._own_results()} if self.data.adjustment else {}
        return super().estimates(summary) | adjusted

    def observed(self) -> Arrays:
        return {self.likelihood.measure: getattr(self.likelihood, self.likelihood.measure)}

    def log_likelihood(self, parameters: Arrays) -> Arrays:
        ((name, values),) = self.observed().items()
        law = self._law(parameters)
        return {name: law.logpmf(values) if name == "events" else law.logpdf(values)}

    def predict(self, parameters: Arrays, rng: np.random.Generator) -> Arrays:
        law = self._law(parameters)
        return {self.likelihood.measure: law.rvs(parameters["theta"].shape, random_state=rng)}

    def _law(self, parameters: Arrays) -> Any:
        gross = parameters["theta"] + self._of_rows(parameters) + self._of_units(parameters["beta"])
        return self.likelihood.law(parameters | {"theta": gross})

    def _own_results(self) -> Floats:
        """Unpooled, with the likeliest effects of all the terms taken out."""
        own, natural = self.likelihood.own_results(), self.likelihood.natural
        beta = self.marginals[self.centres[-1]].likeliest().beta
        typical, alike = natural(beta[:, 0]), natural(beta[:, 0] + self._of_units(beta)[0])
        return (
            own + (typical - alike)
            if isinstance(self.likelihood, Normal)
            else own * (typical / alike)
        )

    def _names(self, centre: str) -> list[str]:
        ending = f"_{centre}" if len(self.centres) > 1 else ""
        return [name + ending for name in ("beta_white", "tau_std", "delta", "scatter")]
