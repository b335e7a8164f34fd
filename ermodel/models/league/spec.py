"""The choice of league model."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ermodel.arrays import Arrays, snapped
from ermodel.errors import InputError, check_choice
from ermodel.models.league.empirical import Empirical
from ermodel.models.league.hierarchy import MIXED, Design, Hierarchy
from ermodel.models.league.likelihoods import Binomial, Likelihood, Normal, Poisson
from ermodel.models.league.pooled import Pooled
from ermodel.models.league.population import TERMS, supported_sizes
from ermodel.tables.league import League
from ermodel.tables.scale import Best
from ermodel.tables.wording import counted, option

Centre = Literal["auto", "constant", "line", "quadratic", "mixture"]
Spread = Literal["constant", "size"]
Method = Literal["bayes", "empirical"]

CURVE_UNITS, CURVE_SIZES = 30, 5  # the least with which a table can carry a curve
CENTRES = {
    "constant": "a constant centre",
    "line": "a centre that is a line in log size",
    "quadratic": "a centre that is a quadratic in log size",
    "mixture": "a centre that mixes a line and a quadratic in log size by their Akaike weights",
}


@dataclass(frozen=True)
class LeagueSpec:
    centre: Centre = "auto"
    spread: Spread = "constant"
    method: Method = "bayes"

    def __post_init__(self) -> None:
        check_choice(option("centre"), self.centre, Centre)
        check_choice(option("spread"), self.spread, Spread)
        check_choice(option("method"), self.method, Method)

    def centre_for(self, data: League) -> Centre:
        """The centre that is fitted to this table."""
        if self.centre != "auto":
            return self.centre
        return "constant" if _why_no_curve(data) else "quadratic"

    def build(self, data: League) -> Hierarchy:
        centre, widening = self.centre_for(data), self.spread == "size"
        centres = MIXED if centre == "mixture" else (centre,)
        check_sizes(data, f"{option('centre')} {centre}", TERMS[centres[-1]])
        check_sizes(data, f"{option('spread')} size", 1 + widening)
        if self.method == "empirical" and data.likelihood != "normal":
            raise InputError(
                f"{option('method')} empirical is for estimates with standard errors. "
                "For events, leave it out."
            )
        sizes = data.size if widening or centre != "constant" else None
        design = Design(_likelihood(data), sizes, widening, self._within(data))
        return (Pooled if self.method == "bayes" else Empirical)(design, centres)

    def _within(self, data: League) -> tuple[float, float]:
        """The sizes over which the centre bends. A centre that was asked for bends over all."""
        if self.centre != "auto" or data.size is None or _why_no_curve(data):
            return 0.0, np.inf
        low, high = supported_sizes(data.size)
        return low if low > data.size.min() else 0.0, high if high < data.size.max() else np.inf

    def best(self, data: League) -> Best:
        return data.best

    def columns(self, data: League) -> Arrays:
        out_of = data.size if data.likelihood == "binomial" else data.expected
        raw = data.observed if out_of is None else data.observed / out_of
        return {"raw": raw, "size": np.full(len(raw), np.nan) if data.size is None else data.size}

    def describe(self, data: League) -> list[str]:
        centre, why = self.centre_for(data), _why_no_curve(data)
        spread = "a spread that changes with size" if self.spread == "size" else "a constant spread"
        method = ", by the empirical method" if self.method == "empirical" else ""
        lines = [f"Model: {_measure(data)}, with {CENTRES[centre]} and {spread}{method}."]
        if why and self.centre == "auto":
            lines.append(f"The centre is constant because {why}.")
        elif why and centre != "constant":
            lines.append(f"Take care: {why}. This centre may bend to fit an outlier, and hide it.")
        for side, end in zip(("under", "over"), self._within(data), strict=True):
            if 0 < end < np.inf:
                lines.append(
                    f"Units of size {side} {end:,g} are too few and too far from the rest to bend "
                    "the centre, so they take its value at that size."
                )
        return lines


def _likelihood(data: League) -> Likelihood:
    sign = 1 if data.best == "high" else -1
    if data.se is not None:
        return Normal(sign, data.observed, data.se)
    if data.expected is not None:
        return Poisson(sign, data.observed, data.expected)
    assert data.size is not None
    return Binomial(sign, data.observed, data.size)


def _measure(data: League) -> str:
    if data.likelihood == "poisson":
        ratio = "rates per unit of exposure" if data.is_exposure else "ratios of events to expected"
        return f"Poisson {ratio}"
    return "normal estimates" if data.likelihood == "normal" else "binomial proportions"


def _distinct_sizes(data: League) -> int:
    return 0 if data.size is None else len(np.unique(snapped(data.size)))


def _why_no_curve(data: League) -> str | None:
    if data.size is None:
        return f"the sizes are not known; name them with {option('size')}"
    if len(data.units) < CURVE_UNITS:
        return f"a curve needs {CURVE_UNITS} units, and the table has {len(data.units)}"
    if (sizes := _distinct_sizes(data)) < CURVE_SIZES:
        return f"a curve needs {CURVE_SIZES} distinct sizes, and the table has {sizes}"
    return None


def check_sizes(data: League, choice: str, terms: int) -> None:
    """Refuse a choice whose `terms` the sizes cannot determine, with units to spare for τ."""
    if terms == 1:
        return
    if data.size is None:
        raise InputError(f"{choice} needs each unit's size. Name its column with {option('size')}.")
    sizes = _distinct_sizes(data)
    if sizes < terms or len(data.units) < terms + 2:
        raise InputError(
            f"{choice} needs at least {terms + 2} units of {terms} distinct sizes, and the table "
            f"has {len(data.units):,} of {counted(sizes, 'size')}."
        )
