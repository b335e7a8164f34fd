"""The rank measures that every table shows."""

from collections.abc import Callable

import numpy as np

from ermodel.arrays import Arrays, Floats
from ermodel.ranks.approximations import Approximation
from ermodel.ranks.tally import Tally
from ermodel.tables.levels import USUAL, ends_of


class EffectSummary:
    """The posterior of each unit's effect."""

    def __init__(self, approximation: Approximation, level: float = USUAL) -> None:
        self.ends = ends_of(level)
        self._tally, self._lattice = approximation.effects, approximation.lattice
        self.mean = self._lattice.effect(self._tally.mean)

    def quantile(self, q: float) -> Floats:
        return self._lattice.effect(self._tally.quantile(1 - q))

    def mean_of(self, function: Callable[[Floats], Floats]) -> Floats:
        return self._tally.mean_of(function)

    def columns(self) -> Arrays:
        """The mean with its interval."""
        low, high = map(self.quantile, self.ends)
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


def rank_intervals(ranks: Tally, level: float) -> Arrays:
    """SUCRA's interval, and that of the rank unless its quantiles are columns already."""
    low, high = map(ranks.quantile, ends_of(level))
    steps = max(len(low) - 1, 1)
    sucra = {"sucra_low": 1 - (high - 1) / steps, "sucra_high": 1 - (low - 1) / steps}
    return sucra if level == USUAL else {"rank_low": low, "rank_high": high, **sucra}


def rankability(between: float, sampling_variances: Floats) -> float:
    """The share of the table's spread that is real, from the variance `between` units."""
    return between / (between + float(np.median(sampling_variances)))
