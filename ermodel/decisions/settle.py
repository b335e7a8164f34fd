"""Refining a decision until numerical error can no longer change it."""

from collections.abc import Callable
from numbers import Real
from typing import Protocol, TypeVar

from ermodel.arrays import Bools
from ermodel.errors import InputError
from ermodel.ranks.approximations import Approximation, Approximations
from ermodel.ranks.rounds import Estimate


class Verdict(Protocol):
    @property
    def borderline(self) -> Bools:
        """The units whose outcome more draws could still change."""


Outcome = TypeVar("Outcome", bound=Verdict)


def settle(
    approximations: Approximations,
    judge: Callable[[Approximation], Outcome],
    cap: float | None = None,
    in_memory: bool = False,
) -> tuple[Outcome, Approximation]:
    """Judge ever closer approximations, until no unit is borderline or the draws are worth `cap`.

    A judge that searches the draws many times can only use those that are `in_memory`.
    """
    if cap is not None and not (isinstance(cap, Real) and cap > 0):
        raise InputError(f"cap must be a positive number of draws, not {cap!r}.")
    enough = cap or approximations.stream.cap(len(approximations.units))
    for closer in approximations.refined(in_memory):
        outcome = judge(closer)
        undecided = outcome.borderline
        if closer.sufficient and (not undecided.any() or closer.ranks.worth(undecided) >= enough):
            break
    return (outcome, closer) if in_memory else sharpened(outcome, closer, judge)


def sharpened(
    outcome: Outcome, closer: Approximation, judge: Callable[[Approximation], Outcome]
) -> tuple[Outcome, Approximation]:
    """Judge again on finer expected ranks, if their error is what leaves a unit borderline.

    Where they have a closed form, no draws part two of them, or the line from a whole number.
    """
    if (undecided := outcome.borderline.sum()) and closer.source.stream.can_sharpen:
        exact = closer.with_means(Estimate(closer.ranks.mean, 0 * closer.ranks.error))
        helps = judge(exact).borderline.sum() < undecided
        if helps and (means := closer.source.expected_ranks(sharp=True)):
            closer = closer.with_means(means)
            outcome = judge(closer)
    return outcome, closer
