"""`ermodel sites`: rank the sites of a survey."""

from typing import Any

from ermodel.cli import options as shared
from ermodel.cli.flags import add_shortlist, take_screening
from ermodel.cli.options import Options, take_source
from ermodel.cli.output import Output


def register(commands: Any) -> None:
    summary = "rank survey sites by their counts, and shortlist the best"
    parser = commands.add_parser("sites", help=summary, description=summary)
    parser.set_defaults(command=sites)

    add = parser.add_argument_group("counts").add_argument
    add("--site", metavar="COL", help="the site; one that repeats has a row for each visit")
    add("--count", metavar="COL", help="the count, or a column for each visit, as 'y*'")
    add("--effort", metavar="COL", help="visits, area or hours (default 1 for each count)")
    add("--effort-per", choices=["row", "visit", "site"], help="which rows share one effort")
    add("--absent", choices=["zero", "skip"], help="a visit that --where leaves with no row")
    add("--visit", metavar="COL,COL", help="the columns that tell a site's visits apart")

    add = parser.add_argument_group("model").add_argument
    add("--method", choices=["bayes", "empirical"], help="empirical shrinks and bootstraps")
    add("--tails", choices=["heavy", "normal"], help="of the effects; heavy lets an outlier show")
    shared.add_adjust(add)
    add("--model", metavar="FILE.py", help="a PyMC model of your own; the file is run")

    shared.add_source(parser, rounds=True)
    add_shortlist(parser)
    shared.add_output(parser)
    shared.add_sampling(parser)


def sites(options: Options) -> None:
    output, shortlist = Output.take(options), take_screening(options, ends=("top",))
    source = take_source(options, _example)

    from ermodel.api.sites import fit_sites

    ranking = fit_sites(source, **options)
    output.give(ranking.shortlist(**shortlist) if shortlist else ranking)
    ranking.require_converged(allow_unconverged=False)


def _example() -> tuple[Any, Options]:
    from ermodel.studies.survey import simulate_survey

    return simulate_survey().table, {}
