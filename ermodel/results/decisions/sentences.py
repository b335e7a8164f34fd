"""A funding decision in plain sentences."""

from fractions import Fraction

import numpy as np

from ermodel.decisions.contests import Contest
from ermodel.decisions.rules import Rule, Settled
from ermodel.text.notes import Note
from ermodel.text.wording import counted, money, named

IN_ORDER = "The lottery pays in the order drawn, and stops at the first that does not fit."
SKIPPING = "The draw skips to cheaper proposals, which favours them."


def funding_notes(
    contest: Contest, rule: Rule, settled: Settled, line: float, noun: str
) -> list[Note]:
    offer = counted(settled.places, "place")
    if contest.budget is not None:
        offer = f"A budget of {money(contest.money_left)}"
    offer += " left" * bool(contest.prefunded)
    entrants = counted(len(contest.rows), "eligible " * bool(contest.ineligible) + noun)
    counts, *remarks = _groups(contest, rule, settled, noun)
    remarks += [*set_aside(contest), *_borderline(rule, settled, noun)]
    where = f"expected rank {line:.2f}" if rule.on == "rank" else f"effect {line:.3g}"
    details = [
        *[f"The funding line is at {where}."] * (rule.rule == "interval" and settled.places > 0),
        *_simulated(settled.chance_error),
    ]
    return [
        *(Note(text, "verdict") for text in (f"{offer} for {entrants}.", counts)),
        *(Note(text, general=text in (IN_ORDER, SKIPPING)) for text in remarks),
        *(Note(text, "detail") for text in details),
        *(Note(text, "detail", general=True) for text in _rule(rule)),
    ]


def yield_notes(places: int, units: int, expected: float, straight: float) -> list[Note]:
    """What the lottery and the policy cost, if there is anything to choose."""
    sentence = (
        f"Of the true top {places:,}, this is expected to fund {expected:,.1f}; funding straight "
        f"down the list, {straight:,.1f}."
    )
    return [Note(sentence, "detail")] if 0 < places < units else []


def set_aside(contest: Contest) -> list[str]:
    """Names everyone who has left the ranking, or come back to it."""
    taken = f"{len(contest.prefunded):,} of {counted(contest.places or 0, 'place')}"
    if contest.budget is not None:
        taken = f"{money(contest.budget - contest.money_left)} of {money(contest.budget)}"
    return [
        *named(f"Prefunded, taking {taken} beforehand", contest.prefunded),
        *named("Withdrawn, and left out of the ranks", contest.withdrawn),
        *named("Reinstated, after an earlier decision set them aside", contest.reinstated),
    ]


def _groups(contest: Contest, rule: Rule, settled: Settled, noun: str) -> list[str]:
    names = settled.groups.names
    funded, lottery, rejected = (np.sum(names == n) for n in ("funded", "lottery", "rejected"))
    if contest.budget is None:
        places = np.ceil(settled.groups.chance.sum() - 1e-6) - funded  # caps may leave some empty
        draw = f"{lottery:,} in a lottery for {counted(places, 'place')}"
        return [f"{funded:,} funded; {draw if lottery else 'no lottery'}; {rejected:,} rejected."]

    costs = np.array(contest.costs, dtype=object)
    spent = sum(costs[names == "funded"], Fraction(0))
    left = contest.money_left - spent
    dear = np.sum(costs[names == "lottery"] > left)
    draw = f"{lottery - dear:,} in a lottery for {money(left)}" if lottery > dear else "no lottery"
    reserve = f"{dear:,} in reserve; " * bool(dear)
    sentences = [f"{funded:,} funded for {money(spent)}; {draw}; {reserve}{rejected:,} rejected."]
    if not (funded or lottery) and contest.money_left and not settled.places:
        sentences.append(
            f"The best {noun} costs more than the budget, and nobody passes a better {noun}. "
            "To fund others, withdraw it."
        )
    if lottery == dear:
        sentences.append(f"Unspent: {money(left)}.")
    else:
        sentences.append(SKIPPING if rule.skip_to_cheaper else IN_ORDER)
    if dear:
        sentences.append(
            f"In reserve, for costing more than the outright awards leave: {counted(dear, noun)}."
        )
    return sentences


def _simulated(error: float) -> list[str]:
    within = f"{100 * error:.2g} percentage points"
    return [f"Chances are simulated, with a standard error of at most {within}."] if error else []


def _rule(rule: Rule) -> list[str]:
    if rule.rule == "probability":
        return ["Rule: each chance is the probability of truly deserving a place."]
    if (rule.rule, rule.on, rule.interval) == (Rule.rule, Rule.on, Rule.interval):
        return []
    return [f"Rule: {rule.rule}, on {100 * rule.interval:g}% intervals of the {rule.on}s."]


def _borderline(rule: Rule, settled: Settled, noun: str) -> list[str]:
    if not (count := settled.groups.borderline.sum()):
        return []
    who = counted(count, noun)
    if rule.rule == "interval":
        return [f"{who} still too close to call: marked borderline, and in the lottery."]
    return [f"The chance of {who} is still unsure: marked borderline."]
