"""The options that answer a panel chair's questions."""

from argparse import ArgumentParser
from collections.abc import Callable
from typing import Any

from ermodel.cli.flags import ENDS
from ermodel.cli.funding import FUNDING
from ermodel.cli.options import Options, take
from ermodel.errors import InputError

CHECKS = ("assessors", "reliability", "design", "influence", "sensitivity", "bias")
REFITTING = {"influence": "leave_out", "sensitivity": "vary"}  # each with its own option
VARIANTS = ("likelihood", "residuals", "leniency", "wider", "narrower")


def add_checks(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("checks (all repeatable)").add_argument
    add("--check", action="append", choices=CHECKS, help="print this below the result")
    add("--leave-out", action="append", metavar="NAME", help="influence: only these assessors")
    add("--vary", action="append", choices=VARIANTS, help="sensitivity: only these variants")
    add("--by", metavar="COL", help="bias: the column to audit; for flags, chance or count")
    add("--confidence", type=float, metavar="P", help="bias: of the intervals (default 0.95)")


def take_checks(options: Options) -> Callable[..., list[Any]]:
    """Remove the options of the checks, and return what they do to a ranking.

    It reads the funding and output options too, so it comes before those are taken.
    """
    asked: dict[str, Options] = {name: {} for name in options.pop("check", ())}
    if len(asked) > 1 and "csv" in options:
        raise InputError("--csv prints one table, so it goes with one --check at a time.")
    funding = {name: options[name] for name in FUNDING if name in options}
    for name, own in REFITTING.items():
        if name in asked:
            if not funding.keys() & {"places", "budget", "terms"}:
                raise InputError(f"--check {name} tests a decision. Give --fund or --budget.")
            asked[name] = funding | take(options, [own])
        elif own in options:
            raise InputError(f"--{own.replace('_', '-')} needs --check {name}.")
    if "bias" in asked:
        if "by" not in options:
            raise InputError("--check bias needs the column to audit. Name it with --by.")
        asked["bias"] = funding | take(options, ["by", "confidence"])
    elif "confidence" in options or ("by" in options and not options.keys() & set(ENDS)):
        raise InputError("--by and --confidence need --check bias; for flags, --top or --bottom.")

    def check(ranking: Any, **insisting: Any) -> list[Any]:
        if lacking := [name for name in asked if not hasattr(ranking, name)]:
            raise InputError(f"The check {lacking[0]} needs votes, so it is for fits of panels.")
        return [
            getattr(ranking, name)(**own, **(insisting if name in (*REFITTING, "bias") else {}))
            for name, own in asked.items()
        ]

    return check
