"""The options that fund, for every command that takes them."""

from argparse import ArgumentParser
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ermodel.cli.options import Options, take
from ermodel.errors import InputError

OFFER = ("places", "budget", "cost", "withdraw", "prefunded", "reinstate", "per_panel")
RULE = ("rule", "on", "interval", "skip_to_cheaper", "cap")
NOT_COMPARED = ("budget", "rule", "on")


def add_funding(parser: ArgumentParser) -> Callable[..., object]:
    add = parser.add_argument_group("funding").add_argument
    places = "a count (5), a share (30%%), or one a panel (A=5,B=7)"
    add("--fund", dest="places", metavar="PLACES", help=places)
    add("--budget", metavar="MONEY", help="a sum (2000000), or one a panel (A=1e6,B=2e6)")
    add("--cost", metavar="COL", help="the column with each proposal's cost, for --budget")
    add("--skip-to-cheaper", action="store_true", help="in the draw, pass over what does not fit")
    add("--per-panel", action="store_true", help="a line for each of the pooled panels")
    add("--rule", choices=["interval", "probability", "merit"], help="default interval")
    add("--on", choices=["rank", "effect"], help="what the intervals are of (default rank)")
    add("--interval", type=float, metavar="WIDTH", help="of the intervals (default 0.5)")
    add("--withdraw", action="append", metavar="LABEL", help="leaves the ranking (repeatable)")
    add("--prefunded", action="append", metavar="LABEL", help="funded already (repeatable)")
    add("--reinstate", action="append", metavar="LABEL", help="for decide: undo either of those")
    add("--compare-rules", action="store_true", help="show what each rule would do with --fund")
    return add


@dataclass(frozen=True)
class FundingOptions:
    """The funding options that were given, if any."""

    offer: Options
    rule: Options
    comparing: bool

    def check(self, votes: Any, separate_panels: bool) -> None:
        """Refuse wrong labels, costs or counts before a fit that may take long."""
        from ermodel.decisions.contests import Offer

        if self.offer:
            Offer(**{"per_panel": separate_panels, **self.offer}).contests(votes.units)

    def __call__(self, ranking: Any, **insisting: Any) -> Any:
        if not self.offer:
            return ranking
        method = ranking.compare_rules if self.comparing else ranking.fund
        return method(**self.offer, **self.rule, **insisting)


def take_funding(options: Options) -> FundingOptions:
    """Remove the funding options, and refuse those that do not go together."""
    offer, rule = take(options, OFFER), take(options, RULE)
    comparing = options.pop("compare_rules", False)
    if comparing and (given := [name for name in NOT_COMPARED if name in offer | rule]):
        raise InputError(f"--compare-rules tries every rule on --fund. Leave out --{given[0]}.")
    if offer or rule or comparing:
        from ermodel.decisions.contests import Offer
        from ermodel.decisions.rules import Rule
        from ermodel.results.decisions.fund import check_terms

        check_terms(Offer(**offer), Rule(**rule))
    return FundingOptions(offer, rule, comparing)
