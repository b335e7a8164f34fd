"""The account of what was read, kept with every result."""

from dataclasses import dataclass, field
from typing import Any

from ermodel.text.wording import listing


@dataclass(frozen=True)
class Account:
    """What was read and what was left out, as sentences for the user."""

    source: str
    facts: tuple[str, ...] = ()  # counts, scale and direction
    left_out: tuple[str, ...] = ()  # each kind of cell or row left out: how many, and why
    notes: tuple[str, ...] = ()
    not_ranked: tuple[str, ...] = ()  # labels of the units with no usable data
    # JSON-able keywords with which the same reader gives the same `sha256()` again.
    options: dict[str, Any] = field(default_factory=dict)
    # Of votes alone. Every assessor's label in the input, also of those with no vote that counts.
    people: tuple[str, ...] = ()
    # What an anonymous account may say of the reading: counts, and no text from the input.
    nameless: tuple[str, ...] = ()
    # Each proposal's name and assessor's label where a word such as COI stands for the vote.
    declined: tuple[tuple[str, str], ...] = ()

    def lines(self) -> list[str]:
        """The whole account, one sentence a line."""
        not_ranked = [f"Not ranked, for lack of data: {listing(self.not_ranked, 200)}."]
        return [*self.facts, *self.left_out, *not_ranked[: len(self.not_ranked)], *self.notes]
