"""Events among cases that each have a known risk, which is an offset in the log odds.

A unit's likelihood depends on its cases only through the mean of log(1 − p + p·eᵗ) over their
risks p. A Gauss rule for the distribution of p gives that mean from a few risks, however many
cases there are.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import scipy
from scipy.special import expit, logit

from ermodel.arrays import Arrays, Floats, Ints
from ermodel.families.league.likelihoods import TRACE, Counts, binomial_peak
from ermodel.families.league.peak import Peak
from ermodel.families.league.population import UnitPrior
from ermodel.tables.league import Risks

ATOMS, TABLE_ATOMS = 4, 12  # for one unit, and for the whole table
EDGE = 1e-6  # a risk that was rounded to 0 or 1 still needs finite log odds


@dataclass(frozen=True, eq=False)
class CaseMix:
    """A few risks that stand for those of the whole table."""

    risk: Floats
    cases: Floats

    def ratio(self, log_odds_ratio: Floats) -> Floats:
        """The events that these cases would have, over those that are expected of them."""
        pairs = zip(self.cases, logit(self.risk), strict=True)
        events = sum(cases * expit(log_odds_ratio + offset) for cases, offset in pairs)
        return np.asarray(events / (self.cases @ self.risk))


@dataclass(frozen=True, eq=False)
class AtRisk(Counts):
    """The effect is the log of the ratio of the odds to those expected, negated if low is best."""

    risk: Floats  # (units, atoms), as is `cases`
    cases: Floats
    everyone: CaseMix

    @classmethod
    def of(cls, sign: int, events: Floats, risks: Risks) -> Self:
        risk = risks.risk.clip(EDGE, 1 - EDGE)
        whole = gauss_rules(0 * risks.unit, risk, risks.cases, TABLE_ATOMS)
        everyone = CaseMix(whole[0][0], whole[1][0])
        return cls(sign, events, *gauss_rules(risks.unit, risk, risks.cases, ATOMS), everyone)

    @property
    def size(self) -> Floats:
        return np.asarray(self.cases.sum(axis=1))

    @property
    def expected(self) -> Floats:
        return np.asarray((self.cases * self.risk).sum(axis=1))

    @property
    def rows(self) -> int:
        return self.risk.size

    def rough_effects(self) -> Floats:
        return self._log_odds_ratio(self.events, self.expected, self.size)

    def rough_variances(self, scatter: Any) -> Any:
        return 1 / (self.events + TRACE) + 1 / (self.size - self.events + TRACE)

    def overall(self) -> float:
        return float(self._log_odds_ratio(self.events.sum(), self.expected.sum(), self.size.sum()))

    def peak(self, prior: UnitPrior, xp: Any) -> tuple[Peak, Any, Any]:
        offset, mean = logit(self.expected / self.size), self.sign * prior.mean
        alike, turn = binomial_peak(self.events, self.size, mean + offset, prior.tau, xp)
        if self.risk.shape[1] == 1:
            return alike, self.sign * turn, self.sign * offset
        atoms = tuple(self.cases.T), tuple(np.exp(logit(self.risk.T)))
        start = turn * alike.mode - offset
        return Peak.climb(start, self.events, *atoms, mean, prior.tau, xp), self.sign, 0.0

    def natural(self, effects: Floats) -> Floats:
        return self.everyone.ratio(self.sign * effects)

    def own_results(self) -> Floats:
        return self.events / self.expected

    def law(self, parameters: Arrays) -> Any:
        """Exact for one risk a unit. Otherwise the binomial with the right mean and variance."""
        chance = expit(self.sign * parameters["theta"][..., None] + logit(self.risk))
        mean, squares = ((self.cases * chance**power).sum(axis=-1) for power in (1, 2))
        trials = np.maximum(np.ceil(mean * mean / squares - 1e-6), self.events)
        return scipy.stats.binom(trials.astype(np.int64), np.minimum(mean / trials, 1))

    def _log_odds_ratio(self, events: Any, expected: Any, size: Any) -> Floats:
        odds = (events + 0.5) / (size - events + 0.5)
        return np.asarray(self.sign * (np.log(odds) - logit(expected / size)))


@dataclass(frozen=True, eq=False)
class Standardising(AtRisk):
    """Risks that were fitted here, with one for each unit. `level` is added to every effect.

    On the user's scale an effect is `rate` times the ratio to expected among the table's cases.
    """

    level: float
    rate: float

    def peak(self, prior: UnitPrior, xp: Any) -> tuple[Peak, Any, Any]:
        level = self.sign * self.level
        peak, turn, offset = super().peak(replace(prior, mean=prior.mean - level), xp)
        return peak, turn, offset - level

    def natural(self, effects: Floats) -> Floats:
        return self.rate * super().natural(effects - self.sign * self.level)

    def own_results(self) -> Floats:
        return self.rate * self.everyone.ratio(
            logit(self.events / self.size) - logit(self.risk[:, 0])
        )

    def law(self, parameters: Arrays) -> Any:
        return super().law({"theta": parameters["theta"] - self.sign * self.level})

    def _log_odds_ratio(self, events: Any, expected: Any, size: Any) -> Floats:
        return super()._log_odds_ratio(events, expected, size) + self.sign * self.level


def gauss_rules(group: Ints, values: Floats, weights: Floats, most: int) -> tuple[Floats, Floats]:
    """Points and weights, as (groups, points), that match each group's first 2·`most` moments.

    Stieltjes' recurrence gives the Jacobi matrix, whose eigenvalues are the points (Golub and
    Welsch). A group with fewer distinct values keeps them, and its other points have no weight.
    """
    total = np.bincount(group, weights)
    share = weights / total[group]
    jacobi = np.zeros((len(total), most, most))
    before, now, norm = np.zeros(len(values)), np.ones(len(values)), np.zeros(len(total))
    for size in range(1, most + 1):
        jacobi[:, size - 1, size - 1] = middle = np.bincount(group, share * values * now * now)
        after = (values - middle[group]) * now - norm[group] * before
        norm = np.sqrt(np.bincount(group, share * after * after))
        norm[norm < 1e-7] = 0
        if size == most or not norm.any():
            break
        jacobi[:, size, size - 1] = norm
        before, now = now, after / np.where(norm > 0, norm, np.inf)[group]
    points, vectors = np.linalg.eigh(jacobi[:, :size, :size])
    return points.clip(EDGE, 1 - EDGE), total[:, None] * vectors[:, 0] ** 2
