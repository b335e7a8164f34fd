"""How much of a table is signal."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ermodel.checks.agreement import intraclass_correlation, of_average, usual_readers
from ermodel.families.panel.pairs import Pairs
from ermodel.results.checks.base import Check
from ermodel.tables import Votes
from ermodel.text.wording import counted

if TYPE_CHECKING:
    from ermodel.results.ranking import Ranking


@dataclass(frozen=True, eq=False, repr=False)
class Reliability(Check):
    """A row for each measure, with its `value` and `meaning`. Without votes there is no ICC."""

    title, plot_kind = "Reliability", "reliability"

    rankability: float
    icc: float = np.nan  # of a single vote
    icc_average: float = np.nan  # of the mean of the usual number of votes

    def _shown(self) -> list[pd.DataFrame]:
        return [self._rows.drop(columns="meaning")]


def reliability(ranking: "Ranking") -> Reliability:
    """Rankability and, for votes, the ICC, each with a sentence that says what it means."""
    rows = _of_votes(ranking.data) if isinstance(ranking.data, Votes) else {}
    noun, rankability = ranking.data.units.noun, ranking.rankability
    rows["rankability"] = (
        rankability,
        f"Rankability is {rankability:.2f}: about {rankability:.0%} of the spread between the "
        f"{noun}s is real, and the rest is noise. Near 1 the order can be trusted; near 0 it is "
        "mostly chance.",
    )
    table = pd.DataFrame(
        [(name, *row) for name, row in rows.items()], columns=["measure", "value", "meaning"]
    )
    values = {name: value for name, (value, _) in rows.items()}
    return Reliability(ranking, table, tuple(dict.fromkeys(table["meaning"])), **values)


def _of_votes(votes: Votes) -> dict[str, tuple[float, str]]:
    pairs = Pairs(votes)
    single, usual = intraclass_correlation(pairs), usual_readers(pairs)
    if np.isnan(single):
        why = (
            "no proposal has two assessors"
            if len(pairs.proposal) == pairs.proposals
            else "no panel has proposals with different grades"
        )
        return dict.fromkeys(["icc", "icc_average"], (np.nan, f"There is no ICC, since {why}."))
    average, where = of_average(single, usual), " in one panel" * bool(pairs.panels)
    return {
        "icc": (
            single,
            f"The ICC of a single vote is {single:.2f}: {single:.0%} of the variation in grades"
            f"{where} comes from the proposals, and the rest from who read them and from chance.",
        ),
        "icc_average": (
            average,
            f"The ICC of the usual {counted(usual, 'vote')} is {average:.2f}: that is the "
            "correlation to expect between these averages and those of as many other assessors.",
        ),
    }
