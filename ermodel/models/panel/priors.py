"""The priors of the panel models."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from numbers import Real

import numpy as np

from ermodel.errors import InputError
from ermodel.tables.scale import Scale


@dataclass(frozen=True)
class Priors:
    """Priors in grade points. Whatever is left as None follows from the scale.

    Each spread is uniform from 0 to the bound given here; `leniency` is the standard
    deviation of the normal prior on an assessor's leniency, and `cut_points` that of the ordinal
    model's cut-points. `centre` fixes the constant ȳ, on the scale with higher as better.
    For heterogeneous residuals, on the log variance: `tau_omega` is the bound on τ_ω, and
    `alpha_beta` the standard deviation of α and β.
    """

    sigma: float | None = None
    tau_proposal: float | None = None
    tau_assessor: float | None = None
    tau_panel: float | None = None
    leniency: float | None = None
    cut_points: float | None = None
    tau_omega: float | None = None
    alpha_beta: float | None = None
    centre: float | None = None

    @classmethod
    def of(cls, priors: "Priors | Mapping[str, float] | str | None") -> "Priors":
        """Priors from a mapping, or from text such as "tau_proposal=3,leniency=1"."""
        if isinstance(priors, Priors):
            return priors
        names = [field.name for field in fields(cls)]
        try:
            if isinstance(priors, str):
                priors = {k.strip(): float(v) for k, v in (p.split("=") for p in priors.split(","))}
            given = {name: float(value) for name, value in dict(priors or {}).items()}
        except (TypeError, ValueError):
            given = {"": 0}
        if given.keys() - set(names):
            raise InputError(
                f"Cannot read the priors {priors!r}. Give numbers for any of {', '.join(names)}, "
                "as in tau_proposal=3,leniency=1."
            )
        return cls(**given)

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            least, kind = (-np.inf, "a") if field.name == "centre" else (0, "a positive")
            if value is None:
                continue
            if not (isinstance(value, Real) and least < float(value) < np.inf):
                raise InputError(f"The prior {field.name} must be {kind} number, not {value!r}.")
            object.__setattr__(self, field.name, float(value))


@dataclass(frozen=True)
class Bounds:
    """`Priors` with every default filled in."""

    sigma: float
    tau_proposal: float
    tau_assessor: float
    tau_panel: float
    leniency: float
    cut_points: float
    tau_omega: float
    alpha_beta: float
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
        cut_points=priors.cut_points or 20 * span,
        tau_omega=priors.tau_omega or 10,
        alpha_beta=priors.alpha_beta or 10,
        floor=span / 1000,
    )
    if filled.sigma <= filled.floor:
        raise InputError(f"The prior sigma must be above {filled.floor:g}, the floor of the noise.")
    return filled
