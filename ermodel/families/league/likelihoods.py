"""What each kind of data says about a unit's effect, on which higher is always better."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Self

import numpy as np
import scipy  # loads scipy.stats only when a model check asks for it
from scipy.special import expit

from ermodel.arrays import Arrays, Floats, Ints
from ermodel.families.base import Summary
from ermodel.families.league.conditional import (
    Component,
    CountComponent,
    Mixtures,
    NormalComponent,
)
from ermodel.families.league.peak import Peak, nodes_for
from ermodel.families.league.population import UnitPrior
from ermodel.families.league.tails import Tails

TRACE = 0.01  # the information in a count of zero, which says next to nothing of the level


@dataclass(frozen=True, eq=False)
class Likelihood(ABC):
    """Every array has a row for each unit."""

    sign: int  # 1 if high values on the user's scale are best, -1 if low ones are
    measure: ClassVar[str]  # the field that holds the observations
    scattered: ClassVar[bool] = False  # whether there is scatter between visits to estimate

    @property
    def arrays(self) -> dict[str, Floats]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, np.ndarray)}

    @property
    def rows(self) -> int:
        """How many values one evaluation works through."""
        return len(next(iter(self.arrays.values())))

    def take(self, rows: Ints) -> Self:
        taken: dict[str, Any] = {name: values[rows] for name, values in self.arrays.items()}
        return replace(self, **taken)

    @abstractmethod
    def rough_effects(self) -> Floats:
        """Each unit's effect from its own data alone, kept finite."""

    @abstractmethod
    def rough_variances(self, scatter: Any) -> Any:
        """Those of `rough_effects`."""

    @abstractmethod
    def yardstick(self) -> tuple[float, float]:
        """A typical effect and a generous spread, which set the priors' scale."""

    @abstractmethod
    def log_marginal(self, prior: UnitPrior, nodes: int, xp: Any) -> Any:
        """Each unit's log likelihood with its effect integrated out, up to a constant."""

    @abstractmethod
    def component(self, prior: UnitPrior) -> tuple[Component, Floats]:
        """Under a normal prior: the effects given the data, and `log_marginal`."""

    @abstractmethod
    def natural(self, effects: Floats) -> Floats:
        """Effects on the user's scale."""

    @abstractmethod
    def own_results(self) -> Floats:
        """Each unit's result from its own data alone, on the user's scale."""

    @abstractmethod
    def law(self, parameters: Arrays) -> Any:
        """SciPy's distribution of the observations, for each draw of the parameters."""

    @abstractmethod
    def sampling_variances(self, prior: UnitPrior) -> Floats:
        """How noisy each unit's own data are, on the scale of the effects."""

    def given(self, prior: UnitPrior, tails: Tails) -> Mixtures:
        """The effects given the data, for each row of the prior."""
        each = [self.component(prior.widened(scale)) for scale in tails.scales]
        shares = tails.shares(np.array([log_marginal for _, log_marginal in each]))
        return Mixtures([component for component, _ in each], shares)

    def typical(self, summary: Summary) -> Floats:
        """Each unit's estimate on the user's scale: the posterior mean."""
        return summary.mean_of(self.natural)

    def log_within(self, scatter: Any, xp: Any) -> Any:
        """The part of the log likelihood that does not involve the effects."""
        return 0.0


@dataclass(frozen=True, eq=False)
class Normal(Likelihood):
    observed: Floats
    se: Floats
    measure = "observed"

    @property
    def upward(self) -> Floats:
        return self.sign * self.observed

    def rough_effects(self) -> Floats:
        return self.upward

    def rough_variances(self, scatter: Any) -> Any:
        return self.se**2

    def yardstick(self) -> tuple[float, float]:
        return float(self.upward.mean()), float(np.hypot(self.observed.std(), np.median(self.se)))

    def log_marginal(self, prior: UnitPrior, nodes: int, xp: Any) -> Any:
        gap, variance = self.upward - prior.mean, prior.tau * prior.tau + self.se**2
        return -(xp.log(variance) + gap * gap / variance) / 2

    def component(self, prior: UnitPrior) -> tuple[NormalComponent, Floats]:
        trust = prior.tau**2 / (prior.tau**2 + self.se**2)
        mean = prior.mean + trust * (self.upward - prior.mean)
        return NormalComponent(mean, np.sqrt(trust) * self.se), self.log_marginal(prior, 1, np)

    def natural(self, effects: Floats) -> Floats:
        return self.sign * effects

    def own_results(self) -> Floats:
        return self.observed

    def typical(self, summary: Summary) -> Floats:
        return self.natural(summary.mean)

    def law(self, parameters: Arrays) -> Any:
        return scipy.stats.norm(self.natural(parameters["theta"]), self.se)

    def sampling_variances(self, prior: UnitPrior) -> Floats:
        return self.se**2


