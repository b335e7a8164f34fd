"""Each proposal's chance under the walk, when those who share a turn go in the order of tickets."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, combinations, groupby, product
from math import comb, prod

import numpy as np

from ermodel.arrays import Floats, Ints
from ermodel.decisions.policy.walk import Cause, Walk

PILOT = 250  # orders that show which caps and turns matter
MOST_LISTED = 20_000  # orders that are gone through one by one; alike proposals count as one
FEWEST_ORDERS, MOST_ORDERS, ENOUGH_STEPS = 2_000, 64_000, 1_000_000
PROBE_WEIGHT = 0.01  # of an order that was chosen to show that an outcome is possible

Kinds = list[list[list[int]]]  # for each turn, the sets of proposals that the walk treats alike


@dataclass(frozen=True)
class Odds:
    chance: Floats
    error: float  # the largest standard error; 0 if every order was gone through
    causes: list[Counter[Cause]]  # how often each proposal was passed over or lifted, and why
    money_left: tuple[int, int]  # the least and the most


class Count:
    """The outcomes of the orders that were walked."""

    def __init__(self, walk: Walk) -> None:
        self.walk, self.orders, self.taken = walk, 0.0, np.zeros(len(walk.limits.costs))
        self.causes: Counter[tuple[int, Cause]] = Counter()
        self.money_left: set[int] = set()

    def add(self, orders: Iterable[list[int]], weight: float = 1) -> None:
        taken: Counter[int] = Counter()
        walked = 0
        for outcome in map(self.walk, orders):
            taken.update(outcome.taken)
            self.causes.update(outcome.causes.items())
            self.money_left.add(outcome.money_left)
            walked += 1
        self.orders += weight * walked
        self.taken[list(taken)] += weight * np.array(list(taken.values()))

    def odds(self, kinds: Kinds, error: float) -> Odds:
        """Alike proposals get the same chance and the same causes."""
        chance, causes = np.zeros(len(self.taken)), [Counter[Cause]() for _ in self.taken]
        for kind in chain.from_iterable(kinds):
            chance[kind] = self.taken[kind].mean() / self.orders
            for unit in kind:
                causes[unit] = causes[kind[0]]
        for (unit, cause), times in self.causes.items():
            causes[unit][cause] += times
        left = min(self.money_left), max(self.money_left)
        return Odds(np.round(chance, 12), error, causes, left)


def unequal_chances(rule: str, chance: Floats) -> Floats | None:
    """The rule's chances, if its lottery is sampled systematically and not by tickets alone."""
    return chance if rule != "interval" and len(set(chance[chance % 1 > 0])) > 1 else None


def odds(walk: Walk, turns: Ints, unequal: Floats | None = None, rough: bool = False) -> Odds:
    """By going through every order that differs, or else by simulation.

    `unequal` holds the chances of a lottery that is sampled systematically. The generator only
    estimates chances, and has no part in any draw. It sees neither labels nor rows.
    """
    shuffler, count = Shuffler(walk, turns, unequal), Count(walk)
    count.add(shuffler.orders(PILOT))
    kinds = _kinds(walk, turns, unequal)
    if rough:
        return count.odds(kinds, 0.5 / PILOT**0.5)
    while unequal is None and prod(map(_arrangements, kinds)) <= MOST_LISTED:
        listed = Count(walk)
        listed.add(list(chain(*parts)) for parts in product(*map(_arranged, kinds)))
        assumed, kinds = kinds, _kinds(walk, turns, unequal)
        if kinds == assumed:
            return listed.odds(kinds, 0.0)

    while count.orders < FEWEST_ORDERS or (
        count.orders < MOST_ORDERS and walk.steps < ENOUGH_STEPS
    ):
        count.add(shuffler.orders(int(count.orders)))
    error, kinds = 0.5 / count.orders**0.5, _kinds(walk, turns, unequal)
    if unequal is None:
        count.add(_probes(kinds, count.odds(kinds, error).chance, shuffler), PROBE_WEIGHT)
    return count.odds(_kinds(walk, turns, unequal), error)


