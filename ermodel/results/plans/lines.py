"""Where each unit stands against its funding line, which is what triage and more reviews go by."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ermodel.arrays import Arrays, Bools, Floats, Ints
from ermodel.decisions.contests import Contest, Offer
from ermodel.decisions.policy.walk import Walk
from ermodel.planning.evidence import chances_taken, chances_within, unknown_shares
from ermodel.ranks.approximations import Approximations
from ermodel.ranks.rounds import pooled
from ermodel.results.table import info_title
from ermodel.tables import Units
from ermodel.text.columns import PERCENT, Style

if TYPE_CHECKING:
    from ermodel.results.families.separate import AnyRanking
    from ermodel.results.ranking import Ranking

WALKS = 4000  # true orders that a policy is tried on
CHANCE = Style(
    "Chance above the line",
    PERCENT,
    "the chance of truly deserving an award, under any caps and minimums",
)


@dataclass(frozen=True, eq=False)
class Line:
    """Every array has a value for each competitor. Money is counted in awards of average cost."""

    contest: Contest
    fit: "Ranking"
    rows: Ints  # in that fit

    @cached_property
    def stake(self) -> Floats:
        return np.ones(len(self.rows)) if self.contest.budget is None else self._costs / self._unit

    @property
    def room(self) -> float:
        if self.contest.budget is None:
            return self.contest.places_left
        return float(self.contest.money_left) / self._unit * (1 + 1e-12)  # an exact fit is a fit

    @cached_property
    def chance(self) -> Floats:
        """Of truly being among the best, for whom there is room under any caps and minimums."""
        if self._walk:
            walked = chain.from_iterable(self._approximations.rounds_with(WALKS))
            return pooled(chances_taken(walked, self._take), self._alike)
        if self.fit._why_all_alike():
            return np.full(len(self.rows), min(self.room / (self.stake.sum() or 1), 1))
        ranks = self._approximations.table.ranks
        if self.contest.budget is None:
            return ranks.at_most(self.contest.places_left)
        chunks = (chunk for each in ranks.rounds for chunk in each)
        return pooled(chances_within(chunks, self.stake, self.room), self._alike)

    @property
    def allowed(self) -> Bools:
        """Who may be accepted early, and who rejected, so that the policy can still be met.

        One set of awards meets it, and no early decision goes against that set.
        """
        if not self._walk:
            return np.ones((2, len(self.rows)), dtype=bool)
        likeliest = np.argsort(-self.chance, kind="stable").tolist()
        share = pooled(np.isin(range(len(self.rows)), self._take(likeliest)) * 1.0, self._alike)
        return np.array([share == 1, share == 0])

    @property
    def unknown(self) -> Floats:
        if self.fit._why_all_alike():  # only new data can part them, so the prior is worth nothing
            return np.zeros(len(self.rows))
        return unknown_shares(self._approximations.rounds(0)[0])

    @property
    def columns(self) -> Arrays:
        own = {name: v[self.rows] for name, v in self.fit.spec.columns(self.fit.data).items()}
        return {**own, "er": self._approximations.table.ranks.mean, "p_top": self.chance}

    @cached_property
    def _walk(self) -> Walk | None:
        if not (self.contest.policy.at_most or self.contest.policy.at_least):
            return None
        quotas = self.contest.quotas()
        return Walk(quotas.limits(quotas.within_reach()), lottery=range(0), skip=False)

    def _take(self, order: list[int]) -> list[int]:
        assert self._walk
        return self._walk(order).taken

    @cached_property
    def _alike(self) -> Ints:
        """Those whom neither the votes, the costs nor the policy can tell apart."""
        contest, classes = self.contest, self._approximations.table.ranks.classes
        bounds = [*(own := contest.quotas()).caps, *own.minimums] if self._walk else []
        inside = (np.isin(range(len(self.rows)), bound.members) for bound in bounds)
        kinds = np.unique([classes, self.stake, *inside], axis=1, return_inverse=True)[1]
        return np.ravel(kinds)

    @cached_property
    def _approximations(self) -> Approximations:
        return self.fit.approximations.among(self.rows)

    @property
    def _costs(self) -> Floats:
        return np.array(self.contest.costs, dtype=float)

    @cached_property
    def _unit(self) -> float:
        return float(self._costs.mean()) or 1.0


@dataclass(frozen=True, eq=False)
class Lines:
    """All the lines of a call, with their competitors one line after another."""

    units: Units
    each: list[Line]

    @classmethod
    def of(cls, ranking: "AnyRanking", offer: Offer, allow_unconverged: bool) -> "Lines":
        each = [Line(*line) for line in ranking._lines(offer)]
        ranking.require_converged(allow_unconverged)
        return cls(ranking.data.units, each)

    @cached_property
    def rows(self) -> Ints:
        """In the call's units."""
        return np.concatenate([line.contest.rows for line in self.each])

    @cached_property
    def chance(self) -> Floats:
        return np.concatenate([line.chance for line in self.each])

    @property
    def number(self) -> Ints:
        """Each competitor's line."""
        return np.repeat(range(len(self.each)), [len(line.rows) for line in self.each])

    @property
    def policy_sentence(self) -> str:
        if any(line._walk for line in self.each):
            return (
                "The caps and minimums are allowed for: p_top is the chance of an award under "
                "them, if the true order were known."
            )
        return (
            "This assumes no cap or minimum. If the call has any, give them here too: they can "
            "lift a proposal from far below the line."
        )

    def table(self, outcome: Arrays) -> pd.DataFrame:
        """Best first at each line, with the labels, the figures, the outcome and any info."""
        figures = pd.concat([pd.DataFrame(line.columns) for line in self.each]).set_axis(self.rows)
        table = self.units.labels.iloc[self.rows].join(figures).assign(**outcome)
        for name in self.units.info:
            table[info_title(name, table)] = self.units.info[name].to_numpy()[self.rows]
        return table.iloc[np.lexsort((table["er"], self.number))]
