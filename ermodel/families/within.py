"""A regression on the contrasts within units alone, in which each unit has a free intercept.

No difference between units can then pass for the effect of a column. For counts the intercepts
are conditioned away: exactly for the Poisson, and for the binomial by the saddlepoint form of the
conditional likelihood, which removes the bias that small units would give.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from ermodel.arrays import Floats, Ints

PRIOR_SD = 2.5  # of a standardised coefficient of counts; it keeps separation finite
MOST_STEPS, CLOSE = 100, 1e-9


@dataclass(frozen=True, eq=False)
class Contrasts:
    """The coefficients' nearly normal posterior, and what it means for each unit."""

    coefficient: Floats
    covariance: Floats
    means: Floats  # (terms, units), weighted by how much each row says of its unit's effect
    information: Floats  # of each unit on its own effect
    fitted: Floats  # per row


@dataclass(frozen=True, eq=False)
class Rows:
    """In order of unit. `x` is (terms, rows), standardised."""

    unit: Ints
    x: Floats
    y: Floats

    def sums(self, values: Floats) -> Floats:
        return np.asarray(np.add.reduceat(values, self._starts, axis=-1))

    def centred(self, weights: Floats) -> tuple[Floats, Floats]:
        """Each unit's weighted means of x, and each row's distance from them."""
        means = self.sums(self.x * weights) / self.sums(weights)
        gaps = means.take(self.unit, axis=1)
        return means, np.subtract(self.x, gaps, out=gaps)

    @cached_property
    def _starts(self) -> Ints:
        return np.flatnonzero(np.diff(self.unit, prepend=-1))


def normal(rows: Rows) -> Contrasts:
    """Least squares. Where the terms leave no noise to measure, the information is infinite."""
    counts = np.bincount(rows.unit)
    means, gaps = rows.centred(np.ones(len(rows.y)))
    y = rows.y - (rows.sums(rows.y) / counts)[rows.unit]
    inverse = np.linalg.inv(gaps @ gaps.T)
    coefficient = inverse @ (gaps @ y)
    residuals = y - coefficient @ gaps
    spare = len(y) - len(counts) - len(coefficient)
    squares = residuals @ residuals
    variance = squares / spare if spare > 0 and squares > 1e-12 * (y @ y) else 0.0
    information = counts / variance if variance else np.full(len(counts), np.inf)
    return Contrasts(coefficient, variance * inverse, means, information, rows.y - residuals)


def poisson(rows: Rows, exposure: Floats) -> Contrasts:
    """The covariance allows for counts that scatter more than Poisson counts do."""
    totals = rows.sums(rows.y)

    def evaluate(coefficient: Floats) -> "_Point":
        eta = coefficient @ rows.x
        rate = exposure * np.exp(eta - eta.max())
        share = rate / rows.sums(rate)[rows.unit]
        mean = share * totals[rows.unit]
        return _Point(float(rows.y @ np.log(share)), mean, share, mean, rows.y - mean)

    coefficient, inverse, at = _climb(rows, evaluate)
    means, gaps = rows.centred(at.weights)
    kept = 1 - at.weights  # of a row's variance, once its unit's total is known
    excess = (at.score @ at.score - kept @ at.mean) / (kept @ at.mean**2 or 1)
    extra = (gaps * (max(float(excess), 0.0) * at.mean**2)) @ gaps.T
    return Contrasts(coefficient, inverse + inverse @ extra @ inverse, means, totals + 0.5, at.mean)


def binomial(rows: Rows, trials: Floats, offset: Floats | float) -> Contrasts:
    events, cases = rows.sums(rows.y), rows.sums(trials)
    telling = (events > 0) & (events < cases)  # other units hold no contrast
    counted, target = telling[rows.unit], events.clip(0.5, cases - 0.5)
    intercept = np.zeros(len(events))

    def evaluate(coefficient: Floats) -> "_Point":
        eta = coefficient @ rows.x + offset
        intercept[:] = intercepts(rows, eta, trials, target, intercept)
        eta += intercept[rows.unit]
        risk = expit(eta)
        weights = trials * risk * expit(-eta) + 1e-100
        information = rows.sums(weights)
        height = counted @ (rows.y * eta - trials * np.logaddexp(0, eta))
        height += telling @ np.log(information) / 2
        score = rows.y - trials * risk + weights * (0.5 - risk) / information[rows.unit]
        return _Point(float(height), trials * risk, weights, counted * weights, counted * score)

    intercept[:] = logit(target / cases) - np.mean(offset)
    coefficient, inverse, at = _climb(rows, evaluate)
    fitted = np.where(counted, at.mean, rows.y)
    return Contrasts(
        coefficient, inverse, rows.centred(at.weights)[0], rows.sums(at.weights), fitted
    )


def intercepts(rows: Rows, eta: Floats, trials: Floats, events: Floats, start: Floats) -> Floats:
    """What to add to each unit's log odds for it to expect these events."""
    now = start.copy()
    low, high = np.full(len(now), -np.inf), np.full(len(now), np.inf)
    for _ in range(MOST_STEPS):
        risk = expit(eta + now[rows.unit])
        lack = events - rows.sums(trials * risk)
        if np.abs(lack / events).max() < CLOSE:
            break
        low, high = np.where(lack > 0, now, low), np.where(lack < 0, now, high)
        now = now + (lack / (rows.sums(trials * risk * (1 - risk)) + 1e-100)).clip(-4, 4)
        overshot = ((now <= low) | (now >= high)) & np.isfinite(high - low)
        now[overshot] = (low[overshot] + high[overshot]) / 2
    return now


@dataclass(frozen=True, eq=False)
class _Point:
    """The log likelihood at some coefficients, and each row's part in its derivatives."""

    height: float
    mean: Floats
    weights: Floats  # of the row within its unit
    information: Floats
    score: Floats


def _climb(rows: Rows, evaluate: Callable[[Floats], _Point]) -> tuple[Floats, Floats, _Point]:
    """By Newton's steps: the posterior's mode, the inverse of its curvature, and the point."""
    now = np.zeros(len(rows.x))
    at, prior = evaluate(now), PRIOR_SD**-2
    for _ in range(MOST_STEPS):
        gaps = rows.centred(at.weights)[1]
        slope = gaps @ at.score - prior * now
        gaps *= np.sqrt(at.information)
        inverse = np.linalg.inv(gaps @ gaps.T + prior * np.eye(len(now)))
        step, height = inverse @ slope, at.height - prior * (now @ now) / 2
        step /= max(1, np.abs(step @ rows.x).max() / 20)  # an outlying value must not overflow
        while step @ slope > CLOSE:
            tried = evaluate(further := now + step)
            if tried.height - prior * (further @ further) / 2 >= height:
                break
            step /= 2
        else:
            break
        now, at = further, tried
    return now, inverse, at
