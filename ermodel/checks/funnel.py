"""The control limits of a funnel plot, about the table's average.

Counts have exact limits: a count is outside only if a count as extreme is rarer than the limit's
tail. Between whole numbers the tails are continued by the incomplete gamma and beta functions.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import betainc, betaincinv, gammainc, ndtr, ndtri, roots_hermitenorm

from ermodel.arrays import Bools, Floats

CLIP = 2.0  # standard deviations, beyond which a unit adds no more to the spread
CLIPPED_SQUARE = 0.920537  # the mean of min(z², CLIP²) for a standard normal z
NODES = 12
EDGE = 1e-6  # keeps a count inside the range in which the tails are defined


@dataclass(frozen=True, eq=False)
class Funnel:
    """Each unit's own result, which is a count over `precision` unless `risk` is None."""

    values: Floats
    precision: Floats  # cases, expected events or exposure; for estimates, 1 / se
    average: float
    # One case's part in `precision`: 1 for proportions, its risk for ratios, 0 if it is Poisson.
    risk: float | None
    quantity: str  # what the values are
    axis: str  # what the precision is

    @property
    def has_limits(self) -> bool:
        """There are none where nothing is left to chance, as in a table with no events."""
        noise = self._noise(self.precision)
        return bool((np.isfinite(noise) & (noise > 0)).all())

    @cached_property
    def spread(self) -> float:
        """The SD between units, on the scale of the values, at which their z-scores are standard.

        That is Paule and Mandel's estimate with Huber's clipping, so that an outlier does not
        widen the limits that should show it.
        """
        from scipy.optimize import brentq

        squares, noise = (self.values - self.average) ** 2, self._noise(self.precision)

        def excess(share: float) -> float:
            clipped = np.minimum(squares / (noise + share * most), CLIP**2)
            return float(clipped.sum() - CLIPPED_SQUARE * (len(squares) - 1))

        most = 4 * squares.max()
        return float(np.sqrt(most * brentq(excess, 0, 1, xtol=1e-18))) if excess(0) > 0 else 0.0

    def limits(self, precision: Floats, level: float, widened: bool = False) -> Floats:
        """The lower and upper limit as rows. One that no count can pass is at the scale's end."""
        from scipy.optimize.elementwise import find_root

        tail, spread = (1 - level) / 2, self.spread * widened
        sd = np.sqrt(self._noise(precision) + spread**2)
        if self.risk is None:
            return np.asarray(self.average + np.outer([1, -1], ndtri(tail) * sd))
        most = self._cases(precision)
        # By Chebyshev's inequality, no limit lies further up.
        top = np.minimum(precision * (self.average + sd / np.sqrt(tail)) + 2, most + 1 - EDGE)
        counts = find_root(  # type: ignore[call-overload]
            lambda k, own, chance: self._at_least(k, own, spread) - chance,
            (EDGE, top),
            args=(precision, np.array([[1 - tail], [tail]])),
            tolerances={"xrtol": 1e-8},
        ).x
        return np.asarray((counts - [[1], [0]]).clip(0, most) / precision)

    def outside(self, level: float, widened: bool = False) -> Bools:
        """Which units are beyond the limits."""
        tail, spread = (1 - level) / 2, self.spread * widened
        if self.risk is None:
            sd = np.sqrt(self._noise(self.precision) + spread**2)
            return np.asarray(ndtr(-abs(self.values - self.average) / sd) < tail)
        counts, most = self.values * self.precision, self._cases(self.precision)
        above, beyond = (
            self._at_least(own.clip(EDGE, most + 1 - EDGE), self.precision, spread)
            for own in (counts, counts + 1)
        )
        return np.asarray((above < tail) | (1 - beyond < tail))

    def _cases(self, precision: Floats) -> Any:
        return precision / self.risk if self.risk else np.inf

    def _noise(self, precision: Floats) -> Floats:
        if self.risk is None:
            return 1 / precision**2
        return self.average * (1 - self.average * self.risk) / precision

    def _at_least(self, count: Any, precision: Any, spread: float) -> Any:
        """P(so many events or more), where true values have a gamma or beta `spread`."""
        mean = self.average * precision
        if not self.risk:
            shape = (self.average / spread) ** 2 if spread else 0
            return betainc(count, shape, mean / (mean + shape)) if spread else gammainc(count, mean)
        p, rest = self.average * self.risk, precision / self.risk - count + 1
        if not spread:
            return betainc(count, rest, p)
        weight = max(p * (1 - p) / (spread * self.risk) ** 2 - 1, 1)
        return _below((count, rest), (p * weight, (1 - p) * weight))


def _below(one: tuple[Any, Any], other: tuple[Any, Any]) -> Any:
    """P(one beta variable is below another), by quadrature over the narrower in log odds."""
    a, b, c, d = (own[..., None] for own in np.broadcast_arrays(*one, *other))
    nodes, weights = roots_hermitenorm(NODES)
    swap = 1 / a + 1 / b < 1 / c + 1 / d
    a, b, c, d = np.where(swap, [c, d, a, b], [a, b, c, d])
    chance = betainc(a, b, betaincinv(c, d, ndtr(nodes))) @ weights / weights.sum()
    return np.where(swap[..., 0], 1 - chance, chance)
