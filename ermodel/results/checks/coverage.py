"""The design of a call: who read what."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ermodel.checks.agreement import usual_readers
from ermodel.families.panel.pairs import Pairs
from ermodel.results.anonymity import Twins
from ermodel.results.checks.base import Check
from ermodel.tables.connections import linked_sets, unconnected_note
from ermodel.text.wording import counted, listing

if TYPE_CHECKING:
    from ermodel.results.families.panel import PanelRanking


class Coverage(Check):
    """A row for each proposal, those with the fewest assessors first.

    Proposals with different numbers in `linked_group` have no assessor in common, even by way of
    other proposals. Group 1 is the largest.
    """

    title, plot_kind = "Design", "design"
    ranking: "PanelRanking"

    @property
    def groups(self) -> pd.DataFrame:
        """A row for each linked group, with its size and its first few proposals."""
        labels = self._rows.sort_index().groupby("linked_group")["proposal"]
        first = labels.agg(lambda own: listing(own.tolist(), 5))
        return pd.DataFrame({"proposals": labels.size(), "members": first}).reset_index()

    def _shown(self) -> list[pd.DataFrame]:
        few = self._rows[self._rows["few_votes"]].drop(columns="few_votes")
        several = 1 < self._rows["linked_group"].max() < len(self._rows)
        return [self.groups, few] if several else [few]

    def _twin(self, twins: Twins) -> "Coverage":
        return twins.of(self.ranking).design()


def design(ranking: "PanelRanking") -> Coverage:
    """The groups of proposals with no assessor in common, and the proposals with few votes."""
    votes, pairs = ranking.data, Pairs(ranking.data)
    readers, usual = np.bincount(pairs.proposal), usual_readers(pairs)
    most = max(1, usual // 2)
    table = votes.units.labels.assign(
        votes=np.bincount(votes.proposal),
        assessors=readers,
        few_votes=readers <= most,
        linked_group=linked_sets(votes) + 1,
    ).sort_values("assessors", kind="stable")

    links = unconnected_note(votes) or ["Shared assessors link every proposal to every other."]
    counts = (
        f"Proposals have {readers.min():,} to {readers.max():,} assessors, and usually {usual:,}."
        if np.ptp(readers)
        else f"Every proposal has {counted(usual, 'assessor')}."
    )
    few = table["few_votes"].sum()
    limit = "only one assessor" if most == 1 else f"{most:,} assessors or fewer"
    thin = (
        f"With {limit}, and so with less certain ranks: {counted(few, 'proposal')}."
        if few
        else f"No proposal has {limit}."
    )
    unranked = len(votes.units.unranked)
    none = [f"With no vote, and so not ranked: {counted(unranked, 'proposal')}."] * bool(unranked)
    return Coverage(ranking, table, (*links, counts, thin, *none))
