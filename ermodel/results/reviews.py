"""The part of a ranking that answers a panel chair's questions."""

from collections.abc import Callable, Mapping
from functools import cached_property

from ermodel.checks.draws import posterior_rankability, thinned
from ermodel.results.assessors import Assessors, assessors
from ermodel.results.centres import Centres
from ermodel.results.check import Check, PanelChecks, votes_of
from ermodel.results.coverage import Coverage, coverage
from ermodel.results.doubts import doubts
from ermodel.results.reliability import Reliability, reliability
from ermodel.results.robustness import Robustness


class Reviews(Centres, Robustness):
    """The part of a `Ranking` that answers a panel chair's questions."""

    @property
    def findings(self) -> list[str]:
        return doubts(self.data)

    def assessors(self) -> Assessors:
        """Each assessor's votes, mean grade and leniency, and how far they stray from the rest."""
        return self._assessors

    @property
    def rankability(self) -> float:
        """The share of the table's spread that is real: τ² / (τ² + median sampling variance)."""
        if self.has_centre:
            return super().rankability
        draws = thinned(self.posterior, self.posterior.model.work)
        return posterior_rankability(drawn["theta"] for drawn in draws)

    def reliability(self) -> Reliability:
        """Rankability and, for votes, the ICC, each with a sentence that says what it means."""
        return reliability(self, self.rankability)

    def design(self) -> Coverage:
        """The groups of proposals with no assessor in common, and the proposals with few votes."""
        return coverage(self, votes_of(self, "design"))

    @cached_property
    def _assessors(self) -> Assessors:
        return assessors(self, votes_of(self, "assessors"))


class PanelReviews(Robustness):
    """The same for panels that are ranked separately. Each panel has its own answer."""

    def assessors(self) -> PanelChecks:
        return self._each(Reviews.assessors)

    def reliability(self) -> PanelChecks:
        return self._each(Reviews.reliability)

    def design(self) -> PanelChecks:
        return self._each(Reviews.design)

    def _each(self, check: Callable[[Reviews], Check]) -> PanelChecks:
        assert isinstance(self, Mapping)
        return PanelChecks(self, {panel: check(ranking) for panel, ranking in self.items()})
