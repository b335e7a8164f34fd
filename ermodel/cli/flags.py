"""The options that flag or shortlist, for every command that takes them."""

from argparse import ArgumentParser
from typing import Any

from ermodel.cli.options import Options, add_cap, take
from ermodel.errors import InputError

ENDS = ("bottom", "top")
SCREENING = (*ENDS, "by", "threshold", "cap")


def add_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("flags").add_argument
    add("--bottom", metavar="K", help="flag those probably among the worst K (10, or 10%%)")
    add("--top", metavar="K", help="flag those probably among the best K")
    add("--threshold", type=float, metavar="P", help="the chance needed (default 0.5)")
    add("--by", choices=["chance", "count"], help="count flags K estimates, however unsure")
    add_cap(add)


def add_shortlist(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("shortlist").add_argument
    add("--top", metavar="K", help="list those with a fair chance of the best K (5, or 10%%)")
    add("--threshold", type=float, metavar="P", help="the chance needed (default 0.2)")
    add_cap(add)


def take_screening(options: Options, ends: tuple[str, ...] = ENDS) -> dict[str, Any]:
    """Remove and return the options of a flag or a shortlist; none if no end is asked for."""
    screening = take(options, SCREENING)
    if screening and sum(end in screening for end in ends) != 1:
        wanted = " or ".join(f"--{end}" for end in ends)
        raise InputError(
            f"With --{' and --'.join(screening)}, give {wanted} once, to say how many."
        )
    return screening