@dataclass(frozen=True, eq=False)
class Counts(Likelihood):
    events: Floats
    measure = "events"

    @abstractmethod
    def peak(self, prior: UnitPrior, xp: Any) -> tuple[Peak, Any, Any]:
        """A peak in t, with the `turn` and `offset` for which the effect is turn·t − offset."""

    def yardstick(self) -> tuple[float, float]:
        return self.overall(), max(1.0, float(self.rough_effects().std()))

    def overall(self) -> float:
        """The effect of the whole table, taken as one unit."""
        sums: dict[str, Any] = {name: v.sum(keepdims=True) for name, v in self.arrays.items()}
        return float(replace(self, **sums).rough_effects()[0])

    def log_marginal(self, prior: UnitPrior, nodes: int, xp: Any) -> Any:
        return self.peak(prior, xp)[0].log_area(nodes, xp)

    def component(self, prior: UnitPrior) -> tuple[CountComponent, Floats]:
        peak, turn, offset = self.peak(prior, np)
        log_area, coefficients = peak.measured()
        return CountComponent(peak, turn, offset, coefficients), log_area

    def nodes(self, prior: UnitPrior) -> Ints:
        """The quadrature nodes that each unit needs under each draw of the prior."""
        return nodes_for(self.peak(prior, np)[0].width())

    def sampling_variances(self, prior: UnitPrior) -> Floats:
        return np.asarray(1 / self.peak(prior, np)[0].information)


@dataclass(frozen=True, eq=False)
class Binomial(Counts):
    """The effect is the log odds of the good outcome."""

    size: Floats

    @property
    def good(self) -> Floats:
        return self.events if self.sign > 0 else self.size - self.events

    def rough_effects(self) -> Floats:
        return np.log((self.good + 0.5) / (self.size - self.good + 0.5))

    def rough_variances(self, scatter: Any) -> Any:
        return 1 / (self.events + TRACE) + 1 / (self.size - self.events + TRACE)

    def peak(self, prior: UnitPrior, xp: Any) -> tuple[Peak, Any, Any]:
        return *binomial_peak(self.good, self.size, prior.mean, prior.tau, xp), 0.0

    def natural(self, effects: Floats) -> Floats:
        return expit(self.sign * effects)

    def own_results(self) -> Floats:
        return self.events / self.size

    def law(self, parameters: Arrays) -> Any:
        return scipy.stats.binom(self.size.astype(np.int64), self.natural(parameters["theta"]))


@dataclass(frozen=True, eq=False)
class Poisson(Counts):
    """The effect is the log of the rate or ratio, negated if low is best."""

    exposure: Floats

    def rough_effects(self) -> Floats:
        return self.sign * np.log((self.events + 0.5) / self.exposure)

    def rough_variances(self, scatter: Any) -> Any:
        return 1 / (self.events + TRACE)

    def peak(self, prior: UnitPrior, xp: Any) -> tuple[Peak, Any, Any]:
        offset = np.log(self.exposure)
        peak = Peak.find(False, self.events, 1.0, self.sign * prior.mean + offset, prior.tau, xp)
        return peak, self.sign, self.sign * offset

    def natural(self, effects: Floats) -> Floats:
        return np.exp(self.sign * effects)

    def own_results(self) -> Floats:
        return self.events / self.exposure

    def law(self, parameters: Arrays) -> Any:
        return scipy.stats.poisson(self.exposure * self.natural(parameters["theta"]))


def binomial_peak(events: Any, trials: Any, mean: Any, tau: Any, xp: Any) -> tuple[Peak, Any]:
    """The peak of whichever outcome is the rarer at the mode, and -1 where that is the other."""
    surplus = events - trials / 2
    turn = 1.0 - 2.0 * (surplus * (tau * tau) + mean > 0)
    return Peak.find(True, trials / 2 + turn * surplus, trials, turn * mean, tau, xp), turn
