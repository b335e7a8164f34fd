"""A policy's caps and minimums at one funding line, in proposals or in money."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import ceil, floor, lcm

from ermodel.decisions.places import is_percentage, share_of
from ermodel.decisions.policy.entrants import Values
from ermodel.decisions.policy.room import Limits, Quota, within_reach
from ermodel.decisions.policy.terms import Limit, Policy, size_at
from ermodel.decisions.policy.walk import Cause
from ermodel.text.wording import fold

Entrant = tuple[Values, Fraction]  # with its cost, which is 1 where places are given out


@dataclass(frozen=True)
class Bound:
    """A cap or a minimum on one value. `amount` and `prefunded` are in money if `in_money`."""

    column: str
    value: str
    stated: str
    in_money: bool
    amount: Fraction
    prefunded: Fraction
    members: tuple[int, ...]

    def __str__(self) -> str:
        return f"{self.stated}{' of the budget' * self.in_money} for {self.column} {self.value}"


class Quotas:
    """The prefunded count towards every cap and minimum, and `total` includes what they take."""

    def __init__(
        self,
        policy: Policy,
        panel: str | None,
        entrants: Sequence[Entrant],
        prefunded: Sequence[Entrant],
        total: Fraction,
        budgeted: bool,
    ) -> None:
        self.entrants, self.prefunded, self.total = entrants, prefunded, total
        self.panel, self.budgeted = panel, budgeted
        self.coin = lcm(*(cost.denominator for _, cost in (*entrants, *prefunded)))
        named = {fold(cap.key) for cap in policy.at_most}
        self.caps = [
            bound
            for cap in policy.at_most
            for bound in self._bounds(cap, is_cap=True)
            if cap.value or fold(f"{cap.column}={bound.value}") not in named
        ]
        self.minimums = [b for own in policy.at_least for b in self._bounds(own, is_cap=False)]

    def within_reach(self) -> list[Fraction]:
        """How much of each minimum can be met."""
        reach = within_reach(self.limits([own.amount for own in self.minimums]))
        return [
            min(own.amount, own.prefunded + Fraction(more, self._scale(own)))
            for own, more in zip(self.minimums, reach, strict=True)
        ]

    def limits(self, due: Sequence[Fraction]) -> Limits:
        """What the walk works with, when so much of each minimum is `due`."""
        costs = [int(cost * self.coin) for _, cost in self.entrants]

        def quota(bound: Bound, amount: Fraction) -> Quota:
            weights = {unit: costs[unit] if bound.in_money else 1 for unit in bound.members}
            return Quota(weights, max(int((amount - bound.prefunded) * self._scale(bound)), 0))

        money = floor((self.total - sum(cost for _, cost in self.prefunded)) * self.coin)
        minimums = [quota(*pair) for pair in zip(self.minimums, due, strict=True)]
        return Limits(costs, money, [quota(cap, cap.amount) for cap in self.caps], minimums)

    def why(self, cause: Cause) -> str:
        """The words that follow "passed over" or "lifted"."""
        if cause.rule == "at_most":
            return f"by the cap of {self.caps[cause.number]}"
        aim = "to meet" if cause.lifts else "to keep room for"
        return f"{aim} the minimum of {self.minimums[cause.number]}"

    def _scale(self, bound: Bound) -> int:
        return self.coin if bound.in_money else 1

    def _bounds(self, limit: Limit, is_cap: bool) -> list[Bound]:
        """A share is rounded so that it holds: down for a cap, and up for a minimum."""
        stated = size_at(limit.size, self.panel)
        in_money = self.budgeted and is_percentage(stated)
        amount = share_of(stated) * self.total if is_percentage(stated) else Fraction(stated)
        amount = Fraction((floor if is_cap else ceil)(amount * self.coin), self.coin)

        members: dict[str, list[int]] = {}
        spelled: dict[str, str] = {}
        everyone = [*self.entrants, *self.prefunded]
        for unit, (values, _) in enumerate(everyone):
            key = fold(text := values[limit.column])
            members.setdefault(key, []).append(unit)
            spelled[key] = min(spelled.get(key, text), text)

        def bound(value: str) -> Bound:
            own = members.get(fold(value), [])
            paid = [everyone[unit][1] for unit in own if unit >= len(self.entrants)]
            taken = Fraction(sum(paid) if in_money else len(paid))
            rows = tuple(own[: len(own) - len(paid)])
            return Bound(limit.column, value, stated, in_money, amount, taken, rows)

        every = [spelled[key] for key in sorted(spelled) if key]
        return [bound(value) for value in ([limit.value] if limit.value else every)]
