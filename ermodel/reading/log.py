"""What a reader tells the user: its questions, and what it has left out and noticed."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from ermodel.errors import InputError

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
