"""One unit's effect given its count and a normal prior: a log-concave density with one peak.

With t the log rate or log odds, the likelihood is exp(events·t − trials·A(t)), where A is exp
for Poisson counts and log(1 + exp) for binomial ones. Everything here is elementwise.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from scipy.special import ndtri

from ermodel.arrays import Bools, Floats, Ints

# Gauss-Hermite nodes for peaks up to each width: the wider a peak, the more lopsided it can be.
NODES = {0.04: 3, 0.25: 5, 0.4: 7, 0.7: 13, 1.2: 25, 2.5: 49, np.inf: 99}
SERIES_LIMIT = 0.004  # on the first term left out; probabilities are then good to about 0.0001


@dataclass(frozen=True)
class Peak:
    binomial: bool
    mode: Any
    height: Any  # log of likelihood times prior at the mode, but for the prior's 1/τ
    trials: Any
    rate: Any  # A'(mode): the chance of an event, or the expected count
    slope: Any  # of the log density at the mode, but for the term in A
    precision: Any  # of the prior

    @classmethod
    def find(cls, binomial: bool, events: Any, trials: Any, mean: Any, tau: Any, xp: Any) -> Self:
        """A binomial's mode must be at or below even odds; a Poisson's `trials` is 1."""
        variance = tau * tau
        precision, offset = 1 / variance, xp.log(variance * trials)
        # The Poisson mode is Lambert's W, here to 2%, and the binomial's is within log 2 of it.
        soft = _softplus(offset + mean + variance * events, xp)
        mode = xp.log(soft - soft * xp.log1p(soft) / (2 + soft)) - offset
        for _ in range(3 if binomial else 2):
            rate = _rate(binomial, mode, xp)
            expected = trials * rate if binomial else rate
            curvature = expected - expected * rate if binomial else expected
            mode = mode + (events - expected - (mode - mean) * precision) / (curvature + precision)
        rate, gap = _rate(binomial, mode, xp), mode - mean
        pull = gap * precision
        height = events * mode - (-trials * xp.log1p(-rate) if binomial else rate) - pull * gap / 2
        return cls(binomial, mode, height, trials, rate, events - pull, precision)

    @property
    def information(self) -> Any:
        """The likelihood's share of the curvature at the mode."""
        return self.trials * self.rate * (1 - self.rate) if self.binomial else self.rate

    def width(self, xp: Any = np) -> Any:
        return 1 / xp.sqrt(self.information + self.precision)

    def drop(self, step: Any, xp: Any = np) -> Any:
        """The log density `step` away from the mode, less that at the mode."""
        growth = self.rate * xp.expm1(step)
        growth = self.trials * xp.log1p(growth) if self.binomial else growth
        return step * (self.slope - step * (self.precision / 2)) - growth

    def log_area(self, nodes: int, xp: Any) -> Any:
        """The marginal log likelihood, by adaptive Gauss-Hermite quadrature."""
        width = self.width(xp)
        points, log_weights = (part.reshape(-1, *[1] * width.ndim) for part in _rule(nodes))
        total = xp.exp(self.drop(points * width, xp) + log_weights).sum(axis=0)
        return self.height + xp.log(total * width * xp.sqrt(self.precision))

    def draw(self, uniform: Floats, rng: np.random.Generator) -> Floats:
        """A draw for each of `uniform`, (repeats, ...). It rises with it, so strata carry over."""
        width = self.width()
        squared = width * width
        skew = self.information * squared * width
        steps = self._series(ndtri(uniform), width, skew)
        lopsided = (skew * squared > SERIES_LIMIT) | (width > 1)
        if lopsided.any():
            steps[:, lopsided] = self._only(lopsided)._rejection(uniform[:, lopsided], rng)
        steps += self.mode
        return steps

    def _series(self, z: Floats, width: Floats, skew: Floats) -> Floats:
        """Quantiles of a nearly normal peak, expanded in its third and fourth derivatives."""
        third, fourth = skew, skew * width
        if self.binomial:
            third = third * (1 - 2 * self.rate)
            fourth = fourth * (1 - 6 * self.rate * (1 - self.rate))
        both = third * third
        cubic, shift = (5 / 72 * both - fourth / 24) * width, third * width / 3
        steps: Floats = z * cubic
        steps -= shift / 2
        steps *= z
        steps += (1 + 19 / 72 * both - fourth / 8) * width
        steps *= z
        steps -= shift
        return steps

    def _rejection(self, uniform: Floats, rng: np.random.Generator) -> Floats:
        """Exact draws. Seven in eight are the first proposal, which follows `uniform`."""
        steps, refused = self._propose(uniform, rng)
        if refused.any():
            again = rng.uniform(1e-12, 1, (1, int(refused.sum())))
            steps[refused] = self._only(np.nonzero(refused)[1])._rejection(again, rng)[0]
        return steps

    def _propose(self, uniform: Floats, rng: np.random.Generator) -> tuple[Floats, Bools]:
        """From under a roof of three tangents to the log density: one flat, one on each side."""
        reach = np.sqrt(2) * self.width()
        (left, rise), (right, fall) = self._tangent(-reach), self._tangent(np.minimum(reach, 8))
        area = uniform * (rise + right - left - fall) - rise
        flat = area.clip(0, right - left)
        beyond = area - flat
        tail = np.where(beyond < 0, rise, fall)
        roof = np.log1p(beyond / tail)
        steps = left + flat + roof * tail
        with np.errstate(over="ignore"):
            return steps, self.drop(steps) + rng.standard_exponential(steps.shape) < roof

    def _tangent(self, step: Floats) -> tuple[Floats, Floats]:
        """Where the tangent at `step` meets the flat roof, and one over its slope."""
        rate = _rate(self.binomial, self.mode + step, np)
        run = 1 / (self.slope - step * self.precision - self.trials * rate)
        return step - self.drop(step) * run, run

    def _only(self, index: Bools | Ints) -> "Peak":
        fields = self.mode, self.height, self.trials, self.rate, self.slope, self.precision
        return Peak(self.binomial, *(field[index] for field in np.broadcast_arrays(*fields)))


def nodes_for(widths: Floats) -> Ints:
    return np.array(list(NODES.values()))[np.searchsorted(list(NODES), widths)]


@cache
def _rule(nodes: int) -> tuple[Floats, Floats]:
    points, weights = hermegauss(nodes)
    return points, np.log(weights / weights.sum()) + points**2 / 2


def _rate(binomial: bool, t: Any, xp: Any) -> Any:
    odds = xp.exp(t)
    return odds / (1 + odds) if binomial else odds


def _softplus(x: Any, xp: Any) -> Any:
    return xp.maximum(x, 0) + xp.log1p(xp.exp(-xp.abs(x)))
