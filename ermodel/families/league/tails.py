"""The shape of the true effects about their centre: normal, or a fixed mixture of normals."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtr

from ermodel.arrays import Floats


@dataclass(frozen=True)
class Tails:
    """A share `weights[k]` of the units are normal about the centre, with SD `scales[k]`·τ."""

    weights: tuple[float, ...]
    scales: tuple[float, ...]

    @property
    def heavy(self) -> bool:
        return len(self.scales) > 1

    def mixed(self, parts: Any, xp: Any) -> Any:
        """The log of the weighted sum of likelihoods, from their logs on the first axis."""
        if not self.heavy:
            return parts[0]
        top = parts.max(axis=0)
        return top + xp.log((_leading(self.weights, top.ndim) * xp.exp(parts - top)).sum(axis=0))

    def shares(self, parts: Floats) -> Floats:
        """Each component's posterior probability, on the first axis, from its log likelihood."""
        weights = _leading(self.weights, parts.ndim - 1)
        return np.asarray(weights * np.exp(parts - self.mixed(parts, np)))

    def scales_before(self, ndim: int) -> Floats:
        """On an axis of their own, ahead of so many others."""
        return _leading(self.scales, ndim)

    def quantile(self, q: float) -> float:
        """In units of τ."""
        grid = np.linspace(-5, 5, 20_001) * max(self.scales)
        return float(np.interp(q, ndtr(grid[:, None] / self.scales) @ self.weights, grid))


def _leading(values: tuple[float, ...], ndim: int) -> Floats:
    return np.reshape(values, (-1, *[1] * ndim))


NORMAL = Tails((1.0,), (1.0,))
# It stands in for a Student t, and keeps the normal's closed forms and quadrature.
HEAVY = Tails((0.9, 0.09, 0.01), (1.0, 2.5, 10.0))
TAILS = {"normal": NORMAL, "heavy": HEAVY}
