"""Rank intervals that hold for all units at once, and `Ranking.joint_ranks`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ermodel.ranks.joint import drawn_spans, joint_intervals, share_inside
from ermodel.results.checks.base import Check
from ermodel.tables.levels import USUAL, checked_level, ends_of

if TYPE_CHECKING:
    from ermodel.results.ranking import Ranking


@dataclass(frozen=True, eq=False, repr=False)
class JointRanks(Check):
    title, plot_kind = "Joint rank intervals", "joint"

    together: float  # the chance that the ordinary intervals of that level all hold


def joint_ranks(ranking: "Ranking", level: float = USUAL) -> pd.DataFrame:
    """Intervals `rank_low` to `rank_high` that hold every true rank at once, with chance `level`.

    An ordinary interval has that chance for its own unit, so in a long table some are sure to
    miss. Those are beside them, as `single_low` and `single_high`.

    >>> ranking.joint_ranks(level=0.95)
    """
    return joint_check(ranking, level).table


def joint_check(ranking: "Ranking", level: float) -> JointRanks:
    level, source, units = checked_level(level), ranking.approximations, ranking.data.units
    spans = drawn_spans(source)
    low, high = joint_intervals(*spans, source.classes, level)
    best, worst = map(source.table.ranks.quantile, ends_of(level))
    low, high = np.minimum(low, best), np.maximum(high, worst)
    ends = pd.DataFrame(
        {"rank_low": low, "rank_high": high, "single_low": best, "single_high": worst}
    )
    table = ranking._table[[*units.labels, "er"]].join(ends)
    if not ranking.diagnostics.converged:
        table["converged"] = False
    together = share_inside(*spans, best, worst)
    sentences = (
        f"With a chance of {100 * level:g}%, every {units.noun}'s true rank is between its "
        f"rank_low and rank_high. Those span {np.mean(high - low + 1):,.1f} ranks on average.",
        f"The single intervals span {np.mean(worst - best + 1):,.1f}, and the chance that they "
        f"all hold is {together:.0%}.",
    )
    return JointRanks(ranking, table, sentences, together)
