"""Groups of options that several commands share. Each is named as in the API."""

import re
import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Iterable
from typing import Any

from ermodel.cli.questions import QUESTIONS, add_questions
from ermodel.errors import InputError

Options = dict[str, Any]

PRINTING = ("csv", "rows", "quiet")
OUTPUT = ("csv", "rows", "out", "anonymise", *QUESTIONS)


def take(options: Options, names: Iterable[str]) -> Options:
    """Remove and return those of the named options that were given."""
    return {name: options.pop(name) for name in names if name in options}


def take_source(options: Options, example: Callable[[], tuple[Any, Options]]) -> Any:
    """FILE, or else the example's table, whose own options then fill the gaps in `options`."""
    if ("file" in options) == options.pop("example", False):
        raise InputError("Give either a FILE, or --example for a simulated table.")
    if "file" in options:
        return one_or_several(options.pop("file"))
    table, settings = example()
    options.update({**settings, **options})
    return table


def one_or_several(files: str | list[str]) -> str | list[str]:
    return files[0] if isinstance(files, list) and len(files) == 1 else files


def add_source(parser: ArgumentParser, rounds: bool = False) -> None:
    # argparse would take a value such as -3-3 for an option, and has no public setting for it.
    parser._negative_number_matcher = re.compile(r"-\.?\d")
    told = "a CSV file or a workbook" + "; or one for each round" * rounds
    parser.add_argument("file", nargs="*" if rounds else "?", metavar="FILE", help=told)
    add = parser.add_argument_group("reading").add_argument
    add("--example", action="store_true", help="use a simulated table instead of FILE")
    add("--sheet", action="append", metavar="NAME", help="the sheet to read (repeatable)")
    add("--where", action="append", metavar="COL=VALUE", help="read only these rows (repeatable)")
    add("--drop", action="append", metavar="LABEL", help="leave out a label (repeatable)")
    add("--keep", action="append", metavar="LABEL", help="keep a label that looks like a total")
    add("--missing", action="append", metavar="CODE", help="a code for no value (repeatable)")
    add("--encoding", metavar="NAME", help="of text files, as cp1250, if labels look wrong")
    add("--info", metavar="FILE[:SHEET]", help="join titles, amounts and the like by label")


def add_adjust(add: Callable[..., object]) -> None:
    add("--adjust", action="append", metavar="COL,COL", help="take out these columns' effects")


def add_sampling(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("sampling").add_argument
    add("--seed", type=int, metavar="N", help="the seed of the fit (default 2022)")
    add("--level", type=float, metavar="P", help="of each unit's intervals (default 0.9)")
    add("--sampler", choices=["auto", "nuts"], help="nuts samples the same model with nutpie")
    add("--chains", type=int, metavar="N", help="default 4")
    add("--draws", type=int, metavar="N", help="draws a chain before any extension (default 1000)")
    add("--tune", type=int, metavar="N", help="warm-up draws a chain (default 400)")
    add("--max-draws", type=int, metavar="N", help="the most draws a chain (default 32000)")
    add("--rhat-threshold", type=float, metavar="R", help="default 1.01")
    add("--min-ess", type=float, metavar="N", help="default 400")
    add_insisting(add)


def add_insisting(add: Callable[..., object]) -> None:
    add("--allow-unconverged", action="store_true", help="decide even on an unconverged fit")


def add_cap(add: Callable[..., object]) -> None:
    add("--cap", type=float, metavar="N", help="the most independent simulations spent on settling")


def add_output(parser: ArgumentParser) -> None:
    add_questions(parser)
    add = parser.add_argument_group("output").add_argument
    add_printing(add)
    add("--out", metavar="DIR", help="write the table, the fit, the record and the report there")
    add("--anonymise", action="store_true", help="name no assessor in the folder, but for its fit")


def add_printing(add: Callable[..., object]) -> None:
    add("--csv", action="store_true", help="print the full table alone, as CSV")
    add("--rows", type=_rows, metavar="N", help="about how many rows to print, or all")
    add("--quiet", action="store_true", help="no progress bar and no notes")


def _rows(text: str) -> int:
    if text != "all" and not (text.isdecimal() and int(text)):
        raise ArgumentTypeError(f"give a number such as 50, or all, not {text!r}")
    return sys.maxsize if text == "all" else int(text)


def add_record(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="a results folder with a decision record")
    parser.add_argument("--record-hash", metavar="SHA256", help="the hash that was published")
