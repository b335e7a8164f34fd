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

    def mixed(self, parts: list[Any], xp: Any) -> Any:
        """The log of the weighted sum of likelihoods, from the log of each component's."""
        if not self.heavy:
            return parts[0]
        top = parts[0]
        for part in parts[1:]:
            top = xp.maximum(top, part)
        pairs = zip(self.weights, parts, strict=True)
        return top + xp.log(sum(weight * xp.exp(part - top) for weight, part in pairs))

    def shares(self, parts: list[Floats]) -> Floats:
        """Each component's posterior probability, on the first axis, from its log likelihood."""
        weights = np.reshape(self.weights, (-1, *[1] * parts[0].ndim))
        return np.asarray(weights * np.exp(np.array(parts) - self.mixed(parts, np)))

    def quantile(self, q: float) -> float:
        """In units of τ."""
        grid = np.linspace(-5, 5, 20_001) * max(self.scales)
        return float(np.interp(q, ndtr(grid[:, None] / self.scales) @ self.weights, grid))


NORMAL = Tails((1.0,), (1.0,))
# It stands in for a Student t, and keeps the normal's closed forms and quadrature.
HEAVY = Tails((0.9, 0.09, 0.01), (1.0, 2.5, 10.0))
TAILS = {"normal": NORMAL, "heavy": HEAVY}
