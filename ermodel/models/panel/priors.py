"""The priors of the panel models."""

from dataclasses import dataclass, fields
from numbers import Real

import numpy as np

from ermodel.errors import InputError
from ermodel.tables.scale import Scale


@dataclass(frozen=True)
class Priors:
    """Priors in grade points. Whatever is left as None follows from the scale.

    Each spread is uniform from 0 to the bound given here; `leniency` is the standard
    deviation of the normal prior on an assessor's leniency.
    """

    sigma: float | None = None
    tau_proposal: float | None = None
    tau_assessor: float | None = None
    tau_panel: float | None = None
    leniency: float | None = None

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if value is not None and not (isinstance(value, Real) and 0 < float(value) < np.inf):
                raise InputError(
                    f"The prior {field.name} must be a positive number, not {value!r}."
                )


@dataclass(frozen=True)
class Bounds:
    """`Priors` with every default filled in."""

    sigma: float
    tau_proposal: float
    tau_assessor: float
    tau_panel: float
    leniency: float
    floor: float  # of the noise: where assessors agree exactly, the likelihood is unbounded at 0


def bounds(priors: Priors, scale: Scale) -> Bounds:
    span = scale.high - scale.low
    spread, leniency = (2, 0.5) if (scale.low, scale.high) == (1, 6) else (3 * span / 8, span / 8)
    filled = Bounds(
        sigma=priors.sigma or spread,
        tau_proposal=priors.tau_proposal or spread,
        tau_assessor=priors.tau_assessor or spread,
        tau_panel=priors.tau_panel or spread,
        leniency=priors.leniency or leniency,
        floor=span / 1000,
    )
    if filled.sigma <= filled.floor:
        raise InputError(f"The prior sigma must be above {filled.floor:g}, the floor of the noise.")
    return filled
