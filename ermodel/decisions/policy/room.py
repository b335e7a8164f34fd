"""What is left to give, under each cap and for each minimum, and whether the minimums can be met.

Places are treated as money of which every proposal costs 1. All amounts are whole numbers.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf

import numpy as np

from ermodel.arrays import Floats

QUICK_TRIES = 20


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

    def refund(self, room: Room, unit: int) -> None:
        room.money += self.costs[unit]
        room.chosen.remove(unit)
        for cap, weight in self.caps_of[unit]:
            room.under_caps[cap] += weight
        if counts := self.minimum_of.get(unit):
            room.short[counts[0]] += counts[1]

    def helps(self, room: Room, unit: int) -> bool:
        """Whether the proposal counts for a minimum that is not yet met, and there is room."""
        return (
            unit in self.minimum_of
            and room.short[self.minimum_of[unit][0]] > 0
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
                found = None if self._hopeless(room, free) else self._searched(room, free)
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
        """A quick proof that spares the solver: too little money, or too little room."""
        supply, least = [0] * len(room.short), 0.0
        for unit in free:
            minimum, weight = self.minimum_of[unit]
            wanted = min(max(room.short[minimum] - supply[minimum], 0), weight)
            least += self.costs[unit] * wanted // weight
            supply[minimum] += weight
        return least > room.money or any(
            self._most_under_caps(room, [u for u in free if self.minimum_of[u][0] == number])
            < short
            for number, short in enumerate(room.short)
            if short > 0
        )

    def _most_under_caps(self, room: Room, units: list[int]) -> float:
        """No more than this can be given to the units, judging by one cap of each at a time."""
        bounds: list[float] = [sum(self.minimum_of[unit][1] for unit in units)]
        for layer in range(max((len(self.caps_of[unit]) for unit in units), default=0)):
            supply: defaultdict[int, int] = defaultdict(int)
            allowed: defaultdict[int, float] = defaultdict(float)
            for unit in units:
                gives, (cap, weight) = (
                    self.minimum_of[unit][1],
                    [*self.caps_of[unit][layer:], (-1, 0)][0],
                )
                supply[cap] += gives
                most = room.under_caps[cap] * gives // weight if weight else inf
                allowed[cap] = max(allowed[cap], most)
            bounds.append(sum(min(supply[cap], allowed[cap]) for cap in supply))
        return min(bounds)

    def _searched(self, room: Room, free: list[int]) -> Room | None:
        """A few other orders often find a way, for far less than the solver costs."""
        for start in range(0, len(free), -(-len(free) // QUICK_TRIES)):
            if (found := self.filled(room, [*free[start::-1], *free[start + 1 :]])).met:
                return found
        return self._solved(room, free)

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
