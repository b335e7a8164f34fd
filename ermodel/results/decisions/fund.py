"""`Ranking.fund`."""

from collections.abc import Mapping
from os import PathLike
from typing import TYPE_CHECKING, Any

from ermodel.decisions.contests import Amount
from ermodel.decisions.places import Places
from ermodel.decisions.policy.request import requested
from ermodel.decisions.rules import Basis, RuleName
from ermodel.results.decisions.funding import PanelFunding, decide
from ermodel.results.decisions.refits import tried_without_reversed
from ermodel.storage.published import require_as_published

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
    eligible: object = None,
    at_most: object = None,
    at_least: object = None,
    priority: object = None,
    max_lottery: object = None,
    terms: str | PathLike[str] | None = None,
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

    The funder's policy, which docs/policy.md describes: the conditions to be `eligible`, caps
    (`at_most`) and minimums (`at_least`) on columns of `info`, a `priority` inside the lottery,
    and its `max_lottery` size. `terms` is a TOML file that holds the options instead.

    >>> ranking.fund(5)
    >>> ranking.fund(12, at_most={"institution": 2}, at_least={"career=early": "30%"})
    >>> ranking.fund(budget=2e6, cost="amount", withdraw="P07")
    """
    offer, how = requested(
        terms,
        places=places,
        budget=budget,
        cost=cost,
        withdraw=withdraw,
        prefunded=prefunded,
        reinstate=reinstate,
        per_panel=per_panel,
        rule=rule,
        on=on,
        interval=interval,
        skip_to_cheaper=skip_to_cheaper,
        cap=cap,
        eligible=eligible,
        at_most=at_most,
        at_least=at_least,
        priority=priority,
        max_lottery=max_lottery,
    )
    ranking.require_converged(allow_unconverged)
    lines = ranking._lines(offer)
    require_as_published(offer.terms, ranking.data.account.options, lines[0][1].spec)
    parts = tried_without_reversed([decide(*line, how, offer.cost) for line in lines])
    return parts[0] if parts[0].panel is None else PanelFunding(ranking, parts)
