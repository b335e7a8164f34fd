"""The part of a ranking that answers a panel chair's questions."""

from functools import cached_property

from ermodel.checks.draws import posterior_rankability, thinned
from ermodel.errors import InputError
from ermodel.results.assessors import Assessors, assessors
from ermodel.results.centres import Centres
from ermodel.results.coverage import Coverage, coverage
from ermodel.results.fit import Fit
from ermodel.results.reliability import Reliability, reliability
from ermodel.tables import Votes


class Reviews(Fit):
    """The part of a `Ranking` that answers a panel chair's questions."""

    def assessors(self) -> Assessors:
        """Each assessor's votes, mean grade and leniency, and how far they stray from the rest."""
        return self._assessors

    def reliability(self) -> Reliability:
        """Rankability and, for votes, the ICC, each with a sentence that says what it means."""
        if isinstance(self, Centres) and self.has_centre:
            return reliability(self, self.rankability)
        draws = thinned(self.posterior, self.posterior.model.work)
        return reliability(self, posterior_rankability(drawn["theta"] for drawn in draws))

    def design(self) -> Coverage:
        """The groups of proposals with no assessor in common, and the proposals with few votes."""
        return coverage(self, votes_of(self, "design"))

    @cached_property
    def _assessors(self) -> Assessors:
        return assessors(self, votes_of(self, "assessors"))


def votes_of(fit: Fit, check: str) -> Votes:
    if not isinstance(fit.data, Votes):
        raise InputError(f"The check {check} needs votes, so it is for fits made by fit_panel.")
    return fit.data