class Shuffler:
    """Random orders, as draws would give them."""

    def __init__(self, walk: Walk, turns: Ints, unequal: Floats | None) -> None:
        limits, self.lottery, self.unequal = walk.limits, walk.lottery, unequal
        self.rng = np.random.default_rng(0)

        def traits(unit: int) -> tuple[object, ...]:
            own = limits.costs[unit], limits.caps_of[unit], limits.minimum_of.get(unit, ())
            return turns[unit], 0 if unequal is None else unequal[unit], *own

        self.start = np.array(sorted(range(len(turns)), key=traits))
        self.turns = turns[self.start]
        self.shared = np.flatnonzero(np.bincount(turns)[self.turns] > 1)

    def orders(self, number: int) -> Iterator[list[int]]:
        for size in np.diff([*range(0, number, PILOT), number]):
            tickets = self.turns[self.shared] + self.rng.random((size, len(self.shared)))
            orders = np.tile(self.start, (size, 1))
            orders[:, self.shared] = self.start[self.shared][tickets.argsort(axis=1)]
            if self.unequal is not None:
                orders[:, self.lottery] = self._winners_first(orders[:, self.lottery], self.unequal)
            yield from orders.tolist()

    def _winners_first(self, pool: Ints, unequal: Floats) -> Ints:
        """As `draw_places` orders a lottery: the winners, and then the likeliest of the others."""
        chances = unequal[pool]
        ends = chances.cumsum(axis=1) - self.rng.random((len(pool), 1))
        won = np.ceil(ends) > np.ceil(ends - chances)
        after = np.where(won, -2, -chances).argsort(axis=1, kind="stable")
        return np.take_along_axis(pool, after, axis=1)


def _kinds(walk: Walk, turns: Ints, unequal: Floats | None) -> Kinds:
    """A turn that no walk has reached is one kind, and a cap that none could fill is ignored."""
    limits, in_order = walk.limits, np.argsort(turns, kind="stable").tolist()
    reached = np.isin(turns, turns[in_order[: walk.depth]])
    marked = np.isin(turns, turns[list(walk.considered)])
    matters = [
        reached[unit] or (marked[unit] and unit in limits.minimum_of) for unit in range(len(turns))
    ]
    binds = [
        sum(weight for unit, weight in cap.weights.items() if matters[unit]) > cap.amount
        for cap in limits.caps
    ]

    def traits(unit: int) -> tuple[object, ...]:
        caps = tuple(own for own in limits.caps_of[unit] if binds[own[0]])
        chance = 0 if unequal is None else unequal[unit]
        own = limits.costs[unit], caps, limits.minimum_of.get(unit, ()), chance
        return own if matters[unit] else ()

    kinds = []
    for _, units in groupby(in_order, turns.__getitem__):
        alike = defaultdict(list)
        for unit in units:
            alike[traits(unit)].append(unit)
        kinds.append([alike[key] for key in sorted(alike)])
    return kinds


def _arrangements(kinds: Sequence[list[int]]) -> int:
    sizes = [len(kind) for kind in kinds]
    return prod(comb(sum(sizes[: at + 1]), size) for at, size in enumerate(sizes))


def _arranged(kinds: Sequence[list[int]]) -> Iterator[list[int]]:
    """Every order of one turn that keeps alike proposals in their own order."""
    if len(kinds) == 1:
        yield kinds[0]
        return
    size = sum(map(len, kinds))
    for others in _arranged(kinds[1:]):
        for places in map(set, combinations(range(size), len(kinds[0]))):
            own, rest = iter(kinds[0]), iter(others)
            yield [next(own if at in places else rest) for at in range(size)]


def _probes(kinds: Kinds, chance: Floats, shuffler: Shuffler) -> Iterator[list[int]]:
    """Orders that put first in their turn those who never won, and last those who never lost."""
    start = 0
    for turn in kinds:
        size = sum(map(len, turn))
        for kind in turn if len(turn) > 1 else ():
            if chance[kind[0]] in (0, 1):
                (order,) = shuffler.orders(1)
                order.remove(kind[0])
                order.insert(start + (size - 1) * int(chance[kind[0]]), kind[0])
                yield order
        start += size
