"""The proposals for which a walk keeps room, so that the minimums are met."""

from bisect import insort

from ermodel.decisions.policy.room import Limits, Room


class Marks:
    """For one order. `planned` is the room that is left once the marked are paid as well."""

    def __init__(self, limits: Limits, order: list[int]) -> None:
        self.limits, self.candidates = limits, list(filter(limits.minimum_of.__contains__, order))
        self.position = {unit: at for at, unit in enumerate(self.candidates)}
        self.passed = self.furthest = 0  # how many candidates the walk, and any marking, reached
        self.work, self.planned, self.marked = 0, limits.empty(), set[int]()
        self.spare: list[int] = []  # unmarked candidates that the walk has yet to reach
        if not self._afresh(self.planned):
            raise ValueError("the minimums cannot be met")

    def reach(self, unit: int) -> bool:
        """The walk has come to this proposal. Says whether it is marked."""
        if unit not in self.position:
            return False
        self.passed += 1
        if unit in self.marked:
            self.marked.remove(unit)
            return True
        if unit in self.spare[:1]:
            del self.spare[0]
        return False

    def last(self, cap: int | None = None) -> int:
        """The marked proposal that is furthest down, of all or under a cap."""
        among = self.marked if cap is None else self.limits.caps[cap].weights.keys() & self.marked
        return max(among, key=self.position.__getitem__)

    def afresh_with(self, now: Room, unit: int) -> bool:
        """Marks afresh as if the proposal were taken, unless the minimums could not be met."""
        trial = now.copy()
        self.limits.pay(trial, unit)
        return self._afresh(trial)

    def give_way(self, now: Room, unit: int) -> bool:
        """Moves the last marks under the proposal's caps to the next in line, if that will do."""
        limits, room, kept = self.limits, self.planned.copy(), (self.marked, self.spare)
        self.marked, self.spare = self.marked.copy(), self.spare.copy()
        while (cap := limits.full_cap(room, unit)) is not None:
            limits.refund(room, rival := self.last(cap))
            self.marked.remove(rival)
            insort(self.spare, rival, key=self.position.__getitem__)
        limits.pay(room, unit)
        again = self._filled(room, self.spare)
        if not again.met:
            self.marked, self.spare = kept
            return False
        self.planned = again
        if new := again.chosen[len(room.chosen) :]:
            self.marked.update(new)
            # A cap that the taken have filled stays full, so its proposals need no second look.
            tried = self.spare[: self.spare.index(new[-1]) + 1]
            self.spare[: len(tried)] = [
                own for own in tried if own not in new and limits.full_cap(now, own) is None
            ]
        return True

    def _afresh(self, now: Room) -> bool:
        below = self.candidates[self.passed :]
        room: Room | None = self._filled(now, below)
        if room and not room.met:
            room = self._with_care(now, below)
        if room is None:
            return False
        self.planned, self.marked = room, set(room.chosen[len(now.chosen) :])
        self.spare = [unit for unit in below if unit not in self.marked]
        return True

    def _filled(self, room: Room, candidates: list[int]) -> Room:
        filled = self.limits.filled(room, candidates)
        new = filled.chosen[len(room.chosen) :]
        self.work += len(new) + 10
        if new or not filled.met:
            seen = self.position[new[-1]] + 1 if filled.met else len(self.candidates)
            self.furthest = max(self.furthest, seen)
        return filled

    def _with_care(self, now: Room, candidates: list[int]) -> Room | None:
        """Leaves out each candidate that would put a minimum out of reach."""
        limits, room = self.limits, now
        if (rest := limits.completion(now)) is None:
            return None
        for unit in candidates:
            if not limits.helps(room, unit):
                continue
            trial = room.copy()
            limits.pay(trial, unit)
            others: list[int] | None = [other for other in rest if other != unit]
            if not limits.filled(trial, others or ()).met:
                others = limits.completion(trial)
            if others is not None:
                room, rest = trial, others
            self.work += len(rest)
        return room if room.met else None
