"""The priors of the panel models."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from numbers import Real
from typing import Literal

import numpy as np

from ermodel.arrays import Floats
from ermodel.errors import InputError
from ermodel.tables.scale import Scale

PriorsFrom = Literal["grades", "scale"]


@dataclass(frozen=True)
class Priors:
    """Priors in grade points. Whatever is left as None follows from the grades, or the scale.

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
    low: float  # the range that heterogeneous residuals map to 1 to 6; higher is better
    high: float

    @classmethod
    def of_scale(cls, scale: Scale) -> "Bounds":
        """The published priors, which follow the range of the scale."""
        span = scale.high - scale.low
        spread, leniency = (
            (2, 0.5) if (scale.low, scale.high) == (1, 6) else (3 * span / 8, span / 8)
        )
        return cls(
            sigma=spread,
            tau_proposal=spread,
            tau_assessor=spread,
            tau_panel=spread,
            leniency=leniency,
            cut_points=20 * span,
            tau_omega=10,
            alpha_beta=10,
            floor=span / 1000,
            low=scale.low,
            high=scale.high,
        )

    @classmethod
    def of_grades(cls, grades: Floats, ordinal: bool) -> "Bounds":
        """Priors that follow the grades that were given, so that no scale can change a ranking."""
        step = usual_step(grades)
        spread = max(float(grades.std()), step)
        rounding = 0.0 if ordinal else step / 12**0.5  # cut-points do the rounding themselves
        return cls(
            sigma=2 * spread,
            tau_proposal=2 * spread,
            tau_assessor=2 * spread,
            tau_panel=2 * spread,
            leniency=spread / 2,
            cut_points=20 * float(np.ptp(grades)),
            tau_omega=2,
            alpha_beta=2,
            floor=max(spread / 10, rounding),
            low=float(grades.min()),
            high=float(grades.max()),
        )

    def overridden(self, priors: Priors) -> "Bounds":
        own = {name: value for name in WIDTHS if (value := getattr(priors, name))}
        if own.get("sigma", np.inf) <= self.floor:
            raise InputError(
                f"The prior sigma must be above {self.floor:g}, the floor of the noise."
            )
        return replace(self, **own)


WIDTHS = tuple(field.name for field in fields(Priors) if field.name != "centre")


def usual_step(grades: Floats) -> float:
    """The median gap between neighbouring grades; 1 if all are the same.

    A gap counts as often as the rarer of its two grades, so that an odd 4.5 does not halve it.
    """
    used, counts = np.unique(grades, return_counts=True)
    if len(used) == 1:
        return 1.0
    weights = np.minimum(counts[1:], counts[:-1])
    return float(np.quantile(np.diff(used), 0.5, weights=weights, method="inverted_cdf"))
