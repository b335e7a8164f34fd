"""The account while it is being written."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from ermodel.tables.account import Account
from ermodel.tables.units import Units


@dataclass
class Log:
    """What a reader has left out and noticed so far."""

    left_out: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def account(
        self, source: str, facts: Iterable[str], units: Units, options: dict[str, Any]
    ) -> Account:
        """The finished account."""
        unranked = Units(units.unranked).words()
        not_ranked = tuple("/".join(reversed(label)) for label in zip(*unranked, strict=True))
        return Account(
            source, tuple(facts), tuple(self.left_out), tuple(self.notes), not_ranked, options
        )
