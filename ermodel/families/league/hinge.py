"""The coordinate in which a spread is sampled. Import this only where a graph is built."""

from typing import Any

import numpy as np

from ermodel.families.imports import pm, pt

STRETCH = 6


class Hinge(pm.distributions.transforms.Transform):  # type: ignore[misc]
    """A log scale near zero, which becomes `STRETCH` times finer a few standard errors above it.

    A spread that may be zero has a long left tail on the log scale, in which chains would linger.
    `likeliest` and `error` need only be rough: they change the speed, never the posterior.
    """

    name = "hinge"
    ndim_supp = 0

    def __init__(self, likeliest: float, error: float) -> None:
        self.knee = STRETCH * error / 2
        self.origin = STRETCH * np.log1p(likeliest / self.knee)

    def backward(self, value: Any, *inputs: Any) -> Any:
        return self.knee * pt.expm1(pt.softplus(value + self.origin) / STRETCH)

    def forward(self, value: Any, *inputs: Any) -> Any:
        return pt.log(pt.expm1(STRETCH * pt.log1p(value / self.knee))) - self.origin

    def log_jac_det(self, value: Any, *inputs: Any) -> Any:
        """Up to a constant."""
        moved = value + self.origin
        return moved - (1 - 1 / STRETCH) * pt.softplus(moved)
