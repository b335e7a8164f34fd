"""What a policy knows of the proposals of a call, and whom it finds ineligible."""

import math
from collections.abc import Mapping, Sequence

from ermodel.decisions.policy.columns import absent, column_texts, numbers
from ermodel.decisions.policy.terms import Policy, Priority
from ermodel.errors import InputError
from ermodel.tables import Units
from ermodel.text.wording import fold, option, quote, quoted

Values = Mapping[str, str]  # one proposal's cells in the policy's columns


def values_of(units: Units, policy: Policy) -> list[Values]:
    columns = {name: column_texts(units.info, name, by) for name, by in policy.columns.items()}
    averages = {fold(str(name)) for name in units.info.select_dtypes("number")}
    for own in policy.eligible:
        if own.values and fold(own.column) in averages:
            raise InputError(
                f"{quote(own.column)} is an average, so say which side of {own.value} is "
                f"eligible: {own.column}>={own.value} or {own.column}<={own.value}."
            )
    return [{name: texts[row] for name, texts in columns.items()} for row in range(len(units))]


def unknown_values(policy: Policy, values: Sequence[Values]) -> list[str]:
    """A sentence for each value that the policy names and no proposal has."""
    limits = [own for own in (*policy.at_most, *policy.at_least) if own.value]
    named = [
        *((own.column, own.values) for own in policy.eligible),
        *((own.column, [str(own.value)]) for own in limits),
        *([(policy.priority.column, list(policy.priority.values))] if policy.priority else []),
    ]
    each = (absent(own, [cells[column] for cells in values], column) for column, own in named)
    return list(dict.fromkeys(sentence for sentences in each for sentence in sentences))


def ineligible(policy: Policy, entrants: Mapping[str, Values]) -> dict[str, str]:
    """Those who fail a condition, by name, with the reason."""
    names = list(entrants)
    failures = [
        condition.failures([own[condition.column] for own in entrants.values()], names)
        for condition in policy.eligible
    ]
    reasons = ("; ".join(filter(None, own)) for own in zip(*failures, strict=True))
    return {name: f"{reason}." for name, reason in zip(names, reasons, strict=False) if reason}


def check_values(policy: Policy, entrants: Mapping[str, Values]) -> None:
    """Refuse cells that would let a proposal slip past a cap, or lose its priority, unseen."""
    for column in (cap.column for cap in policy.at_most if cap.value is None):
        if blank := [name for name, own in entrants.items() if not own[column]]:
            raise InputError(
                f"{quoted(blank)} has no {column}, so {option('at_most')} cannot count it. Fill "
                "it in; a value that no other proposal has shares no cap."
            )
    if policy.priority:
        priorities(policy.priority, list(entrants.values()))


def priorities(priority: Priority | None, values: Sequence[Values]) -> list[float]:
    """Each proposal's level in the lottery, smallest first. Blank and unlisted values are last."""
    if priority is None:
        return [0.0] * len(values)
    texts = [own[priority.column] for own in values]
    if priority.values:
        levels = {fold(value): level for level, value in enumerate(priority.values)}
        return [levels.get(fold(text), math.inf) for text in texts]
    found = [own if text else math.inf for text, own in zip(texts, numbers(texts), strict=True)]
    if words := sorted({text for text, own in zip(texts, found, strict=True) if math.isnan(own)}):
        raise InputError(
            f"The column {quote(priority.column)} holds {quoted(words)}, so {option('priority')} "
            f"needs their order, as in {priority.column}={','.join(words[:2])}."
        )
    return found
