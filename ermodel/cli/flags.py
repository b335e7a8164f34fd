"""The options that flag or shortlist, for every command that takes them."""

from argparse import ArgumentParser, ArgumentTypeError
from typing import Any

from ermodel.cli.options import Options, add_cap, take
from ermodel.errors import InputError

ENDS = ("bottom", "top", "worse_than", "better_than")
SCREENING = (*ENDS, "by", "threshold", "cap")


def add_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("flags").add_argument
    add("--bottom", metavar="K", help="flag those probably among the worst K (10, or 10%%)")
    add("--top", metavar="K", help="flag those probably among the best K")
    for side in ("worse", "better"):
        told = f"flag those probably {side} than a value, or than 'average'"
        add(f"--{side}-than", type=_benchmark, metavar="VALUE", help=told)
    add("--threshold", type=float, metavar="P", help="the chance needed (0.5; 0.95 for a value)")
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
        given, wanted = " and --".join(screening), " or --".join(ends)
        raise InputError(f"With --{given}, give --{wanted} once, to say which.".replace("_", "-"))
    return screening


def _benchmark(text: str) -> float | str:
    if text == "average":
        return text
    try:
        return float(text)
    except ValueError:
        raise ArgumentTypeError(f"give a number such as 0.05, or average, not {text!r}") from None
