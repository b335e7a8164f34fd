"""`ermodel decide`: another decision on a saved fit."""

from typing import Any

from ermodel.cli import options as shared
from ermodel.cli.checks import add_checks, take_checks
from ermodel.cli.flags import ENDS, add_flags, take_screening
from ermodel.cli.funding import add_funding, take_funding
from ermodel.cli.options import Options, take
from ermodel.cli.output import Output
from ermodel.errors import InputError

OWN = {"fit", "quiet", "allow_unconverged"}


def register(commands: Any) -> None:
    summary = "fund, flag or shortlist from a saved fit, without fitting again"
    # Flags and the bias audit both have --by.
    parser = commands.add_parser(
        "decide", help=summary, description=summary, conflict_handler="resolve"
    )
    parser.set_defaults(command=decide)
    add = parser.add_argument
    add("fit", metavar="FIT", help="a saved fit, or a results folder")
    add("--shortlist", action="store_true", help="--top shortlists, as it does anyway for sites")
    shared.add_insisting(add)
    add_funding(parser)
    add_flags(parser)
    add_checks(parser)
    shared.add_output(parser)


def decide(options: Options) -> None:
    check = take_checks(options)
    output, insisting = Output.take(options), take(options, ["allow_unconverged"])
    names_an_end = any(end in options for end in ENDS)
    screening = take_screening(options) | take(options, ["shortlist"]) if names_an_end else {}
    fund = None if screening else take_funding(options)
    if others := sorted(options.keys() - OWN):
        flag = "--fund" if others[0] == "places" else f"--{others[0].replace('_', '-')}"
        raise InputError(
            f"{flag} {'does not go with' if screening else 'needs'} --top or --bottom."
        )

    from ermodel.api.saved import load

    ranking = load(options["fit"], quiet=output.quiet)
    result = fund(ranking, **insisting) if fund else _screened(ranking, screening | insisting)
    output.give(result, lambda: check(ranking, **insisting))
    ranking.require_converged(bool(insisting))


def _screened(ranking: Any, screening: Options) -> Any:
    from ermodel.results.families import family_of
    from ermodel.results.ranking import Ranking

    if not isinstance(ranking, Ranking):
        raise InputError("Panels that are ranked separately have no common top or bottom.")
    for_flags = "bottom" in screening or "by" in screening
    if screening.pop("shortlist", family_of(ranking.data).shortlists and not for_flags):
        if for_flags:
            raise InputError("--shortlist takes --top and --threshold, and not --bottom or --by.")
        return ranking.shortlist(**screening)
    return ranking.flag(**screening)
