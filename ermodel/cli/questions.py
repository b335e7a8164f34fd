"""The options that compare units with each other, which are printed below any result."""

from argparse import ArgumentParser
from typing import Any

from ermodel.errors import InputError

QUESTIONS = ("compare", "joint_ranks")


def add_questions(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("comparisons").add_argument
    add("--compare", nargs="*", metavar="LABEL", help="these units; one with all; or all pairs")
    told = "rank intervals that hold for all units at once (default 0.9)"
    add("--joint-ranks", nargs="?", type=float, const=0.9, metavar="LEVEL", help=told)


def answers(result: Any, labels: list[str] | None, level: float | None) -> list[Any]:
    """The checks that those options ask of the ranking behind a result."""
    from ermodel.results.checks.joint import joint_check

    ranking = getattr(result, "ranking", result)
    found: list[Any] = []
    if (labels, level) != (None, None) and not hasattr(ranking, "compare"):
        raise InputError("--compare and --joint-ranks need one ranking, not one for each panel.")
    if labels is not None:
        found.append(ranking.compare(*(labels if len(labels) < 3 else [labels])))
    if level is not None:
        found.append(joint_check(ranking, level))
    return found
