"""Drawing on until a decision no longer depends on the random seed."""

from collections.abc import Callable, Iterable
from numbers import Real
from typing import Protocol, TypeVar

from scipy.special import ndtr, stdtrit

from ermodel.arrays import Bools
from ermodel.errors import InputError
from ermodel.ranks.look import Look
from ermodel.ranks.tally import Tally

ERRORS = 3  # a settled outcome is this many Monte Carlo errors from changing
CAP, CAP_UNITS = 1_000_000, 500  # independent draws; the cap falls in proportion for more units


class Verdict(Protocol):
    @property
    def borderline(self) -> Bools:
        """The units whose outcome more draws could still change."""


Outcome = TypeVar("Outcome", bound=Verdict)


def slack(tally: Tally) -> float:
    """`ERRORS`, widened because the errors are themselves estimated from batches."""
    return float(stdtrit(max(tally.batches - 1, 1), ndtr(ERRORS)))


def usual_cap(units: int, power: int = 1) -> float:
    """The independent draws that settling may spend. A higher `power` spares large tables."""
    return float(CAP * min(1, CAP_UNITS / units) ** power)


def settle(
    looks: Iterable[Look], judge: Callable[[Look], Outcome], cap: float | None = None
) -> tuple[Outcome, Look]:
    """Judge each look in turn, until no unit is borderline or the draws are worth `cap`."""
    if cap is not None and not (isinstance(cap, Real) and cap > 0):
        raise InputError(f"cap must be a positive number of draws, not {cap!r}.")
    for look in looks:
        outcome = judge(look)
        undecided = outcome.borderline
        enough = cap or usual_cap(len(undecided))
        if not undecided.any() or look.ranks.worth(undecided) >= enough:
            break
    return outcome, look
