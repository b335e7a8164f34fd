"""`Ranking.fund`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ermodel.decisions.contests import Amount, Offer
from ermodel.decisions.places import Places
from ermodel.decisions.rules import Basis, Rule, RuleName
from ermodel.errors import InputError
from ermodel.results.decisions.funding import PanelFunding, decide
from ermodel.results.decisions.refits import tried_without_reversed

if TYPE_CHECKING:
    from ermodel.results.families.separate import AnyRanking


def fund(
    ranking: "AnyRanking",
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
    The figures are refined until numerical error can change no group, or until they are as
    precise as `cap` independent simulations.

    >>> ranking.fund(5)
    >>> ranking.fund(budget=2e6, cost="amount", withdraw="P07")
    """
    offer = Offer(places, budget, cost, withdraw, prefunded, per_panel, reinstate)
    terms = Rule(rule, on, interval, skip_to_cheaper, cap)
    check_terms(offer, terms)
    ranking.require_converged(allow_unconverged)
    parts = [decide(*line, terms, cost) for line in ranking._lines(offer)]
    parts = tried_without_reversed(parts)
    return parts[0] if parts[0].panel is None else PanelFunding(ranking, parts)


def check_terms(offer: Offer, rule: Rule) -> None:
    if offer.budget is not None and rule.rule != "interval":
        raise InputError(
            f"The rule {rule.rule} shares out places, not money. Use the rule interval with a "
            "budget, or give places (--fund)."
        )
    if offer.budget is None and rule.skip_to_cheaper:
        raise InputError("skip_to_cheaper (--skip-to-cheaper) needs a budget (--budget).")
