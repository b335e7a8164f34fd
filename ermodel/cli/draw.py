"""`ermodel draw`: hold the lottery of a recorded decision."""

from typing import Any

from ermodel.cli.options import PRINTING, Options, add_printing, add_record, take
from ermodel.cli.output import Output


def register(commands: Any) -> None:
    summary = "hold the lottery of a results folder, from a public seed"
    parser = commands.add_parser("draw", help=summary, description=summary)
    parser.set_defaults(command=draw)
    add_record(parser)
    parser.add_argument(
        "--public-seed",
        required=True,
        metavar="TEXT",
        help="a value that nobody knew when the record's hash was published",
    )
    add_printing(parser.add_argument)


def draw(options: Options) -> None:
    from ermodel.api import records

    output = Output(**take(options, PRINTING))
    output.show(records.draw(**options), [f"The draw is recorded in {options['folder']}."])
