"""What the Bayesian and the empirical league models have in common."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ermodel.arrays import Arrays, Floats, Ints, snapped
from ermodel.families import noise
from ermodel.families.base import Model, Summary
from ermodel.families.draws import Draws
from ermodel.families.league.conditional import Mixtures, Net
from ermodel.families.league.likelihoods import Likelihood
from ermodel.families.league.population import Population, SizeScale, akaike_weights
from ermodel.families.league.tails import NORMAL, Tails
from ermodel.families.matrix import SIZE_TERMS, DesignMatrix
from ermodel.tables.covariates import Adjustment

MIXED = ("line", "quadratic")
UNRESOLVED = 2e-4  # of the range of the effects


@dataclass(frozen=True, eq=False)
class UnitData:
    """What is known of each unit, and what the models assume of it under any centre."""

    likelihood: Likelihood
    sizes: Floats | None = None  # None unless the centre or the spread depends on them
    widening: bool = False  # whether the spread does
    within: tuple[float, float] = (0.0, np.inf)  # the sizes over which they change
    tails: Tails = NORMAL
    adjustment: Adjustment | None = None

    @property
    def covariates(self) -> Arrays:
        """Of the centre. Their effect is taken out of what is ranked."""
        return self.adjustment.between if self.adjustment else {}

    @cached_property
    def size_scale(self) -> SizeScale:
        return SizeScale() if self.sizes is None else SizeScale.of(self.sizes, self.within)

    @cached_property
    def z(self) -> Floats:
        units = len(next(iter(self.likelihood.arrays.values())))
        return np.zeros(units) if self.sizes is None else self.size_scale(self.sizes)

    def matrix(self, centre: str) -> DesignMatrix:
        return DesignMatrix.of(centre, self.z, self.covariates)

    @cached_property
    def classes(self) -> Ints:
        """Units with the same data, but for rounding error."""
        sizes = [] if self.sizes is None else [self.sizes]
        terms = [*self.covariates.values(), *self.adjustment.loadings] if self.adjustment else []
        known = np.column_stack([*self.likelihood.arrays.values(), *sizes, *terms])
        frame = pd.DataFrame(dict(enumerate(map(snapped, known.T))))
        return frame.groupby(list(frame), sort=False).ngroup().to_numpy()


class Hierarchy(Model):
    """Each draw of the whole table takes one population, from one of `centres` by its weight."""

    repeats = 16
    exact_effects: Floats | None = None  # the pooled estimates, if they need no draws
    no_spread = False  # whether the method finds no real difference between like-sized units

    def __init__(self, data: UnitData, centres: Sequence[str]) -> None:
        self.data, self.centres = data, tuple(centres)
        self.likelihood, self.tails = data.likelihood, data.tails
        self.matrix = data.matrix(centres[-1])  # which has the terms of every centre
        self.sign, self.directed = data.likelihood.sign, ("theta", "beta")
        self.dims = {"beta": ("term",)}
        self.coords = {"term": self.matrix.names}
        if data.adjustment and data.adjustment.within:
            self.dims |= {"coefficient": ("row_term",)}
            self.coords |= {"row_term": data.adjustment.within}

    @property
    def classes(self) -> Ints:  # type: ignore[override]
        return self.data.classes

    @abstractmethod
    def population_of(self, centre: str, sampled: Arrays) -> Population:
        """The population under one of the centres, for each row of `sampled`."""

    def best_likelihood(self, centre: str) -> float:
        """The maximum of the marginal log likelihood under any centre."""
        raise NotImplementedError

    @cached_property
    def akaike(self) -> Floats:
        """The weights of the line and the quadratic."""
        terms = [len(SIZE_TERMS[centre]) for centre in MIXED]
        return akaike_weights([self.best_likelihood(centre) for centre in MIXED], terms)

    def population(self, sampled: Arrays, rng: np.random.Generator) -> Population:
        parts = [self.population_of(centre, sampled) for centre in self.centres]
        if len(parts) == 1:
            return parts[0]
        line, curve = parts
        straight = noise.uniform((len(line.beta), 1), rng) < self.akaike[0]
        unbent = np.insert(line.beta, self.matrix.names.index("curvature"), 0, axis=1)
        return Population(
            np.where(straight, unbent, curve.beta),
            np.where(straight, line.tau, curve.tau),
            np.where(straight, line.delta, curve.delta) if self.data.widening else None,
        )

    def effects(self, sampled: Arrays, repeats: int, rng: np.random.Generator) -> Floats:
        given = self._given(self.population(sampled, rng), rng)[0]
        return given.draw(repeats, rng).reshape(-1, len(self.classes))

    def draws(self, sampled: Arrays, repeats: int, rng: np.random.Generator) -> Draws:
        if self.no_spread or not self.classes.any():  # units that tie share a count exactly
            return super().draws(sampled, repeats, rng)
        given = self._given(self.population(sampled, rng), rng)[0]
        return Draws(given.draw(repeats, rng), given)

    def parameters(self, sampled: Arrays, rng: np.random.Generator) -> Arrays:
        population = self.population(sampled, rng)
        scalars = {n: v[:, 0] for n, v in vars(population).items() if n != "beta" and v is not None}
        given, drawn = self._given(population, rng)
        theta = given.draw(1, rng)[0]
        return {**sampled, "theta": theta, "beta": population.beta, **scalars, **drawn}

    def natural(self, effects: Floats) -> Floats:
        return self.likelihood.natural(effects)

    def estimates(self, summary: Summary) -> Arrays:
        natural, exact = self.likelihood.natural, self.exact_effects
        effect = summary.mean if exact is None else exact
        # Where a unit's error is too small for the summary to resolve, its own data say it all.
        error = np.sqrt(self.likelihood.rough_variances(scatter=1.0))
        sharp = (error < UNRESOLVED * np.ptp(effect)) & (self.data.adjustment is None)
        ends = [
            np.where(sharp, effect + ndtri(q) * error, summary.quantile(q)) for q in summary.ends
        ]
        low, high = np.sort(natural(np.array(ends)), axis=0)
        typical = self.likelihood.typical(summary) if exact is None else natural(exact)
        if exact is None:  # the mean of a very skewed rate can leave its own interval
            inside = (low <= typical) & (typical <= high)
            typical = np.where(inside, typical, natural(summary.quantile(0.5)))
        return {
            **{"effect": effect, "effect_low": ends[0], "effect_high": ends[1]},
            "estimate": np.where(sharp, natural(effect), typical) + 0.0,
            **{"estimate_low": low, "estimate_high": high},
        }

    def _given(
        self, population: Population, rng: np.random.Generator
    ) -> tuple[Mixtures | Net, Arrays]:
        """The effects' distribution, and any coefficients of the rows that were drawn for it."""
        prior, known = population.at(self.matrix), self.data.adjustment
        if known is None:
            return self.likelihood.given(prior, self.tails), {}
        drawn = {}
        if known.within:
            scores = noise.normal((len(population.beta), len(known.within)), rng)
            drawn["coefficient"] = (
                known.coefficient + scores @ np.linalg.cholesky(known.covariance).T
            )
        # The likelihood holds those coefficients at their mode, so it takes any gap for an effect.
        of_rows = self._of_rows(drawn)
        gross = self.likelihood.given(replace(prior, mean=prior.mean + of_rows), self.tails)
        return Net(gross, of_rows + self._of_units(population.beta)), drawn

    def _of_rows(self, drawn: Arrays) -> Floats | float:
        """What the rows' terms add to each unit, beyond what the likelihood allows for."""
        if not (known := self.data.adjustment) or not known.within:
            return 0.0
        return self.sign * (drawn["coefficient"] - known.coefficient) @ known.loadings

    def _of_units(self, beta: Floats) -> Floats:
        """What the units' own terms add to each."""
        own = [term.power is None for term in self.matrix.terms]
        return np.asarray(beta[:, own] @ self.matrix.columns[own])
