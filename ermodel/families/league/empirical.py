"""The empirical method for normal data: τ by maximum likelihood, β by generalised least squares."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ermodel.arrays import Arrays, Floats
from ermodel.families import noise
from ermodel.families.league.hierarchy import Hierarchy, UnitData
from ermodel.families.league.likelihoods import Normal
from ermodel.families.league.marginal import LIMITS
from ermodel.families.league.population import Population
from ermodel.families.matrix import DesignMatrix
from ermodel.families.search import maximise

VANISHING = 1e-30  # stands for a τ of zero in a prior


@dataclass(frozen=True, eq=False)
class BestFit:
    beta: Floats
    covariance: Floats  # of beta
    tau: float
    delta: float
    log_likelihood: float

    @property
    def bends(self) -> bool:
        """Whether a test at 5% would keep a quadratic's curvature. Only studies ask."""
        return bool(self.beta[2] ** 2 > 1.96**2 * self.covariance[2, 2])

    def population(self, beta: Floats, widening: bool) -> Population:
        """With each row of `beta` in place of the estimate."""
        ones = np.ones((len(beta), 1))
        return Population(beta, self.tau * ones, self.delta * ones if widening else None)


class Empirical(Hierarchy):
    """Each draw takes β from its normal distribution, and then the effects from theirs."""

    sampler = "direct"
    likelihood: Normal

    def __init__(
        self, data: UnitData, centres: Sequence[str], known: Mapping[str, BestFit] | None = None
    ) -> None:
        super().__init__(data, centres)
        self.fits = {c: (known or {}).get(c) or self._estimate(c) for c in centres}
        self.no_spread = any(fit.tau == 0 for fit in self.fits.values())

    @cached_property
    def exact_effects(self) -> Floats:  # type: ignore[override]
        means = []
        for centre, fit in self.fits.items():
            population = fit.population(fit.beta[None], self.data.widening)
            means.append(self.likelihood.component(population.at(self.data.matrix(centre)))[0].mean)
        pooled = np.average(means, axis=0, weights=self.akaike if len(means) > 1 else None)[0]
        return np.asarray(pooled)

    def independent(self, count: int, rng: np.random.Generator) -> Arrays:
        return {
            self._name(centre): fit.beta
            + noise.normal((count, len(fit.beta)), rng) @ np.linalg.cholesky(fit.covariance).T
            for centre, fit in self.fits.items()
        }

    def population_of(self, centre: str, sampled: Arrays) -> Population:
        return self.fits[centre].population(sampled[self._name(centre)], self.data.widening)

    def best_likelihood(self, centre: str) -> float:
        return (self.fits.get(centre) or self._estimate(centre)).log_likelihood

    def _name(self, centre: str) -> str:
        return f"beta_{centre}" if len(self.centres) > 1 else "beta"

    def _estimate(self, centre: str) -> BestFit:
        return Profile(self.likelihood, self.data.matrix(centre)).fit(self.data.widening)


class Profile:
    """The likelihood of (log τ, δ) with β at its best, on data in standard units.

    A term whose prior is in units of τ is a random effect, and is integrated out.
    """

    def __init__(self, data: Normal, matrix: DesignMatrix) -> None:
        self.location, self.scale = data.yardstick()
        self.y = (data.upward - self.location) / self.scale
        # An error next to nothing beside the others would leave β's equations singular.
        self.noise = (np.maximum(data.se, 1e-5 * np.median(data.se)) / self.scale) ** 2
        self.matrix, self.z, self.x = matrix, matrix.z, matrix.columns
        self.products = (self.x[:, None] * self.x).reshape(len(matrix) ** 2, -1).T

    def fit(self, widening: bool) -> BestFit:
        # The likelihood can have two peaks in τ, so the climb starts from the best of a grid.
        least, most = np.log(self.noise.min()) / 2 - 4, np.log(np.ptp(self.y) + 1) + 1
        axes = [np.arange(least, most, 0.25), *[np.linspace(-1.5, 1.5, 7)] * widening]
        starts = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, len(axes))
        bounds = [(least - 6, most), *[LIMITS["delta"]] * widening]
        point, height = maximise(lambda p: self._solve(p)[0], starts, bounds, len(self.y))
        if self._solve(np.array([[-np.inf]]))[0][0] >= height - 1e-9:
            point = np.array([-np.inf])
        (height,), (beta,), (information,) = self._solve(point[None])
        return BestFit(
            beta=self.scale * beta + self.location * (np.arange(len(beta)) == 0),
            covariance=self.scale**2 * np.linalg.inv(information),
            tau=self.scale * float(np.exp(point[0])),
            delta=float(point[1:].sum()),
            log_likelihood=float(height),
        )

    def _solve(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """For each row: the log likelihood, β, and β's information matrix."""
        log_tau = points[:, :1] + points[:, 1:] * self.z if points.shape[1] > 1 else points
        weights = 1 / (np.exp(2 * log_tau) + self.noise)
        information = (weights @ self.products).reshape(len(points), len(self.x), -1)
        random = np.flatnonzero(self.matrix.in_tau)
        sds = self.matrix.prior_sds(np.maximum(np.exp(points[:, :1]), VANISHING))[..., random]
        information[:, random, random] += sds**-2.0
        beta = np.linalg.solve(information, ((weights * self.y) @ self.x.T)[..., None])[..., 0]
        misfit = weights * np.square(self.y - beta @ self.x)
        prior = (np.square(beta[:, random] / sds) + 2 * np.log(sds)).sum(axis=1)
        prior += np.linalg.slogdet(information[:, random][:, :, random])[1]
        return ((np.log(weights) - misfit).sum(axis=1) - prior) / 2, beta, information
