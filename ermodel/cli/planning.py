"""`ermodel plan`, `assign`, `triage` and `next`: spend reviews where they matter."""

from argparse import ArgumentParser
from collections.abc import Callable
from typing import Any

from ermodel.cli import options as shared
from ermodel.cli.funding import add_limits, add_offer
from ermodel.cli.options import Options, take
from ermodel.cli.output import Output
from ermodel.errors import InputError

TABLE = "FILE[:SHEET]"


def register(commands: Any) -> None:
    def command(name: str, run: Callable[[Options], None], summary: str) -> ArgumentParser:
        parser: ArgumentParser = commands.add_parser(name, help=summary, description=summary)
        parser.set_defaults(command=run)
        add = parser.add_argument_group("output").add_argument
        shared.add_printing(add)
        add("--out", metavar="FILE", help="write a new workbook (.xlsx) or table (.csv)")
        return parser

    add: Callable[..., object] = command(
        "plan", plan, "forecast a call for each number of reviews"
    ).add_argument
    add("fit", nargs="?", metavar="FIT", help="an earlier call's saved fit or results folder")
    add("--reliability", type=float, metavar="R", help="of one review, instead of FIT")
    add("--proposals", type=int, metavar="N", help="how many are expected (default: as in FIT)")
    add("--fund", dest="places", required=True, metavar="PLACES", help="a count, or a share (30%%)")
    add("--reviews", type=counts, metavar="N,N", help="of each proposal, to compare (default 2-8)")
    add("--rounds", type=int, metavar="N", help="default 3")
    add("--interval", type=float, metavar="WIDTH", help="of the lottery's intervals (default 0.5)")
    add("--seed", type=int, metavar="N", help="default 2022")
    shared.add_insisting(add)

    add = command("assign", assign, "choose who reads what, and write the sheet").add_argument
    add("proposals", metavar="PROPOSALS", help=f"{TABLE} with proposal; maybe reviews, panel")
    add("assessors", metavar="ASSESSORS", help=f"{TABLE} with assessor; maybe load, panel")
    add("--reviews", type=int, metavar="N", help="of each proposal (default 3)")
    _add_people(add)

    add = _on_a_fit(command("triage", triage, "accept, discuss or reject after the first reviews"))
    add("--risk", type=float, metavar="N", help="wrong early decisions to expect (default 0.5)")

    add = _on_a_fit(command("next", next_reviews, "say where more reviews or visits gain most"))
    add("--reviews", type=int, required=True, metavar="N", help="how many more there are in all")
    add("--most", type=int, metavar="N", help="the most of them for one proposal or site")
    add("--top", metavar="N", help="for a survey: how many of the best sites are sought")
    add("--effort", type=float, metavar="E", help="for a survey: the effort of one more visit")
    add("--assessors", metavar=TABLE, help="who is available (default: those who have voted)")
    _add_people(add)


def counts(text: str) -> list[int]:
    """Whole numbers from 2,4,8 or 2-8."""
    ends = [part.partition("-") for part in text.split(",")]
    return [n for low, _, high in ends for n in range(int(low), int(high or low) + 1)[:1000]]


def _on_a_fit(parser: ArgumentParser) -> Callable[..., object]:
    parser.add_argument("fit", metavar="FIT", help="a saved fit, or a results folder")
    add = parser.add_argument_group("the line").add_argument
    add_offer(add)
    add_limits(add)
    shared.add_insisting(parser.add_argument)
    return parser.add_argument


def _add_people(add: Callable[..., object]) -> None:
    add("--load", type=int, metavar="N", help="the most for one assessor (default: even loads)")
    add("--conflicts", metavar=TABLE, help="pairs of proposal and assessor that are ruled out")
    add("--expertise", metavar=TABLE, help="a score for such pairs; higher is better")
    add("--seed", type=int, metavar="N", help="chooses among equally good ways (default 2022)")


def plan(options: Options) -> None:
    from ermodel.api.planning import plan_call

    _give(plan_call, options)


def assign(options: Options) -> None:
    from ermodel.api import planning

    _give(planning.assign, options)


def triage(options: Options) -> None:
    _give(_method("triage", "a grant call", options), options)


def next_reviews(options: Options) -> None:
    if "top" in options:
        if "places" in options:
            raise InputError("Give either --fund or --top.")
        options["places"] = options.pop("top")
    if not options.keys() & {"places", "budget", "terms"}:
        raise InputError(
            "Say where the line is: --fund, --budget, --terms or, for a survey, --top."
        )
    _give(_method("next_reviews", "a grant call or a survey", options), options)


def _method(name: str, suited: str, options: Options) -> Callable[..., Any]:
    """The saved fit's own method, which must know every option that was given."""
    from inspect import signature

    from ermodel.api.saved import load

    path = options.pop("fit")
    method: Any = getattr(load(path, quiet=options.get("quiet", False)), name, None)
    if method is None:
        raise InputError(f"This command is for the fit of {suited}, which {path} is not.")
    for other in sorted(options.keys() - {*signature(method).parameters, *shared.PRINTING, "out"}):
        raise InputError(f"--{other.replace('_', '-')} does not apply to the fit in {path}.")
    return method  # type: ignore[no-any-return]


def _give(make: Callable[..., Any], options: Options) -> None:
    output, path = Output(**take(options, shared.PRINTING)), options.pop("out", None)
    result = make(**options)
    if path is not None:
        result.write(path)
    output.show(result, [] if path is None else [f"Written to {path}."])
