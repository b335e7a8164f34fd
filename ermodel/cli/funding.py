"""The options that fund, for every command that takes them."""

from argparse import ArgumentParser
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from ermodel.cli.options import Options, take
from ermodel.errors import InputError

OFFER = ("places", "budget", "cost", "withdraw", "prefunded", "reinstate", "per_panel")
RULE = ("rule", "on", "interval", "skip_to_cheaper", "cap")
POLICY = ("eligible", "at_most", "at_least", "priority", "max_lottery", "terms")
FUNDING = OFFER + RULE + POLICY
NOT_COMPARED = ("budget", "rule", "on", *POLICY)


def add_offer(add: Callable[..., object]) -> None:
    places = "a count (5), a share (30%%), or one a panel (A=5,B=7)"
    add("--fund", dest="places", metavar="PLACES", help=places)
    add("--budget", metavar="MONEY", help="a sum (2000000), or one a panel (A=1e6,B=2e6)")
    add("--cost", metavar="COL", help="the column with each proposal's cost, for --budget")
    add("--per-panel", action="store_true", help="a line for each of the pooled panels")
    add("--withdraw", action="append", metavar="LABEL", help="leaves the ranking (repeatable)")
    add("--prefunded", action="append", metavar="LABEL", help="funded already (repeatable)")


def add_funding(parser: ArgumentParser) -> Callable[..., object]:
    add = parser.add_argument_group("funding").add_argument
    add_offer(add)
    add("--skip-to-cheaper", action="store_true", help="in the draw, pass over what does not fit")
    add("--rule", choices=["interval", "probability", "merit"], help="default interval")
    add("--on", choices=["rank", "effect"], help="what the intervals are of (default rank)")
    add("--interval", type=float, metavar="WIDTH", help="of the intervals (default 0.5)")
    add("--reinstate", action="append", metavar="LABEL", help="undo --withdraw or --prefunded")
    add("--compare-rules", action="store_true", help="show what each rule would do with --fund")
    _add_policy(parser.add_argument_group("the funder's policy").add_argument)
    return add


def _add_policy(add: Callable[..., object]) -> None:
    add_limits(add)
    add("--priority", metavar="COL=A,B", help="these values go first in the lottery, in order")
    add("--max-lottery", metavar="N", help="the most proposals in the lottery: a count or a share")


def add_limits(add: Callable[..., object]) -> None:
    """The part of a policy that moves the line, and so bears on planning too."""
    for flag, form, meaning in (
        ("--eligible", "CONDITION", "as 'Impact>=3' or ethics=yes; others are ineligible"),
        ("--at-most", "COL=N", "a cap on each value, as institution=2"),
        ("--at-least", "COL=VALUE=N", "a minimum, as career=early=30%%"),
    ):
        add(flag, action="append", metavar=form, help=f"{meaning} (repeatable)")
    add("--terms", metavar="FILE", help="a TOML file with the call's terms, named as the options")


@dataclass(frozen=True)
class FundingOptions:
    """The funding options that were given, if any."""

    given: Options
    comparing: bool

    def fitting(self, options: Options) -> Options:
        """The options of the fit, with those that the terms file states."""
        from ermodel.decisions.policy.file import FITTING, Terms

        stated = Terms.read(self.given["terms"]).options(FITTING) if "terms" in self.given else {}
        return stated | options

    def check(self, prepared: Any) -> None:
        """Refuse wrong labels, costs, columns or counts before a fit that may take long."""
        from ermodel.decisions.policy.request import requested
        from ermodel.storage.published import require_as_published

        if self.given:
            offer, votes = requested(**self.given)[0], prepared.votes
            require_as_published(offer.terms, votes.account.options, prepared.spec)
            per_panel = offer.per_panel or prepared.separate_panels
            replace(offer, per_panel=per_panel).contests(votes.units)

    def __call__(self, ranking: Any, **insisting: Any) -> Any:
        if not self.given:
            return ranking
        method = ranking.compare_rules if self.comparing else ranking.fund
        return method(**self.given, **insisting)


def take_funding(options: Options) -> FundingOptions:
    """Remove the funding options, and refuse those that do not go together."""
    given, comparing = take(options, FUNDING), options.pop("compare_rules", False)
    if comparing and (others := [name for name in NOT_COMPARED if name in given]):
        flag = others[0].replace("_", "-")
        raise InputError(f"--compare-rules tries every rule on --fund. Leave out --{flag}.")
    if given or comparing:
        from ermodel.decisions.policy.request import requested

        requested(**given)
    return FundingOptions(given, comparing)
