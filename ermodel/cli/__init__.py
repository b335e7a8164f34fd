"""The `ermodel` command. It wires options to the API, and loads nothing heavy until it runs."""

import argparse
import gc
import os
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from ermodel import __version__
from ermodel.cli import decide, draw, explain, league, panel, planning, sites, study, terms, verify
from ermodel.errors import InputError, NotConvergedError

COMMANDS = (panel, league, sites, decide, draw, explain, verify, terms, planning, study)
BAD_INPUT, NOT_CONVERGED, FAILED, INTERRUPTED, CLOSED_PIPE = 2, 3, 4, 130, 141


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
        status = BAD_INPUT if isinstance(error, InputError) else NOT_CONVERGED
        return _failed(f"ermodel: {error}", status)
    except KeyboardInterrupt:
        return _failed("ermodel: interrupted.", INTERRUPTED)


def main() -> NoReturn:
    # Importing the libraries makes a million objects and no garbage; searching them is a waste.
    gc.set_threshold(200_000)
    if sys.stderr is None:  # closed; `print` would then mix the notes into the table
        sys.stderr = Path(os.devnull).open("w", errors="replace")  # noqa: SIM115
    status = _status(sys.argv[1:])
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:  # Python would try again on leaving, and exit with a status of its own
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    gc.freeze()
    sys.exit(status)


def _status(arguments: Sequence[str]) -> int:
    """Any failure has a status of its own. Python's would be 1, which here means a mismatch."""
    if sys.stdout is None:
        return _failed("ermodel: standard output is closed, so nothing was done.")
    try:
        try:
            return run(arguments)
        finally:
            sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        return CLOSED_PIPE
    except OSError as error:
        return _failed(f"ermodel: {error.filename or 'the output'}: {error.strerror or error}.")
    except Exception:
        return _failed(traceback.format_exc())


def _failed(message: str, status: int = FAILED) -> int:
    with suppress(OSError):
        print(message, file=sys.stderr)
    return status
