"""The walk: going down an order, and taking each proposal that the policy allows.

docs/policy.md says how to do it by hand. The first proposals that meet the minimums are marked,
and room is kept for them. A marked proposal gives way under a cap to one ahead of it, if the
minimums can be met without it.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from ermodel.decisions.policy.marks import Marks
from ermodel.decisions.policy.room import Limits


class Cause(NamedTuple):
    """The cap or the minimum, by its number, that passed a proposal over or lifted it."""

    rule: Literal["at_most", "at_least"]
    number: int
    lifts: bool = False

    @property
    def verb(self) -> str:
        return "lifted" if self.lifts else "passed over"


@dataclass(frozen=True)
class Walked:
    taken: list[int]
    causes: dict[int, Cause]
    money_left: int


class Walk:
    """`lottery` holds the positions, in every order, of the lottery group.

    The walk ends at the first proposal that the money does not cover, but for those marked. As in
    any money lottery, a member goes by without ending the lottery if `skip`, or if it costs more
    than all that the lottery has.
    """

    def __init__(self, limits: Limits, lottery: range, skip: bool) -> None:
        self.limits, self.lottery, self.skip = limits, lottery, skip
        # Over all orders so far: the work done, and how far the walk and the marking went.
        self.steps = self.depth = 0
        self.considered: set[int] = set()

    def __call__(self, order: list[int]) -> Walked:
        limits, marks = self.limits, Marks(self.limits, order)
        now, causes = limits.empty(), {}
        unkept = purse = limits.money  # `unkept` would be left if no room were kept
        end, depth, at = len(order), 0, 0

        for at, unit in enumerate(order):
            if not now.money or (at >= end and not marks.marked):
                break
            if at < end or unkept > 0:
                depth = at + 1
            if at == self.lottery.start:
                purse = marks.planned.money
            cost = limits.costs[unit]
            if marks.reach(unit) or (limits.helps(now, unit) and marks.afresh_with(now, unit)):
                if cost > unkept:
                    causes[unit] = self._minimum(unit, lifts=True)
            elif (cap := limits.full_cap(now, unit)) is not None:
                if at < depth:
                    causes[unit] = Cause("at_most", cap)
                continue
            elif at >= end or cost > marks.planned.money:
                goes_on = self.skip or (at in self.lottery and cost > purse)
                end = min(end, self.lottery.stop if goes_on else at)
                if marks.marked and cost <= unkept:
                    causes[unit], unkept = self._minimum(marks.last()), unkept - cost
                elif at >= end:
                    unkept = 0
                continue
            elif (cap := limits.full_cap(marks.planned, unit)) is None:
                limits.pay(marks.planned, unit)
            elif not (marks.give_way(now, unit) or marks.afresh_with(now, unit)):
                causes[unit] = self._minimum(marks.last(cap))
                continue
            limits.pay(now, unit)
            unkept -= cost

        self.steps, self.depth = self.steps + at + marks.work, max(self.depth, depth)
        self.considered.update(marks.candidates[: marks.furthest])
        return Walked(now.chosen, causes, now.money)

    def _minimum(self, unit: int, lifts: bool = False) -> Cause:
        return Cause("at_least", self.limits.minimum_of[unit][0], lifts)
