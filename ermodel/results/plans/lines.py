"""Where each unit stands against its funding line, which is what triage and more reviews go by."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ermodel.arrays import Arrays, Floats, Ints
from ermodel.decisions.contests import Contest, Offer
from ermodel.planning.evidence import chances_within, unknown_shares
from ermodel.ranks.approximations import Approximations
from ermodel.ranks.rounds import pooled
from ermodel.results.table import info_title
from ermodel.tables import Units

if TYPE_CHECKING:
    from ermodel.results.families.separate import AnyRanking
    from ermodel.results.ranking import Ranking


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
        """Of truly being among the best, for whom there is room."""
        if self.fit._why_all_alike():
            return np.full(len(self.rows), min(self.room / (self.stake.sum() or 1), 1))
        ranks = self._approximations.table.ranks
        if self.contest.budget is None:
            return ranks.at_most(self.contest.places_left)
        chunks = (chunk for each in ranks.rounds for chunk in each)
        alike = np.unique([ranks.classes, self.stake], axis=1, return_inverse=True)[1]
        return pooled(chances_within(chunks, self.stake, self.room), alike.ravel())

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

    def table(self, outcome: Arrays) -> pd.DataFrame:
        """Best first at each line, with the labels, the figures, the outcome and any info."""
        figures = pd.concat([pd.DataFrame(line.columns) for line in self.each]).set_axis(self.rows)
        table = self.units.labels.iloc[self.rows].join(figures).assign(**outcome)
        for name in self.units.info:
            table[info_title(name, table)] = self.units.info[name].to_numpy()[self.rows]
        return table.iloc[np.lexsort((table["er"], self.number))]
