"""What is left to give, under each cap and for each minimum, and whether the minimums can be met.

Places are treated as money of which every proposal costs 1. All amounts are whole numbers.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ermodel.arrays import Floats


@dataclass(frozen=True)
class Quota:
    """A cap or a minimum. `weights` says how much each of its proposals counts towards it."""

    weights: dict[int, int]
    amount: int


@dataclass
class Room:
    """What is left once the proposals in `chosen` are paid."""

    money: int
    under_caps: list[int]
    short: list[int]  # of each minimum; zero or less once it is met
    chosen: list[int]

    def copy(self) -> "Room":
        return Room(self.money, self.under_caps[:], self.short[:], self.chosen[:])

    @property
    def met(self) -> bool:
        return max(self.short, default=0) <= 0


class Limits:
    """The money, the caps and the minimums of one line. No proposal counts for two minimums."""

    def __init__(
        self, costs: Sequence[int], money: int, caps: Sequence[Quota], minimums: Sequence[Quota]
    ) -> None:
        self.costs, self.money, self.caps, self.minimums = list(costs), money, caps, minimums
        self.caps_of: list[list[tuple[int, int]]] = [[] for _ in costs]
        for number, cap in enumerate(caps):
            for unit, weight in cap.weights.items():
                self.caps_of[unit].append((number, weight))
        self.minimum_of = {
            unit: (number, weight)
            for number, minimum in enumerate(minimums)
            for unit, weight in minimum.weights.items()
        }
        self._known: dict[frozenset[int], list[int] | None] = {}

    def empty(self) -> Room:
        caps, minimums = ([own.amount for own in kind] for kind in (self.caps, self.minimums))
        return Room(self.money, caps, minimums, [])

    def full_cap(self, room: Room, unit: int) -> int | None:
        """The first cap that has no room for the proposal."""
        for cap, weight in self.caps_of[unit]:
            if weight > room.under_caps[cap]:
                return cap
        return None

    def pay(self, room: Room, unit: int) -> None:
        room.money -= self.costs[unit]
        room.chosen.append(unit)
        for cap, weight in self.caps_of[unit]:
            room.under_caps[cap] -= weight
        if counts := self.minimum_of.get(unit):
            room.short[counts[0]] -= counts[1]

    def helps(self, room: Room, unit: int) -> bool:
        """Whether the proposal counts for a minimum that is not yet met, and there is room."""
        return (
            room.short[self.minimum_of[unit][0]] > 0
            and self.costs[unit] <= room.money
            and self.full_cap(room, unit) is None
        )

    def filled(self, room: Room, candidates: Iterable[int]) -> Room:
        """The room after paying, in this order, each candidate that helps."""
        room = room.copy()
        if not room.met:
            for unit in candidates:
                if self.helps(room, unit):
                    self.pay(room, unit)
                    if room.short[self.minimum_of[unit][0]] <= 0 and room.met:
                        break
        return room

    def completion(self, room: Room) -> list[int] | None:
        """Some further proposals that meet every minimum, or None if there are none such."""
        chosen = frozenset(room.chosen)
        if chosen not in self._known:
            free = [u for u in self._cheapest_first if u not in chosen and self.helps(room, u)]
            found: Room | None = self.filled(room, free)
            if found and not found.met:
                found = None if self._hopeless(room, free) else self._solved(room, free)
            self._known[chosen] = found.chosen[len(chosen) :] if found else None
        return self._known[chosen]

    def most_for(self, minimum: int) -> int:
        """The most that this minimum can be given while the others are met."""
        room = self.empty()
        room.short[minimum] = 0
        found = self._solved(room, list(self.minimum_of), minimum)
        return -found.short[minimum] if found else 0

    @cached_property
    def _cheapest_first(self) -> list[int]:
        return sorted(self.minimum_of, key=lambda u: (self.costs[u], len(self.caps_of[u])))

    def _hopeless(self, room: Room, free: list[int]) -> bool:
        """A quick proof that spares the solver: too few candidates, or too little money."""
        supply, least = [0] * len(room.short), 0.0
        for unit in free:
            minimum, weight = self.minimum_of[unit]
            wanted = min(max(room.short[minimum] - supply[minimum], 0), weight)
            least += self.costs[unit] * wanted // weight
            supply[minimum] += weight
        return least > room.money or any(map(int.__lt__, supply, room.short))

    def _solved(self, room: Room, free: list[int], most_for: int | None = None) -> Room | None:
        """By integer programming, since caps on several columns make this a packing problem."""
        from scipy.optimize import Bounds, LinearConstraint, milp

        if not free:
            return room if room.met else None

        def rows(quotas: Sequence[Quota]) -> Floats:
            cells = [[quota.weights.get(unit, 0) for unit in free] for quota in quotas]
            return np.array(cells, dtype=float).reshape(len(quotas), len(free))

        gives, costs = rows(self.minimums), [float(self.costs[unit]) for unit in free]
        limits = np.array([room.money, *room.under_caps, *(-s for s in room.short)], dtype=float)
        solution = milp(
            np.zeros(len(free)) if most_for is None else -gives[most_for],
            constraints=LinearConstraint(np.vstack([costs, rows(self.caps), -gives]), ub=limits),
            integrality=np.ones(len(free), dtype=int),
            bounds=Bounds(0, 1),
        ).x
        if solution is None:
            return None
        room = room.copy()
        for at in np.flatnonzero(solution > 0.5):
            self.pay(room, free[at])
        # The solver works in floating point, so its answer is checked in whole numbers.
        return room if room.met and min([room.money, *room.under_caps]) >= 0 else None


def within_reach(limits: Limits) -> list[int]:
    """How much of each minimum can be met.

    Those that can be met in full come first, in the order given. The others get what they can.
    """
    asked, due = [own.amount for own in limits.minimums], [0] * len(limits.minimums)

    def with_amounts() -> Limits:
        pairs = zip(limits.minimums, due, strict=True)
        minimums = [Quota(own.weights, amount) for own, amount in pairs]
        return Limits(limits.costs, limits.money, limits.caps, minimums)

    for number, amount in enumerate(asked):
        due[number] = amount
        trial = with_amounts()
        if trial.completion(trial.empty()) is None:
            due[number] = 0
    for number, amount in enumerate(asked):
        if due[number] < amount:
            due[number] = min(with_amounts().most_for(number), amount)
    return due
