"""`ermodel league`: rank a league table."""

from typing import Any

from ermodel.cli import options as shared
from ermodel.cli.flags import add_flags, take_screening
from ermodel.cli.options import Options, take_source
from ermodel.cli.output import Output

COLUMNS = {
    "unit": "the hospital, school or other unit",
    "estimate": "each unit's estimate; alone, each individual's value",
    "se": "the estimate's standard error",
    "lower": "the lower limit of its interval, in place of --se",
    "upper": "the upper limit",
    "sd": "the standard deviation behind a mean; needs --size",
    "events": "a count of events; alone, each individual's 0 or 1",
    "size": "the number of cases, pupils and so on",
    "expected": "the expected number of events",
    "expected-percent": "the expected events as a percentage of --size",
    "exposure": "person-years or the like, for rates",
}


def register(commands: Any) -> None:
    summary = "rank hospitals, schools and the like, and flag an end of the table"
    parser = commands.add_parser("league", help=summary, description=summary)
    parser.set_defaults(command=league)

    add = parser.add_argument_group("table").add_argument
    for role, meaning in COLUMNS.items():
        add(f"--{role}", metavar="COL", help=meaning)
    add("--confidence", metavar="LEVEL", help="the level of --lower and --upper (default 0.95)")
    add("--add-rows", action="store_true", help="add up each unit's rows, such as age groups")
    add("--best", choices=["high", "low"], help="which end of the estimates or events is best")

    add = parser.add_argument_group("model").add_argument
    add(
        "--centre",
        choices=["auto", "constant", "line", "quadratic", "mixture"],
        help="how it depends on size; auto bends only as far as the units really differ",
    )
    add("--spread", choices=["constant", "size"], help="whether it changes with size")
    add("--method", choices=["bayes", "empirical"], help="empirical is for estimates only")
    add("--tails", choices=["heavy", "normal"], help="of the effects; heavy lets an outlier show")
    add("--risks", choices=["binomial", "poisson"], help="how known risks enter (default binomial)")
    shared.add_adjust(add)
    add("--model", metavar="FILE.py", help="a PyMC model of your own; the file is run")

    shared.add_source(parser)
    add_flags(parser)
    shared.add_output(parser)
    shared.add_sampling(parser)


def league(options: Options) -> None:
    output, flags = Output.take(options), take_screening(options)
    source = take_source(options, _example)

    from ermodel.api.league import fit_league

    ranking = fit_league(source, **options)
    output.give(ranking.flag(**flags) if flags else ranking)
    ranking.require_converged(allow_unconverged=False)


def _example() -> tuple[Any, Options]:
    from ermodel.studies.league import simulate_league

    return simulate_league(shape="flattening").table, {"best": "high"}
