"""`ermodel study`: score the methods on simulated tables."""

from typing import Any

from ermodel.cli.options import Options
from ermodel.cli.output import Output
from ermodel.studies.registry import STUDIES


def register(commands: Any) -> None:
    summary = "score the methods on many simulated tables with known truth"
    parser = commands.add_parser("study", help=summary, description=summary)
    parser.set_defaults(command=study)

    add = parser.add_argument
    each = "; ".join(f"{name}: {question}" for name, question in STUDIES.items())
    add("name", choices=list(STUDIES), metavar="NAME", help=each.replace("%", "%%"))
    add("--replicates", type=int, metavar="N", help="of each scenario; each study has a default")
    add("--seed", type=int, metavar="N", help="default 2022")
    add("--workers", type=int, metavar="N", help="processes to use (default: one a core)")
    add("--csv", action="store_true", help="print the full table alone, as CSV")
    add("--quiet", action="store_true", help="no progress bar and no notes")


def study(options: Options) -> None:
    output = Output.take(options)

    from ermodel.studies.run import run_study

    output.give(run_study(**options))
