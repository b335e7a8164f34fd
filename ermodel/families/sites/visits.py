"""Counts from several visits to each site, which may scatter more than Poisson counts do.

A visit's count is negative binomial, with mean effort·exp(θ) and shape share/scatter². Within a
site the shares are in proportion to effort, and 1 if all efforts are equal. That makes the
site's total sufficient for θ, with a likelihood of the binomial's form.
"""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import scipy
from scipy.special import gammaln

from ermodel.arrays import Arrays, Floats
from ermodel.families.base import Summary
from ermodel.families.league.likelihoods import Poisson, binomial_peak
from ermodel.families.league.peak import Peak
from ermodel.families.league.population import UnitPrior
from ermodel.tables.survey import Survey

LEAST_VARIANCE = 1e-6  # of the scatter; below it, differences of log Γ are lost in rounding


@dataclass(frozen=True, eq=False)
class Tallied:
    """The distinct pairs of a count above zero and a share, and how often each occurs."""

    count: Floats
    share: Floats
    copies: Floats


@dataclass(frozen=True, eq=False)
class Visits(Poisson):
    worth: Floats  # the site's shares in all: how many equal visits would scatter as its total does
    tallied: Tallied
    scattered: ClassVar[bool] = True

    @classmethod
    def of(cls, survey: Survey) -> Self:
        total, effort = totals(survey)
        fraction = survey.effort / effort[survey.site]
        worth = 1 / np.bincount(survey.site, fraction**2)
        pairs = np.column_stack([survey.count, np.round(fraction * worth[survey.site], 12)])
        distinct, copies = np.unique(pairs[survey.count > 0], axis=0, return_counts=True)
        return cls(1, total, effort, worth, Tallied(distinct[:, 0], distinct[:, 1], 1.0 * copies))

    @property
    def rows(self) -> int:
        return max(len(self.events), len(self.tallied.count))

    def rough_variances(self, scatter: Any) -> Any:
        return scatter * scatter / self.worth + super().rough_variances(scatter)

    def peak(self, prior: UnitPrior, xp: Any) -> tuple[Peak, Any, Any]:
        shape = self.worth * _shape(prior.scatter)
        offset = xp.log(self.exposure / shape)
        trials = self.events + shape
        return *binomial_peak(self.events, trials, prior.mean + offset, prior.tau, xp), offset

    def typical(self, summary: Summary) -> Floats:
        """The median: where the scatter may be large, rare huge rates would set the mean."""
        return self.natural(summary.quantile(0.5))

    def law(self, parameters: Arrays) -> Any:
        shape = self.worth * _shape(parameters["scatter"][:, None])
        mean = self.exposure * self.natural(parameters["theta"])
        return scipy.stats.nbinom(shape, shape / (shape + mean))

    def log_within(self, scatter: Any, xp: Any) -> Any:
        log_gamma = gammaln if xp is np else xp.gammaln
        shape = self.tallied.share * _shape(scatter)
        each = log_gamma(self.tallied.count + shape) - log_gamma(shape)
        return (each * self.tallied.copies).sum(axis=-1)


def totals(survey: Survey) -> tuple[Floats, Floats]:
    """Each site's count and effort."""
    return np.bincount(survey.site, survey.count), np.bincount(survey.site, survey.effort)


def _shape(scatter: Any) -> Any:
    return 1 / (scatter * scatter + LEAST_VARIANCE)
