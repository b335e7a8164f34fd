"""What a ranking says of votes that break the models' assumptions. Nothing here fits a model."""

from dataclasses import dataclass

import numpy as np

from ermodel.checks.alternatives import without
from ermodel.checks.reversal import reversed_assessors
from ermodel.families.panel.assignment import assigned_by_quality
from ermodel.families.panel.pairs import Pairs, group_means
from ermodel.ranks.spans import average_ranks
from ermodel.tables import Votes
from ermodel.text.wording import counted, listing, quoted

BY_QUALITY = (
    "Some assessors seem to have been given better proposals than others: their mean grades differ "
    "far more than their grades for the same proposals do. The default model then learns "
    "leniency from the same proposals alone, but compare the order with that of plain averages."
)


@dataclass(frozen=True)
class Moves:
    """What a funding decision would be without the assessors whose scale looks reversed."""

    changed: tuple[str, ...]  # the proposals that get another outcome
    unsure: int  # how many more are too close to call


def reversed_names(votes: Votes) -> list[str]:
    return [votes.assessors[at] for at in reversed_assessors(votes)]


def doubts(votes: Votes, moves: Moves | None) -> list[str]:
    return _of_reversal(votes, moves) + [BY_QUALITY] * assigned_by_quality(Pairs(votes))


def _of_reversal(data: Votes, moves: Moves | None) -> list[str]:
    """Says what leaving them out would change: in a decision, or else in plain averages."""
    if not (names := reversed_names(data)):
        return []
    who = (
        f"scale of {quoted(names)} looks" if len(names) == 1 else f"scales of {quoted(names)} look"
    )
    change = _of_decision(moves) if moves else _of_averages(data, names)
    return [
        f"The {who} reversed: their grades run against the other readers'. They are counted as "
        f"cast, so check them. Leaving them out would {change}."
    ]


def _of_decision(moves: Moves) -> str:
    count, unsure = len(moves.changed), moves.unsure
    who = f"{counted(count, 'proposal')} ({listing(moves.changed)})" if count else "no proposal"
    return f"change the outcome of {who}" + (
        f"; {unsure:,} would be too close to call" * bool(unsure)
    )


def _of_averages(votes: Votes, names: list[str]) -> str:
    rest, kept = without(votes, *names)
    before = group_means(votes.proposal, votes.grade)[kept]
    after = group_means(rest.proposal, rest.grade)
    shift = np.abs(average_ranks(after) - average_ranks(before)).max()
    changed = np.sum(~np.isclose(after, before, rtol=1e-12, atol=0))
    unread = len(votes.units) - len(kept)
    return (
        f"change the average grade of {counted(changed, 'proposal')}, "
        f"and the order by averages by up to {counted(np.ceil(shift), 'place')}"
        + f"; {unread:,} would have no vote"
        * bool(unread)
    )
