"""One unit's effect given its count and a normal prior: a log-concave density with one peak.

With t the log rate or log odds, the likelihood is exp(events·t − Σ trials·A(t + offset)), where A
is exp for Poisson counts and log(1 + exp) for binomial ones. The sum has one part, unless a unit's
cases differ in their risks. Everything here is elementwise.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, reduce
from operator import add
from typing import Any, Self

import numpy as np
from numpy.polynomial.hermite_e import hermegauss

from ermodel.arrays import Bools, Floats, Ints
from ermodel.families import noise

# Gauss-Hermite nodes for peaks up to each width: the wider a peak, the more lopsided it can be.
NODES = {0.6: 1, 0.7: 13, 1.2: 25, 2.5: 49, np.inf: 99}
MOMENT_NODES = 9, 49  # the fewest that give a peak's first four moments, and the most that help
SERIES_LIMIT = 0.004  # on the first term left out; probabilities are then good to about 0.0001


@dataclass(frozen=True)
class Peak:
    binomial: bool
    mode: Any
    height: Any  # log of likelihood times prior at the mode, but for the prior's 1/τ
    parts: tuple[tuple[Any, Any], ...]  # trials, and A' at the mode: a chance or an expected count
    slope: Any  # of the log density at the mode, but for the term in A
    precision: Any  # of the prior

    @classmethod
    def find(cls, binomial: bool, events: Any, trials: Any, mean: Any, tau: Any, xp: Any) -> Self:
        """A binomial's mode must be at or below even odds; a Poisson's `trials` is 1."""
        variance = tau * tau
        precision, offset = 1 / variance, xp.log(variance * trials)
        # The Poisson mode is Lambert's W, here to 2%, and the binomial's is within log 2 of it.
        soft = _softplus(offset + mean + variance * events, xp)
        mode = xp.log(soft - soft * xp.log(1 + soft) / (2 + soft)) - offset
        for _ in range(3 if binomial else 2):
            rate = _rate(binomial, mode, xp)
            expected = trials * rate if binomial else rate
            curvature = expected - expected * rate if binomial else expected
            mode = mode + (events - expected - (mode - mean) * precision) / (curvature + precision)
        rate, gap = _rate(binomial, mode, xp), mode - mean
        pull = gap * precision
        height = events * mode - (-trials * xp.log1p(-rate) if binomial else rate) - pull * gap / 2
        return cls(binomial, mode, height, ((trials, rate),), events - pull, precision)

    @classmethod
    def climb(
        cls, mode: Any, events: Any, trials: Any, odds: Any, mean: Any, tau: Any, xp: Any
    ) -> "Peak":
        """For binomial parts with these `trials` and `odds` at t = 0, from a rough `mode`."""
        precision = 1 / (tau * tau)

        def at(t: Any) -> "Peak":
            factor = xp.exp(-t)
            parts = tuple((n, own / (own + factor)) for n, own in zip(trials, odds, strict=True))
            return cls(True, t, None, parts, events - (t - mean) * precision, precision)

        for _ in range(4):
            peak = at(mode)
            step = (peak.slope - peak.expected) / (peak.information + precision)
            mode = mode + xp.clip(step, -1.5, 1.5)
        factor, gap = xp.exp(mode), mode - mean
        misses = _total(n * xp.log1p(own * factor) for n, own in zip(trials, odds, strict=True))
        return replace(at(mode), height=events * mode - misses - gap * gap * precision / 2)

    @property
    def expected(self) -> Any:
        """The events that are expected at the mode."""
        return _total(n * rate for n, rate in self.parts) if self.binomial else self.parts[0][1]

    @property
    def information(self) -> Any:
        """The likelihood's share of the curvature at the mode."""
        if not self.binomial:
            return self.expected
        return _total(n * rate * (1 - rate) for n, rate in self.parts)

    def width(self, xp: Any = np) -> Any:
        return 1 / xp.sqrt(self.information + self.precision)

    def drop(self, step: Any, xp: Any = np) -> Any:
        """The log density `step` away from the mode, less that at the mode."""
        rise = xp.exp(step) - 1  # expm1 and log1p take twice as long, for digits that go unused
        if self.binomial:
            growth = _total(n * xp.log(1 + rate * rise) for n, rate in self.parts)
        else:
            growth = self.expected * rise
        return step * (self.slope - step * (self.precision / 2)) - growth

    def log_area(self, nodes: int, xp: Any) -> Any:
        """The marginal log likelihood, by adaptive Gauss-Hermite quadrature.

        One node is Laplace's method, with the next two terms of its expansion.
        """
        if nodes > 1:
            return self._quadrature(nodes, xp)[0]
        second, third, fourth, fifth, sixth = self._derivatives()
        variance = 1 / (second + self.precision)
        skew = third * third * variance
        near = 5 / 24 * skew - fourth / 8
        far = 7 * third * fifth + 4 * fourth * fourth + skew * (15 * skew - 25 * fourth)
        terms = (near + (far * variance - sixth) * (variance / 48)) * (variance * variance)
        # The terms diverge under a prior far wider than the data allow, and must not raise it.
        return self.height + xp.log(variance * self.precision) / 2 + xp.minimum(terms, 0.1)

    def _derivatives(self) -> list[Any]:
        """The second to the sixth of minus the log likelihood, at the mode."""
        if not self.binomial:
            return [self.expected] * 5
        each = []
        for trials, rate in self.parts:
            spread = rate * (1 - rate)
            second = trials * spread
            third, fourth = second * (1 - 2 * rate), second * (1 - 6 * spread)
            fifth, sixth = third * (1 - 12 * spread), second * (1 + spread * (120 * spread - 30))
            each.append((second, third, fourth, fifth, sixth))
        return [_total(own) for own in zip(*each, strict=True)]

    def _quadrature(self, nodes: int, xp: Any) -> tuple[Any, Any, Any]:
        """The log area; and at each node, the drop and its part of the area, up to a factor."""
        width = self.width(xp)
        points, log_weights = (part.reshape(-1, *[1] * width.ndim) for part in _rule(nodes))
        with np.errstate(over="ignore"):  # far out in a wide peak, where the density is zero
            drops = self.drop(points * width, xp)
        masses = xp.exp(drops + log_weights)
        area = masses.sum(axis=0) * width * xp.sqrt(self.precision)
        return self.height + xp.log(area), drops, masses

    def measured(self) -> tuple[Floats, Floats]:
        """The log area, and the coefficients that `score` needs, on the first axis."""
        log_area, coefficients = np.empty(self.mode.shape), np.empty((5, *self.mode.shape))
        nodes = nodes_for(self.width()).clip(*MOMENT_NODES)
        for count in np.unique(nodes):
            own = nodes == count
            log_area[own], coefficients[:, own] = self.only(own)._moments(int(count))
        return log_area, coefficients

    def _moments(self, nodes: int) -> tuple[Floats, Floats]:
        """The signed root of twice the drop is close to normal even where the peak is lopsided.

        Its first four moments give the Cornish-Fisher cubic that makes it closer still.
        """
        log_area, drops, masses = self._quadrature(nodes, np)
        roots = _signed_root(drops, _rule(nodes)[0].reshape(-1, *[1] * log_area.ndim))
        masses /= masses.sum(axis=0)
        mean = (masses * roots).sum(axis=0)
        roots -= mean
        _, variance, third, fourth = (
            np.multiply(masses, roots, out=masses).sum(axis=0) for _ in range(4)
        )
        sd = np.sqrt(variance)
        skew, kurtosis = third / (variance * sd), fourth / (variance * variance) - 3
        linear, cubic = kurtosis / 8 - 7 / 36 * skew**2, skew**2 / 9 - kurtosis / 24
        return log_area, np.array([mean, 1 / sd, skew / 6, linear, cubic])

    def score(self, t: Floats, coefficients: Floats) -> Floats:
        """The standard normal value that has the same chance below it as `t` has."""
        mean, scale, bend, linear, cubic = coefficients
        step = (t - self.mode).clip(-1e6, 300)
        x: Floats = _signed_root(self.drop(step), step)
        x -= mean
        x *= scale
        near = x.clip(-3, 3)  # further out the cubic could turn back, so a line takes over
        x += bend + near * (linear + near * (near * cubic - bend))
        return x

    def draw(self, uniform: Floats, rng: np.random.Generator) -> Floats:
        """A draw for each of `uniform`, (repeats, ...). It rises with it, so strata carry over."""
        width = self.width()
        squared = width * width
        skew = self.information * squared * width
        steps = self._series(noise.scores(uniform), width)
        lopsided = (skew * squared > SERIES_LIMIT) | (width > 1)
        if lopsided.any():
            steps[:, lopsided] = self.only(lopsided)._rejection(uniform[:, lopsided], rng)
        steps += self.mode
        return steps

    def _series(self, z: Floats, width: Floats) -> Floats:
        """Quantiles of a nearly normal peak, expanded in its third and fourth derivatives."""
        third, fourth = self._derivatives()[1:3]
        cube = width * width * width
        third, fourth = third * cube, fourth * cube * width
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
            steps[refused] = self.only(np.nonzero(refused)[1])._rejection(again, rng)[0]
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
        factor = np.exp(step)
        if self.binomial:
            events = _total(n * p * factor / (1 - p + p * factor) for n, p in self.parts)
        else:
            events = self.expected * factor
        run = 1 / (self.slope - step * self.precision - events)
        return step - self.drop(step) * run, run

    def only(self, index: Any) -> "Peak":
        """For a NumPy index into the modes."""

        def pick(field: Floats) -> Floats:
            return np.asarray(np.broadcast_to(field, self.mode.shape)[index])

        parts = tuple((pick(n), pick(rate)) for n, rate in self.parts)
        mode, height, slope, precision = map(
            pick, (self.mode, self.height, self.slope, self.precision)
        )
        return Peak(self.binomial, mode, height, parts, slope, precision)


def nodes_for(widths: Floats) -> Ints:
    return np.array(list(NODES.values()))[np.searchsorted(list(NODES), widths)]


@cache
def _rule(nodes: int) -> tuple[Floats, Floats]:
    points, weights = hermegauss(nodes)
    return points, np.log(weights / weights.sum()) + points**2 / 2


def _signed_root(drop: Floats, side: Floats) -> Floats:
    return np.asarray(np.copysign(np.sqrt((-2 * drop).clip(0, 100)), side))


def _total(values: Iterable[Any]) -> Any:
    """A sum with no leading zero, which would cost a pass over the arrays."""
    return reduce(add, values)


def _rate(binomial: bool, t: Any, xp: Any) -> Any:
    odds = xp.exp(t)
    return odds / (1 + odds) if binomial else odds


def _softplus(x: Any, xp: Any) -> Any:
    return xp.maximum(x, 0) + xp.log1p(xp.exp(-xp.abs(x)))
