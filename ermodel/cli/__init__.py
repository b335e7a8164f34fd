"""The `ermodel` command. It wires options to the API, and loads nothing heavy until it runs."""

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from ermodel import __version__
from ermodel.cli import decide, draw, league, panel, sites, study, verify
from ermodel.errors import InputError, NotConvergedError

COMMANDS = (panel, league, sites, decide, draw, verify, study)
BAD_INPUT, NOT_CONVERGED, INTERRUPTED, CLOSED_PIPE = 2, 3, 130, 141


class Once(argparse.Action):
    """Refuses an option that is given twice, where argparse would keep the last in silence."""

    def __call__(self, parser: Any, given: Any, value: Any, flag: str | None = None) -> None:
        if flag and getattr(given, self.dest, self.default) not in (self.default, value):
            parser.error(f"{flag} is given twice. Give it once, with commas between several values")
        setattr(given, self.dest, value)


class Parser(argparse.ArgumentParser):
    """Leaves out the options that were not given, so that the API's defaults are the only ones."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(argument_default=argparse.SUPPRESS, allow_abbrev=False, **settings)
        self.register("action", None, Once)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See '{self.prog} --help'.")


def build_parser() -> Parser:
    parser = Parser(prog="ermodel", description="Rank things measured with noise, and decide.")
    parser.add_argument("--version", action="version", version=f"ermodel {__version__}")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for command in COMMANDS:
        command.register(commands)
    return parser


def run(arguments: Sequence[str]) -> int:
    """Carry out one command, and return its exit status."""
    try:
        options = vars(build_parser().parse_args(arguments))
        return options.pop("command")(options) or 0
    except (InputError, NotConvergedError) as error:
        print(f"ermodel: {error}", file=sys.stderr)
        return BAD_INPUT if isinstance(error, InputError) else NOT_CONVERGED
    except KeyboardInterrupt:
        print("ermodel: interrupted.", file=sys.stderr)
        return INTERRUPTED


def main() -> NoReturn:
    # Importing the libraries makes a million objects and no garbage; searching them is a waste.
    gc.set_threshold(200_000)
    try:
        status = run(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = CLOSED_PIPE
    gc.freeze()
    sys.exit(status)
