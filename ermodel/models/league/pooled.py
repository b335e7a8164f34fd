"""The Bayesian league model. With the effects integrated out, 2 to 5 parameters are left.

A mixture holds the line's and the quadratic's parameters side by side. They share nothing, so
one run of the sampler draws from both posteriors.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ermodel.arrays import Arrays
from ermodel.models.league.hierarchy import Design, Hierarchy
from ermodel.models.league.marginal import Marginal
from ermodel.models.league.population import TERMS, Population

# Standard deviations of the priors. β's and τ's are in units of the data's own spread.
BETA_SD, TAU_SD, DELTA_SD = (5.0, 2.5, 2.5), 1.0, 0.5
BATCH_VALUES = 250_000  # rows times points evaluated at once


class Pooled(Hierarchy):
    sampler = "metropolis"
    observation = "one unit"

    def __init__(self, design: Design, centres: Sequence[str]) -> None:
        super().__init__(design, centres)
        self.marginals = {centre: Marginal(design, TERMS[centre]) for centre in centres}
        self.dims = {**self.dims, design.likelihood.measure: ("unit",)}
        self.batch = int(np.clip(BATCH_VALUES // design.likelihood.rows, 16, 1024))

    def define(self) -> None:
        from ermodel.models.imports import pm, pt

        for centre, marginal in self.marginals.items():
            beta, tau, delta, scatter = self._names(centre)
            free = {
                beta: pm.Normal(beta, 0, np.array(BETA_SD[: marginal.terms]), shape=marginal.terms),
                tau: pm.HalfNormal(tau, TAU_SD),
            }
            if self.design.widening:
                free[delta] = pm.Normal(delta, 0, DELTA_SD)
            if self.likelihood.scattered:
                free[scatter] = pm.Exponential(scatter, 1)
            pm.Potential(f"table_{centre}", marginal(self.population_of(centre, free), pt))

    def population_of(self, centre: str, sampled: Arrays | dict[str, Any]) -> Population:
        beta, *scalars = (sampled.get(name) for name in self._names(centre))
        columns = (None if value is None else value[..., None] for value in scalars)
        return self.marginals[centre].population(beta, *columns)

    def best_likelihood(self, centre: str) -> float:
        return (self.marginals.get(centre) or Marginal(self.design, TERMS[centre])).maximum()

    def observed(self) -> Arrays:
        return {self.likelihood.measure: getattr(self.likelihood, self.likelihood.measure)}

    def log_likelihood(self, parameters: Arrays) -> Arrays:
        ((name, values),) = self.observed().items()
        law = self.likelihood.law(parameters)
        return {name: law.logpmf(values) if name == "events" else law.logpdf(values)}

    def predict(self, parameters: Arrays, rng: np.random.Generator) -> Arrays:
        law = self.likelihood.law(parameters)
        return {self.likelihood.measure: law.rvs(parameters["theta"].shape, random_state=rng)}

    def _names(self, centre: str) -> list[str]:
        ending = f"_{centre}" if len(self.centres) > 1 else ""
        return [name + ending for name in ("beta_std", "tau_std", "delta", "scatter")]
