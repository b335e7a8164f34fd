"""What a policy adds to a funding decision: its columns, its sentences and its record."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from ermodel.arrays import Arrays
from ermodel.decisions.contests import Contest
from ermodel.decisions.policy.applied import Applied
from ermodel.decisions.policy.entrants import ineligible
from ermodel.decisions.policy.quotas import Bound
from ermodel.decisions.policy.reasons import Reason
from ermodel.decisions.policy.terms import Limit, Policy, size_at
from ermodel.text.notes import Note
from ermodel.text.wording import counted, money, named


def policy_columns(applied: Applied | None, reasons: Sequence[Reason]) -> Arrays:
    why: Arrays = {
        "decided_by": np.array([own.rule for own in reasons], dtype=object),
        "reason": np.array([own.text for own in reasons], dtype=object),
    }
    if applied is None:
        return why
    before = applied.before.groups
    walk = {"group_before": before.names, "chance_before": before.chance}
    return {**why, **walk, "turn": applied.turns.turn}


def walk_record(applied: Applied) -> dict[str, Any]:
    minimums = [
        {"column": own.column, "value": own.value, "asked": float(own.amount), "due": float(due)}
        for own, due in zip(applied.quotas.minimums, applied.due, strict=True)
    ]
    margin = float(f"{applied.rank_margin:.3g}")
    return {"last_turns": applied.turns.last, "minimums": minimums, "rank_margin": margin}


def policy_notes(
    contest: Contest, applied: Applied | None, reasons: Sequence[Reason], noun: str
) -> list[Note]:
    """The terms, whom they moved, and how far they cannot be met."""
    moved = defaultdict(list)
    for row, reason in zip(contest.rows, reasons, strict=True):
        if reason.direct:
            text, value = reason.shared or (reason.text, None)
            moved[text[:-1]].append(contest.names[row] + (f" ({value})" if value else ""))
    sentences = [
        *_terms(contest),
        *contest.unknown_values,
        *_ineligible(contest),
        *(f"{why}: {', '.join(names)}." for why, names in sorted(moved.items())),
    ]
    unmet = [*_unfilled(contest, applied, noun), *(_unmet(applied) if applied else ())]
    hashes = [contest.terms.sha256] if contest.terms else []
    file = (Note(f"SHA-256 of the terms: {own}.", "detail", general=True) for own in hashes)
    return [*map(Note, sentences), *file, *(Note(line, "unmet") for line in unmet)]


def _ineligible(contest: Contest) -> Iterator[str]:
    entrants = {name: contest.values[name] for name in contest.ineligible}
    for condition in contest.policy.eligible:
        failing = ineligible(Policy(eligible=(condition,)), entrants)
        yield from named(f"Ineligible, for failing {condition}", failing)


def _terms(contest: Contest) -> list[str]:
    policy, priority = contest.policy, contest.policy.priority

    def limit(own: Limit) -> str:
        size = size_at(own.size, contest.panel)
        of = " of the budget" * (contest.budget is not None and "%" in size)
        return f"{size}{of} for " + (
            f"{own.column} {own.value or ''}" if own.value else f"each {own.column}"
        )

    order = priority and (
        " before ".join([*priority.values, "the rest"]) if priority.values else "smallest first"
    )
    terms = [
        *([f"eligible if {' and '.join(map(str, policy.eligible))}"] if policy.eligible else []),
        *(f"at most {limit(own)}" for own in policy.at_most),
        *(f"at least {limit(own)}" for own in policy.at_least),
        *([f"the lottery goes by {priority.column}, {order}"] if priority else []),
    ]
    if policy.max_lottery is not None:
        terms.append(f"a lottery among at most {size_at(policy.max_lottery, contest.panel)}")
    return [f"Policy: {'; '.join(terms)}."] if terms else []


def _unfilled(contest: Contest, applied: Applied | None, noun: str) -> list[str]:
    if contest.budget is not None:
        return []
    sentences = []
    if spare := (contest.places or 0) - len(contest.prefunded) - contest.places_left:
        sentences.append(
            f"For lack of eligible {noun}s, {counted(spare, 'place')} cannot be filled."
        )
    least, most = (own - spare for own in applied.odds.money_left) if applied else (0, 0)
    if most:
        count = counted(most, "place") if least == most else f"up to {counted(most, 'place')}"
        sentences.append(f"The caps leave {count} unfilled.")
    return sentences


def _unmet(applied: Applied) -> list[str]:
    def amount(bound: Bound, value: Fraction) -> str:
        return money(value) if bound.in_money else counted(value, "award")

    sentences = [
        f"The minimum of {own} cannot be met: it asks for {amount(own, own.amount)}, and the most "
        f"that can be given is {amount(own, due)}, which is {money(own.amount - due)} short."
        for own, due in zip(applied.quotas.minimums, applied.due, strict=True)
        if due < own.amount
    ]
    sentences += [
        f"The prefunded exceed the cap of {own}, by {amount(own, own.prefunded - own.amount)}."
        for own in applied.quotas.caps
        if own.prefunded > own.amount
    ]
    drawn, limit = int(np.sum(applied.settled.groups.names == "lottery")), applied.max_lottery
    if limit is not None and drawn > limit:
        sentences.append(
            f"The lottery is {drawn - limit:,} above its limit of {limit:,}, since only a draw "
            "may part those who tie."
        )
    return sentences
