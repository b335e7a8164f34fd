"""The rank measures that every table shows."""

from collections.abc import Callable, Iterable

import numpy as np

from ermodel.arrays import Arrays, Floats, Ints
from ermodel.errors import InputError
from ermodel.ranks.look import Look
from ermodel.ranks.spans import Bins, rank
from ermodel.ranks.tally import Tally

MAX_SQUARE_UNITS = 10_000  # a full table of rank probabilities is then 800 MB


class EffectSummary:
    """The posterior of each unit's effect, read off a look."""

    def __init__(self, look: Look) -> None:
        self._tally, self._lattice = look.effects, look.lattice
        self.mean = self._lattice.effect(self._tally.mean)

    def quantile(self, q: float) -> Floats:
        return self._lattice.effect(self._tally.quantile(1 - q))

    def mean_of(self, function: Callable[[Floats], Floats]) -> Floats:
        return self._tally.mean_of(lambda positions: function(self._lattice.effect(positions)))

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


def cumulative_probabilities(chunks: Iterable[Floats], classes: Ints) -> Floats:
    """P(rank <= r) as (units, ranks): the one table whose size is the square of the units."""
    units = len(classes)
    if units > MAX_SQUARE_UNITS:
        raise InputError(
            f"A table of rank probabilities for {units:,} units would take "
            f"{8 * units**2 / 1e9:.1f} GB; the limit is {MAX_SQUARE_UNITS:,} units. "
            "Use the rank quantiles in the table, or p_top in a decision."
        )
    bins = Bins(classes, np.arange(1, units + 1))
    counts = np.zeros(bins.shape)
    for chunk in chunks:
        counts += bins.count(rank(chunk))
    np.cumsum(counts, axis=1, out=counts)
    counts /= counts[:, -1:].copy()
    return counts[classes]


def rankability(between: float, sampling_variances: Floats) -> float:
    """The share of the table's spread that is real, from the variance `between` units."""
    return between / (between + float(np.median(sampling_variances)))
