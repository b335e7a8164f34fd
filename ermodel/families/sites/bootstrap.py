"""The empirical method for surveys: shrunken log rates, with a parametric bootstrap."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from ermodel.arrays import Arrays, Floats
from ermodel.families import noise
from ermodel.families.base import Model, Summary
from ermodel.families.draws import Draws
from ermodel.families.league.hierarchy import Hierarchy, UnitData
from ermodel.families.league.likelihoods import Poisson
from ermodel.families.league.population import Population


@dataclass(frozen=True, eq=False)
class Shrinkage:
    """For one survey or several, with the sites on the last axis."""

    raw: Floats
    noise: Floats  # the sampling variance of `raw`
    between: Floats  # τ²

    @classmethod
    def of(cls, totals: Floats, effort: Floats) -> "Shrinkage":
        raw, noise = np.log((totals + 0.5) / effort), 1 / (totals + 0.5)
        surplus = raw.var(axis=-1, ddof=1, keepdims=True) - noise.mean(axis=-1, keepdims=True)
        # With nothing counted, raw rates differ only by their efforts.
        return cls(raw, noise, np.maximum(surplus, 0) * totals.any(axis=-1, keepdims=True))

    @property
    def trust(self) -> Floats:
        return self.between / (self.between + self.noise)

    @property
    def shrunk(self) -> Floats:
        mean = self.raw.mean(axis=-1, keepdims=True)
        return np.asarray(mean + self.trust * (self.raw - mean))


class Bootstrap(Hierarchy):
    sampler = "direct"
    likelihood: Poisson
    exact_effects: Floats

    def __init__(self, counts: Poisson) -> None:
        super().__init__(UnitData(counts), ["constant"])
        self.fit = fit = Shrinkage.of(counts.events, counts.exposure)
        self.exact_effects, self.no_spread = fit.shrunk, not fit.between.any()
        self.mean_error = float(np.sqrt((fit.between + fit.noise).mean() / len(fit.raw)))

    def independent(self, count: int, rng: np.random.Generator) -> Arrays:
        return {"beta": self.fit.raw.mean() + self.mean_error * noise.normal((count, 1), rng)}

    def population_of(self, centre: str, sampled: Arrays) -> Population:
        return Population(sampled["beta"], np.sqrt(self.fit.between) + 0 * sampled["beta"])

    def estimates(self, summary: Summary) -> Arrays:
        # The bootstrap shrinks a second time, so its own intervals could miss the estimate.
        trust = self.fit.trust
        error = np.sqrt(trust * self.fit.noise + ((1 - trust) * self.mean_error) ** 2)
        reach = ndtri(summary.ends[1]) * error
        ends = {"": 0 * reach, "_low": -reach, "_high": reach}
        effects = {f"effect{end}": self.exact_effects + step for end, step in ends.items()}
        return effects | {f"estimate{end}": np.exp(effects[f"effect{end}"]) for end in ends}

    def draws(self, sampled: Arrays, repeats: int, rng: np.random.Generator) -> Draws:
        """A resampled survey has no conditional distributions."""
        return Model.draws(self, sampled, repeats, rng)

    def resample(self, count: int, rng: np.random.Generator) -> Floats:
        """The shrunken log rates of `count` new surveys, with the estimates as their truth."""
        effort = self.likelihood.exposure
        totals = rng.poisson(effort * np.exp(self.exact_effects), (count, len(effort)))
        return Shrinkage.of(totals.astype(float), effort).shrunk

    def effects(self, sampled: Arrays, repeats: int, rng: np.random.Generator) -> Floats:
        count = repeats * len(sampled["beta"])
        if self.no_spread:
            return np.tile(self.exact_effects, (count, 1))
        return self.resample(count, rng)

    def parameters(self, sampled: Arrays, rng: np.random.Generator) -> Arrays:
        tau = self.population_of("constant", sampled).tau[:, 0]
        return {**Model.parameters(self, sampled, rng), "tau": tau}
