"""The choice of league model."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from ermodel.arrays import Arrays, Bools, Floats, snapped
from ermodel.errors import InputError, check_choice
from ermodel.families.league.bayesian import Bayesian
from ermodel.families.league.empirical import Empirical
from ermodel.families.league.hierarchy import MIXED, Hierarchy, UnitData
from ermodel.families.league.likelihoods import Binomial, Likelihood, Normal, Poisson
from ermodel.families.league.risks import AtRisk, CaseMix, Standardising
from ermodel.families.league.tails import TAILS
from ermodel.families.matrix import SIZE_TERMS
from ermodel.tables.covariates import Adjustment
from ermodel.tables.league import League
from ermodel.tables.scale import Best
from ermodel.text.wording import counted, option

Centre = Literal["auto", "constant", "line", "quadratic", "mixture"]
Spread = Literal["constant", "size"]
Method = Literal["bayes", "empirical"]
TailChoice = Literal["heavy", "normal"]
RiskChoice = Literal["binomial", "poisson"]

CURVE_UNITS, CURVE_SIZES = 30, 5  # the least with which a table can carry a curve
MOST_UNRANKED = 0.05  # of the units; with more, those that are left may be a selection by size
ALL_SIZES = (0.0, np.inf)
CENTRES = {
    "constant": "a constant centre",
    "line": "a centre that is a line in log size",
    "quadratic": "a centre that is a quadratic in log size",
    "restrained": "a centre that bends with log size as far as the units really differ",
    "mixture": "a centre that mixes a line and a quadratic in log size by their Akaike weights",
}


@dataclass(frozen=True)
class LeagueSpec:
    centre: Centre = "auto"
    spread: Spread = "constant"
    method: Method = "bayes"
    tails: TailChoice = "heavy"
    risks: RiskChoice = "binomial"
    within: tuple[float, float] | None = None  # the sizes over which a migrated fit's centre bends

    def __post_init__(self) -> None:
        check_choice(option("centre"), self.centre, Centre)
        check_choice(option("spread"), self.spread, Spread)
        check_choice(option("risks"), self.risks, RiskChoice)
        check_method(self.method, self.tails)

    def with_centre(self, centre: Centre) -> Self:
        return replace(self, centre=centre, within=None)

    def centre_for(self, data: League) -> str:
        """The centre that is fitted to this table, as named in `CENTRES`."""
        if self.centre != "auto":
            return self.centre
        return "constant" if _why_no_curve(data) else "restrained"

    def build(self, data: League) -> Hierarchy:
        centre, widening = self.centre_for(data), self.spread == "size"
        centres = MIXED if centre == "mixture" else (centre,)
        check_sizes(data, f"{option('centre')} {centre}", len(SIZE_TERMS[centres[-1]]))
        check_sizes(data, f"{option('spread')} size", 1 + widening)
        if self.method == "empirical" and data.likelihood != "normal":
            raise InputError(
                f"{option('method')} empirical is for estimates with standard errors. "
                "For events, leave it out."
            )
        check_adjustable(self.method, data.adjustment)
        sizes = data.size if widening or centre != "constant" else None
        within, tails = self.within or ALL_SIZES, TAILS[self.tails]
        known = UnitData(self._likelihood(data), sizes, widening, within, tails, data.adjustment)
        return (Bayesian if self.method == "bayes" else Empirical)(known, centres)

    def spared(self, data: League, end: Literal["top", "bottom"], raw: Floats) -> Bools:
        """The units that "auto" never flags at that end, as their own results do not point there.

        A result must be on that side of the table's average, and a count by more than one event.
        """
        out_of = data.size if data.expected is None else data.expected
        way = 1 if (data.best == "high") == (end == "top") else -1
        one_event = 0 if data.se is not None or out_of is None else 1 / out_of
        figures = snapped(np.append(way * raw - one_event, way * np.average(raw, weights=out_of)))
        return np.asarray((figures[:-1] <= figures[-1]) & (self.centre == "auto"))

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
        parts = f"{CENTRES[centre]}, {spread} and {self.tails} tails"
        lines = [f"Model: {self._measure(data)}, with {parts}{method}."]
        if why and self.centre == "auto":
            lines.append(f"The centre is constant because {why}.")
        elif why and centre != "constant":
            lines.append(f"Take care: {why}. This centre may bend to fit an outlier, and hide it.")
        if self.within:
            low, high = self.within
            lines.append(f"Beyond the sizes {low:,g} to {high:,g}, the centre is level.")
        return [*lines, *(data.adjustment.notes if data.adjustment else ())]

    def _likelihood(self, data: League) -> Likelihood:
        sign = 1 if data.best == "high" else -1
        own, data, rates = data.standardised, _standardised(data), data.likelihood == "binomial"
        if own and own.risks and own.mix and (rates or self.risks == "binomial"):
            mix, each = CaseMix(own.mix.risk, own.mix.cases), (own.risks.risk, own.risks.cases)
            scale = (own.level, np.average(mix.risk, weights=mix.cases)) if rates else (0.0, 1.0)
            return Standardising(
                sign, data.observed, each[0][:, None], each[1][:, None], mix, *scale
            )
        if data.se is not None:
            return Normal(sign, data.observed, data.se)
        if data.risks and self.risks == "binomial":
            return AtRisk.of(sign, data.observed, data.risks)
        if data.expected is not None:
            return Poisson(sign, data.observed, data.expected)
        assert data.size is not None
        return Binomial(sign, data.observed, data.size)

    def _measure(self, data: League) -> str:
        data = _standardised(data)
        if data.risks and data.likelihood == "binomial":
            return "binomial events, as rates for the table's case mix"
        if data.risks and self.risks == "binomial":
            return "binomial events at known risks, as ratios to expected for the table's case mix"
        if data.likelihood == "poisson":
            ratio = (
                "rates per unit of exposure" if data.is_exposure else "ratios of events to expected"
            )
            return f"Poisson {ratio}"
        return "normal estimates" if data.likelihood == "normal" else "binomial proportions"


def usual_tails(method: Method) -> TailChoice:
    return "normal" if method == "empirical" else "heavy"


def check_method(method: Method, tails: TailChoice) -> None:
    check_choice(option("method"), method, Method)
    check_choice(option("tails"), tails, TailChoice)
    if method == "empirical" and tails == "heavy":
        raise InputError(
            f"{option('method')} empirical has normal tails only. Leave out {option('tails')}."
        )


def check_adjustable(method: Method, adjustment: Adjustment | None) -> None:
    if adjustment and method == "empirical":
        raise InputError(f"{option('adjust')} needs the default {option('method')}. Leave one out.")


def _standardised(data: League) -> League:
    """With the figures that allow for the rows' columns in place of its own."""
    if not (own := data.standardised):
        return data
    observed = data.observed if own.observed is None else own.observed
    return replace(data, observed=observed, se=own.se, expected=own.expected, risks=own.risks)


def _distinct_sizes(data: League) -> int:
    return 0 if data.size is None else len(np.unique(snapped(data.size)))


def _why_no_curve(data: League) -> str | None:
    if data.size is None:
        return f"the sizes are not known; name them with {option('size')}"
    unranked = len(data.units.unranked)
    if unranked > MOST_UNRANKED * (listed := len(data.units) + unranked):
        return (
            f"{unranked:,} of the {listed:,} units have no usable result; if small counts were "
            "withheld, a small unit is listed only when its count is high, and a curve would "
            "follow that selection"
        )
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
