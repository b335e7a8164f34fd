"""The account of what was read, kept with every result."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Account:
    """What was read and what was left out, as sentences for the user."""

    source: str
    facts: tuple[str, ...] = ()  # counts, scale and direction
    left_out: tuple[str, ...] = ()  # each kind of cell or row left out: how many, and why
    notes: tuple[str, ...] = ()
    not_ranked: tuple[str, ...] = ()  # labels of the units with no usable data

    def lines(self) -> list[str]:
        """The whole account, one sentence a line."""
        not_ranked = [f"Not ranked, for lack of data: {', '.join(self.not_ranked)}."]
        return [*self.facts, *self.left_out, *not_ranked[: len(self.not_ranked)], *self.notes]
