"""Priors on quantities that are sampled in other coordinates."""

from typing import Any


def normal_through(name: str, value: Any, variance: Any, stretch: Any) -> None:
    """Give `value` the prior N(0, variance), where it is sampled in steps of √stretch."""
    from ermodel.models.imports import pm, pt

    pm.Deterministic(name, value)
    pm.Potential(f"{name}_prior", (pt.log(stretch / variance) - value**2 / variance).sum() / 2)
