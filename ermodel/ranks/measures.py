"""The rank measures that every table shows."""

from collections.abc import Callable

import numpy as np

from ermodel.arrays import Arrays, Floats
from ermodel.ranks.approximations import Approximation
from ermodel.ranks.tally import Tally


class EffectSummary:
    """The posterior of each unit's effect."""

    def __init__(self, approximation: Approximation) -> None:
        self._tally, self._lattice = approximation.effects, approximation.lattice
        self.mean = self._lattice.effect(self._tally.mean)

    def quantile(self, q: float) -> Floats:
        return self._lattice.effect(self._tally.quantile(1 - q))

    def mean_of(self, function: Callable[[Floats], Floats]) -> Floats:
        return self._tally.mean_of(function)

    def columns(self) -> Arrays:
        """The mean with its 90% interval."""
        low, high = self.quantile(0.05), self.quantile(0.95)
        return {"effect": self.mean, "effect_low": low, "effect_high": high}


def rank_measures(ranks: Tally) -> Arrays:
    """The measures of the rank distribution, by column name."""
    er = ranks.mean
    units = len(er)
    return {
        "er": er,
        "er_mcse": ranks.error,
        "sucra": (units - er) / (units - 1) if units > 1 else np.ones(1),
        "pcer": 100 * (er - 0.5) / units,
        **{f"rank_q{percent:02}": ranks.quantile(percent / 100) for percent in (5, 25, 75, 95)},
    }


def rankability(between: float, sampling_variances: Floats) -> float:
    """The share of the table's spread that is real, from the variance `between` units."""
    return between / (between + float(np.median(sampling_variances)))
