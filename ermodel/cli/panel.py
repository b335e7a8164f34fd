"""`ermodel panel`: rank a grant call."""

from argparse import BooleanOptionalAction
from typing import Any

from ermodel.cli import options as shared
from ermodel.cli.checks import add_checks, take_checks
from ermodel.cli.funding import add_funding, take_funding
from ermodel.cli.options import Options, take_source
from ermodel.cli.output import Output


def register(commands: Any) -> None:
    summary = "rank proposals from assessors' grades, and draw the funding line"
    parser = commands.add_parser("panel", help=summary, description=summary)
    parser.set_defaults(command=panel)

    add = parser.add_argument_group("votes").add_argument
    for role in ("proposal", "assessor", "grade", "panel"):
        add(f"--{role}", metavar="COL", help=f"the {role} column, if its name does not say so")
    add("--assessor-columns", metavar="PATTERN", help="a wide sheet's grade columns: 'voter*'")
    add("--proposal-columns", metavar="PATTERN", help="the same, where each row is an assessor")
    add("--best", choices=["high", "low"], help="which end of numeric grades is best")
    add("--scale", help="1-9, letters from worst to best (C,B,A), or by criterion (A=0-5,B=0-9)")
    add("--no-vote", action="append", metavar="VALUE", help="a code for no vote (repeatable)")
    add("--repeated-votes", action="store_true", help="an assessor may vote twice on a proposal")
    add("--last-vote-by", metavar="COL", help="keep each assessor's last vote, by these times")
    add("--criteria", metavar="A=0.5,B=0.5", help="columns to combine into a grade, with weights")
    either = "a workbook's sheets are rounds of one call, not panels (default: if named so)"
    add("--rounds", action=BooleanOptionalAction, help=either)
    add("--separate-panels", action="store_true", help="give each panel its own ranking and line")
    add(
        "--assessor-labels",
        choices=["shared", "per-panel", "per-proposal"],
        help="within what an assessor's label means one person",
    )

    add = parser.add_argument_group("model").add_argument
    add("--likelihood", choices=["normal", "ordinal"], help="ordinal: grades are only ordered")
    add("--residuals", choices=["constant", "heterogeneous"], help="a noise for each proposal")
    add("--leniency", choices=["learned", "fixed"], help="fixed: the published model")
    add("--panel-gaps", choices=["remove", "keep"], help="keep: a panel's better grades are merit")
    add("--priors", metavar="TEXT", help="in grade points, as tau_proposal=3,leniency=1")
    add("--priors-from", choices=["grades", "scale"], help="what the other priors follow")
    shared.add_adjust(add)
    add("--model", metavar="FILE.py", help="a PyMC model of your own; the file is run")

    shared.add_source(parser, rounds=True)
    shared.add_cap(add_funding(parser))
    add_checks(parser)
    shared.add_output(parser)
    shared.add_sampling(parser)


def panel(options: Options) -> None:
    check = take_checks(options)
    output, fund = Output.take(options), take_funding(options)
    options = fund.fitting(options)
    source = take_source(options, _example)

    from ermodel.api.panel import prepare_panel

    prepared = prepare_panel(source, **options)
    fund.check(prepared)
    ranking = prepared.fit()
    output.give(fund(ranking), lambda: check(ranking))
    ranking.require_converged(allow_unconverged=False)


def _example() -> tuple[Any, Options]:
    from ermodel.studies.call import simulate_call

    return simulate_call().table, {"best": "high"}
