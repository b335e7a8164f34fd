"""`ermodel verify`: check a results folder."""

from typing import Any

from ermodel.cli.options import Options, add_record, one_or_several
from ermodel.cli.output import say

MISMATCH = 1


def register(commands: Any) -> None:
    summary = "check the records in a results folder, and hold its draw again"
    parser = commands.add_parser("verify", help=summary, description=summary)
    parser.set_defaults(command=verify)
    add_record(parser)
    add = parser.add_argument
    add("--public-seed", metavar="TEXT", help="the seed that was announced")
    add("--votes", action="append", metavar="FILE", help="the original data (once for each round)")
    add("--info", metavar="FILE[:SHEET]", help="the table of costs and the policy's columns")
    add("--terms", metavar="FILE", help="the terms as they were published, or their hash")


def verify(options: Options) -> int:
    from ermodel.api import records

    if "votes" in options:
        options["votes"] = one_or_several(options["votes"])
    found = records.verify(**options)
    say(repr(found))
    return 0 if found.ok else MISMATCH
