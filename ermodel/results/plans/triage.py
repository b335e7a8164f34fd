"""`ranking.triage`: what can be decided after the first reviews."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from os import PathLike
from typing import TYPE_CHECKING, cast

import numpy as np
import pandas as pd

from ermodel.decisions.contests import Amount
from ermodel.decisions.places import Places
from ermodel.decisions.policy.request import requested
from ermodel.errors import InputError
from ermodel.families.panel.pairs import Pairs
from ermodel.planning.triage import decided_early
from ermodel.results.plans.base import Plan
from ermodel.results.plans.lines import CHANCE, Lines
from ermodel.results.result import Derived
from ermodel.results.workbook import Workbook
from ermodel.storage.spreadsheets import Sheets
from ermodel.tables import Votes
from ermodel.text.wording import option

if TYPE_CHECKING:
    from ermodel.results.families.separate import AnyRanking

GROUPS = ("accept", "discuss", "reject")


@dataclass(frozen=True, eq=False, repr=False)
class Triage(Derived, Plan):
    """Each proposal's `group`: accept, discuss or reject."""

    title, plot_kind = "Triage", "triage"

    ranking: "AnyRanking"
    risk: float
    expected_wrong: float  # among those accepted or rejected; at most `risk`

    @property
    def _shown(self) -> pd.DataFrame:
        return self._rows.loc[:, :"disagreement"]

    @property
    def _sheets(self) -> Sheets:
        return Workbook(self, self.ranking.data, own={"p_top": CHANCE}).sheets([])


def triage(
    ranking: "AnyRanking",
    places: Places | Mapping[str, Places] | None = None,
    *,
    risk: float = 0.5,
    budget: Amount | Mapping[str, Amount] | None = None,
    cost: str | Mapping[str, Amount] | None = None,
    withdraw: object = (),
    prefunded: object = (),
    per_panel: bool = False,
    eligible: object = None,
    at_most: object = None,
    at_least: object = None,
    terms: str | PathLike[str] | None = None,
    allow_unconverged: bool = False,
) -> Triage:
    """Accept or reject the clearest proposals now, and leave the rest to discuss.

    `risk` is the most wrong early decisions to be expected in the whole call: a number of
    proposals, not a share. The other options are those of `fund`.

    >>> ranking.triage("20%", risk=1).table
    """
    if not (isinstance(risk, Real) and float(risk) >= 0):
        raise InputError(f"{option('risk')} is a number of proposals from 0 up, not {risk!r}.")
    offer, _ = requested(
        terms,
        places=places,
        budget=budget,
        cost=cost,
        withdraw=withdraw,
        prefunded=prefunded,
        per_panel=per_panel,
        eligible=eligible,
        at_most=at_most,
        at_least=at_least,
    )
    lines = Lines.of(ranking, offer, allow_unconverged)
    contests = [(line.chance, line.stake, line.room) for line in lines.each]
    accept, reject = decided_early(contests, risk, np.hstack([line.allowed for line in lines.each]))
    group = np.select([accept, reject], ["accept", "reject"], "discuss")
    pairs = Pairs(cast(Votes, ranking.data))
    disagreement = pd.Series(pairs.grade).groupby(pairs.proposal).std().round(12).to_numpy()
    table = lines.table({"group": group, "disagreement": disagreement[lines.rows]})
    unworthy, missed = (1 - lines.chance[accept]).sum(), lines.chance[reject].sum()
    sentences = (
        ", ".join(f"{np.sum(group == name):,} to {name}" for name in GROUPS) + ".",
        f"Expect {unworthy + missed:.2f} of these early decisions to be wrong, within the risk of "
        f"{risk:g}: {unworthy:.2f} accepted that do not belong above the line, and {missed:.2f} "
        "rejected that do.",
        "disagreement is the standard deviation of the readers' grades, and needs two readers. "
        "The groups do not go by it, so look at an early decision where it is high.",
        lines.policy_sentence,
    )
    return Triage(table, sentences, ranking, float(risk), float(unworthy + missed))
