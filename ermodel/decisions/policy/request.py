"""The options of `fund`, with any terms file, as an offer and a rule."""

import os
import sys
from dataclasses import fields
from typing import Any

from ermodel.decisions.contests import Offer
from ermodel.decisions.places import amount_of, count_places, panel_pairs
from ermodel.decisions.policy.file import DECIDING, Terms
from ermodel.decisions.policy.terms import OPTIONS, Policy
from ermodel.decisions.rules import Rule
from ermodel.errors import InputError
from ermodel.text.wording import option

USUAL = {own.name: own.default for own in (*fields(Offer), *fields(Rule))}


def requested(terms: str | os.PathLike[str] | None = None, **options: Any) -> tuple[Offer, Rule]:
    """Refuses whatever can be seen to be wrong without the votes."""
    file = None if terms is None else Terms.read(terms)
    if file:
        given = {name: own for name, own in options.items() if not _is_usual(name, own)}
        file.check_alone(given)
        options |= file.options(DECIDING)
    policy = Policy.of(**{name: options.pop(name, None) for name in OPTIONS})
    rule = Rule(**{own.name: options.pop(own.name, own.default) for own in fields(Rule)})
    offer = Offer(**options, policy=policy, terms=file)
    _check_together(offer, rule)
    return offer, rule


def check_file(terms: Terms) -> None:
    """Refuse terms that no call could be decided on. They may leave open how much there is."""
    stated = terms.options(DECIDING)
    lacking: dict[str, Any] = {"places": 1}
    if stated.keys() & {"cost", "skip_to_cheaper"} or "budget" in stated:
        lacking = {"budget": 1} | ({} if "cost" in stated or "budget" in stated else {"cost": "_"})
    offer, _ = requested(**(stated if "places" in stated else lacking | stated))
    for _, places in panel_pairs(offer.places, ["all"]):
        count_places(places, sys.maxsize)
    for _, budget in panel_pairs(offer.budget, ["all"]):
        amount_of(budget, option("budget"))


def _is_usual(name: str, value: object) -> bool:
    return value is None or (isinstance(value, str | float | bool) and value == USUAL.get(name))


def _check_together(offer: Offer, rule: Rule) -> None:
    if offer.budget is not None and rule.rule != "interval":
        raise InputError(
            f"The rule {rule.rule} shares out places, not money. Use the rule interval with a "
            "budget, or give places (--fund)."
        )
    if offer.budget is None and rule.skip_to_cheaper:
        raise InputError("skip_to_cheaper (--skip-to-cheaper) needs a budget (--budget).")
    for name in ("priority", "max_lottery"):
        if name in offer.policy.plain() and rule.rule != "interval":
            raise InputError(
                f"The rule {rule.rule} sets each chance in its lottery, which {option(name)} "
                "would undo. Use the rule interval."
            )
