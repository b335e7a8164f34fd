"""`ermodel terms`: check a terms file before it is published."""

from typing import Any

from ermodel.cli.options import Options
from ermodel.cli.output import say
from ermodel.text.wording import printable


def register(commands: Any) -> None:
    summary = "check a call's terms, and print the hash to publish with them"
    parser = commands.add_parser("terms", help=summary, description=summary)
    parser.set_defaults(command=terms)
    parser.add_argument("file", metavar="FILE", help="the terms, in TOML")


def terms(options: Options) -> None:
    from ermodel.decisions.policy.file import DECIDING, FITTING, Terms
    from ermodel.decisions.policy.request import check_file
    from ermodel.storage.published import fitting_options

    file = Terms.read(options["file"])
    check_file(file)
    fitting_options(file)
    lines = [f"{name} = {value!r}" for name, value in file.options(FITTING + DECIDING).items()]
    say("\n".join([*map(printable, lines), f"SHA-256 of the terms: {file.sha256}"]))
