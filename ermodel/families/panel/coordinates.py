"""Priors on quantities that are sampled in other coordinates."""

from dataclasses import dataclass
from typing import Any

import numpy as np

MANY_VOTES = 1000  # from here, ridges between the spreads are too narrow for NUTS


@dataclass(frozen=True)
class Box:
    """Two spreads, uniform from `floor` to `width` and from 0 to `height`, in polar coordinates."""

    width: float
    height: float
    floor: float = 0.0

    @property
    def diagonal(self) -> float:
        return float(np.hypot(self.width, self.height))

    def arc(self, radius: Any, xp: Any) -> tuple[Any, Any]:
        """The angles between which a point at this radius lies inside."""
        cosine, sine = (_up_to_one(side / radius, xp) for side in (self.width, self.height))
        last = xp.arcsin(sine)
        if self.floor:
            last = xp.minimum(last, xp.arccos(_up_to_one(self.floor / radius, xp)))
        return xp.arccos(cosine), last

    def define_radius(self, name: str, radius: Any) -> tuple[Any, Any]:
        """Give `radius` its prior, the length of its arc, and return that arc."""
        from ermodel.families.imports import pm, pt

        first, last = self.arc(radius, pt)
        pm.Potential(f"{name}_prior", pt.log(radius * (last - first)))
        return first, last

    def define(self) -> tuple[Any, Any]:
        """Both spreads, sampled as a radius and a place on its arc."""
        from ermodel.families.imports import pm, pt

        radius = helper(pm.Uniform("radius_coordinates", self.floor, self.diagonal))
        first, last = self.define_radius("radius", radius)
        angle = first + (last - first) * helper(pm.Uniform("angle_coordinates", 0, 1))
        return radius * pt.cos(angle), radius * pt.sin(angle)


def helper(variable: Any) -> Any:
    """Mark a mere coordinate in which the sampler moves. A fit does not keep its draws."""
    variable.tag.helper = True
    return variable


def normal_through(name: str, value: Any, variance: Any, stretch: Any) -> None:
    """Give `value` the prior N(0, variance), where it is sampled in steps of √stretch."""
    from ermodel.families.imports import pm, pt

    pm.Deterministic(name, value)
    pm.Potential(f"{name}_prior", (pt.log(stretch / variance) - value**2 / variance).sum() / 2)


def _up_to_one(value: Any, xp: Any) -> Any:
    """For arccos and arcsin, whose infinite slope at 1 would throw NUTS off.

    Values near 1 are rounded, which has no slope. That changes the path that NUTS takes, and not
    the density by which it accepts a point.
    """
    return xp.minimum(xp.where(value > 0.999, xp.round(value * 1e14) / 1e14, value), 1 - 1e-15)
