"""`ermodel explain`: why a proposal, a hospital or a site is where it is."""

from typing import Any

from ermodel.cli.options import Options
from ermodel.cli.output import say
from ermodel.errors import InputError
from ermodel.text.wording import counted, printable


def register(commands: Any) -> None:
    summary = "say in plain words why a proposal or a unit is where it is"
    parser = commands.add_parser("explain", help=summary, description=summary)
    parser.set_defaults(command=explain)
    add = parser.add_argument
    add("folder", metavar="DIR", help="a results folder with a decision record")
    add("label", nargs="?", metavar="LABEL", help="the one to explain")
    add("--sheets", metavar="DIR", help="write a page for every unit and every assessor there")


def explain(options: Options) -> None:
    if ("label" in options) == ("sheets" in options):
        raise InputError("Give either a LABEL to explain, or --sheets for a page for everyone.")

    from ermodel.api import explanations

    if "label" in options:
        say(explanations.explain(**options).summary())
        return
    roles = explanations.write_sheets(**options)["role"].value_counts(sort=False)
    whom = " and ".join(counted(count, str(role)) for role, count in roles.items())
    say(printable(f"The sheets for {whom} are in {options['sheets']}, listed in index.csv."))
    say("Send each one to its own reader alone.")
