"""What a reader tells the user: its questions, and the account while it is being written."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from ermodel.errors import InputError
from ermodel.tables.account import Account
from ermodel.tables.units import Units

_asking = ContextVar("asking", default=True)


def ask(question: str) -> None:
    """Stop at a table that could be read as it stands, but may well mean something else."""
    if _asking.get():
        raise InputError(question)


@contextmanager
def without_questions() -> Iterator[None]:
    """Read tables as they stand: for a caller who has a hash to show that the reading is right."""
    token = _asking.set(False)
    try:
        yield
    finally:
        _asking.reset(token)


@dataclass
class Log:
    """What a reader has left out and noticed so far."""

    left_out: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    nameless: list[str] = field(default_factory=list)  # as in Account

    def account(
        self, source: str, facts: Iterable[str], units: Units, options: dict[str, Any]
    ) -> Account:
        """The finished account."""
        unranked = Units(units.unranked).words()
        not_ranked = tuple("/".join(reversed(label)) for label in zip(*unranked, strict=True))
        told = tuple(facts), tuple(self.left_out), tuple(self.notes)
        return Account(source, *told, not_ranked, options, nameless=tuple(self.nameless))
