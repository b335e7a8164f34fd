"""The part of a ranking that funds."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

from ermodel.arrays import Ints
from ermodel.decisions.contests import Amount, Contest, Offer
from ermodel.decisions.places import Places
from ermodel.decisions.rules import Basis, Rule, RuleName
from ermodel.results.changes import tried_without_reversed
from ermodel.results.comparison import Comparison, compare
from ermodel.results.fit import Fit
from ermodel.results.funded import PanelFunding, check_terms, decide


class Fundable(ABC):
    """Funding, for one fit or for panels that are ranked separately."""

    def fund(
        self,
        places: Places | Mapping[str, Places] | None = None,
        *,
        budget: Amount | Mapping[str, Amount] | None = None,
        cost: str | Mapping[str, Amount] | None = None,
        rule: RuleName = "interval",
        on: Basis = "rank",
        interval: float = 0.5,
        withdraw: object = (),
        prefunded: object = (),
        reinstate: object = (),
        per_panel: bool = False,
        skip_to_cheaper: bool = False,
        cap: float | None = None,
        allow_unconverged: bool = False,
    ) -> Any:
        """Sort the units into funded, lottery and rejected. docs/funding.md has the rules.

        `places` is a count or a percentage such as "30%". Or give a `budget`, with the column
        that holds each `cost`. A mapping from panel to places or budget gives each panel its own
        line, as does `per_panel` with a percentage; the result is then a `PanelFunding`, and
        otherwise a `Funding`.

        `interval` is the width of the intervals, which are `on` the ranks or the effects.
        Labels in `withdraw` leave the ranking; those in `prefunded` also use up a place, or their
        cost. A ranking loaded from a decided folder keeps both, but for those in `reinstate`.
        Drawing goes on until no group depends on the seed, or until the draws are worth `cap`
        independent ones.

        >>> ranking.fund(5)
        >>> ranking.fund(budget=2e6, cost="amount", withdraw="P07")
        """
        offer = Offer(places, budget, cost, withdraw, prefunded, per_panel, reinstate)
        terms = Rule(rule, on, interval, skip_to_cheaper, cap)
        check_terms(offer, terms)
        self.require_converged(allow_unconverged)
        parts = [decide(*line, terms, cost) for line in self._lines(offer)]
        parts = tried_without_reversed(parts)
        return parts[0] if parts[0].panel is None else PanelFunding(self, parts)

    def compare_rules(
        self,
        places: Places | Mapping[str, Places],
        *,
        interval: float = 0.5,
        withdraw: object = (),
        prefunded: object = (),
        reinstate: object = (),
        per_panel: bool = False,
        cap: float | None = None,
        allow_unconverged: bool = False,
    ) -> Comparison:
        """What each rule, and plain averages, would do with these places. Options as in `fund`."""
        offer = Offer(places, None, None, withdraw, prefunded, per_panel, reinstate)
        terms = Rule(interval=interval, cap=cap)
        self.require_converged(allow_unconverged)
        return compare(self, self._lines(offer), terms)

    @abstractmethod
    def require_converged(self, allow_unconverged: bool) -> None: ...

    @abstractmethod
    def _lines(self, offer: Offer) -> list[tuple[Contest, Fit, Ints]]:
        """Each line's contest, the fit that decides it, and the competitors' rows in that fit."""


class Funds(Fit, Fundable):
    """The part of a `Ranking` that funds."""

    def _lines(self, offer: Offer) -> list[tuple[Contest, Fit, Ints]]:
        contests = offer.contests(self.data.units, self._set_aside)
        return [(contest, self, contest.rows) for contest in contests]
