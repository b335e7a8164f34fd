"""The walk: going down an order, and taking each proposal that the policy allows.

docs/policy.md says how to do it by hand. The first proposals that meet the minimums are marked,
and room is kept for them. A marked proposal gives way under a cap to one ahead of it, if the
minimums can be met without it.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from ermodel.decisions.policy.room import Limits, Room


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
        limits, costs = self.limits, self.limits.costs
        candidates = [unit for unit in order if unit in limits.minimum_of]
        now = limits.empty()
        planned = self._marked(now, candidates)
        if planned is None:
            raise ValueError("the minimums cannot be met")
        marked, causes = dict.fromkeys(planned.chosen), {}
        unkept = purse = limits.money  # `unkept` would be left if no room were kept
        end, at = len(order), 0

        for at, unit in enumerate(order):
            # Past its end, the walk goes on only to name those whom the marked have displaced.
            if not now.money or (at >= end and not (marked and unkept > 0)):
                break
            if at == self.lottery.start:
                purse = planned.money
            cost = costs[unit]
            if unit in marked:
                del marked[unit]
                if cost > unkept:
                    causes[unit] = self._lift(unit)
            elif (cap := limits.full_cap(now, unit)) is not None:
                causes[unit] = Cause("at_most", cap)
                continue
            elif at >= end or cost > planned.money:
                goes_on = self.skip or (at in self.lottery and cost > purse)
                end = min(end, self.lottery.stop if goes_on else at)
                if marked and cost <= unkept:
                    causes[unit], unkept = self._kept_for(next(reversed(marked))), unkept - cost
                elif at >= end:
                    unkept = 0
                continue
            elif marked and (cap := limits.full_cap(planned, unit)) is not None:
                trial = now.copy()
                limits.pay(trial, unit)
                if (again := self._marked(trial, candidates)) is None:
                    rival = next(u for u in reversed(marked) if u in limits.caps[cap].weights)
                    causes[unit] = self._kept_for(rival)
                    continue
                planned, marked = again, dict.fromkeys(again.chosen[len(trial.chosen) :])
            else:
                limits.pay(planned, unit)
            limits.pay(now, unit)
            unkept -= cost
        else:
            at = len(order)

        self.steps, self.depth = self.steps + at, max(self.depth, at)
        causes |= {unit: self._lift(unit) for unit in marked}
        return Walked(planned.chosen, causes, planned.money)

    def _lift(self, unit: int) -> Cause:
        return Cause("at_least", self.limits.minimum_of[unit][0], lifts=True)

    def _kept_for(self, unit: int) -> Cause:
        return Cause("at_least", self.limits.minimum_of[unit][0])

    def _marked(self, now: Room, candidates: list[int]) -> Room | None:
        """The room once the first candidates that meet the minimums are paid, if any do."""
        limits, taken = self.limits, set(now.chosen)
        if now.met:
            return now.copy()
        room = limits.filled(now, (unit for unit in candidates if unit not in taken))
        seen = candidates.index(room.chosen[-1]) + 1 if room.met else len(candidates)
        self.steps += seen
        self.considered.update(candidates[:seen])
        return room if room.met else self._marked_with_care(now, candidates)

    def _marked_with_care(self, now: Room, candidates: list[int]) -> Room | None:
        """Passes over each candidate that would put a minimum out of reach."""
        limits, taken, room = self.limits, set(now.chosen), now
        if (rest := limits.completion(now)) is None:
            return None
        for unit in candidates:
            if unit in taken or not limits.helps(room, unit):
                continue
            trial = room.copy()
            limits.pay(trial, unit)
            if not limits.filled(trial, (other for other in rest if other != unit)).met:
                if (found := limits.completion(trial)) is None:
                    continue
                rest = found
            room, rest = trial, [other for other in rest if other != unit]
            self.steps += len(rest)
        return room
