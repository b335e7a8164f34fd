"""One funding line, as its record has it."""

from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from math import ceil, floor
from typing import Any

import numpy as np

from ermodel.arrays import Floats
from ermodel.decisions.chances import exact
from ermodel.ranks.measures import EffectSummary
from ermodel.results.explanations.grounds import Grounds
from ermodel.results.explanations.votes import VoteGrounds
from ermodel.results.explanations.words import Order
from ermodel.storage.draws import Entry, left_for_lottery

RECORDED = {0.5: ("rank_q25", "rank_q75"), 0.9: ("rank_q05", "rank_q95")}
ROUNDING = 1e-6  # of the figures in a record


class Line:
    """Positions are ranks, or effects with their sign turned: smaller is always better."""

    def __init__(
        self,
        entry: Entry,
        units: list[Entry],
        terms: Entry,
        grounds: Grounds | None,
        rows: dict[str, int],
    ) -> None:
        self.entry, self.terms, self.grounds, self._rows = entry, terms, grounds, rows
        self.units = [unit for unit in units if unit["group"] != "ineligible"]
        self.on_ranks, self.budgeted = terms["on"] == "rank", entry["budget"] is not None
        self.left = left_for_lottery(entry, self.units)
        self.entrants = sum(unit["group"] == "lottery" and unit["chance"] > 0 for unit in units)
        self.position = None if entry["line"] is None else entry["line"] * self._sign
        self.order, self.by_average = Order(self.units, "er"), None
        if isinstance(grounds, VoteGrounds):
            self.by_average = Order(
                self.units, "raw", 1 if grounds.votes.scale.best == "low" else -1
            )

    @property
    def offered(self) -> Fraction:
        """The places, or the money, that the prefunded leave."""
        return left_for_lottery(self.entry, [])

    @cached_property
    def drawn_places(self) -> float:
        """How many awards the lottery is expected to make. Caps may leave some places empty."""
        return float(sum(unit["chance"] for unit in self.units if unit["group"] == "lottery"))

    def wins_by_average(self, unit: Entry) -> bool | None:
        """Whether going down the plain averages would fund it; None if a tie leaves that open."""
        assert self.by_average
        first, last = self.by_average.span(unit)
        if self._spent_by_average[last] <= self.offered:
            return True
        own = exact(unit["cost"]) if self.budgeted else 1
        return None if self._spent_by_average[first - 1] + own <= self.offered else False

    @cached_property
    def places(self) -> int:
        """Those that the table competes for; under a budget, how many fit in order."""
        if not self.budgeted:
            return min(int(self.offered), len(self.units))
        if self.position is None:
            return 0
        return int(np.sum(self._means <= self.position + ROUNDING * max(abs(self.position), 1)))

    @cached_property
    def last_effect(self) -> float:
        """That of the last proposal that fits."""
        return float(self._column("effect")[np.argsort(self._means)[self.places - 1]])

    @cached_property
    def ranges(self) -> dict[str, tuple[float, float]]:
        """The best and the worst end of each interval that the rule read, where they are known."""
        if self.on_ranks and (columns := RECORDED.get(self.terms["interval"])):
            ends = list(map(self._column, columns))
        elif self.grounds:
            ends = self._as_decided(*self._computed(self.grounds))
        else:
            return {}
        names = (unit["name"] for unit in self.units)
        return dict(zip(names, zip(*(own.tolist() for own in ends), strict=True), strict=True))

    def clearly_apart(self, name: str) -> tuple[int, int]:
        """How many intervals are wholly better than this one, and how many wholly worse."""
        (best, worst), (bests, worsts) = self.ranges[name], self._sorted_ends
        return int(worsts.searchsorted(best)), len(bests) - int(bests.searchsorted(worst, "right"))

    @property
    def _sign(self) -> int:
        return 1 if self.on_ranks else -1

    @property
    def _means(self) -> Floats:
        return self._sign * self._column("er" if self.on_ranks else "effect")

    @cached_property
    def _spent_by_average(self) -> list[Fraction]:
        """On none, one, two and so on of the best averages."""
        assert self.by_average
        queue = sorted(self.units, key=self.by_average.span)
        costs = (exact(unit["cost"]) if self.budgeted else Fraction(1) for unit in queue)
        return list(accumulate(costs, initial=Fraction(0)))

    @cached_property
    def _sorted_ends(self) -> Floats:
        return np.sort(np.array(list(self.ranges.values())), axis=0).T

    def _column(self, name: str) -> Floats:
        return np.array([unit[name] for unit in self.units], dtype=float)

    def _computed(self, grounds: Grounds) -> tuple[Floats, Floats]:
        rows = np.array([self._rows[unit["name"]] for unit in self.units])
        closer, order = (
            grounds.fit.approximations.among(np.sort(rows)).table,
            rows.argsort().argsort(),
        )
        tail = (1 - self.terms["interval"]) / 2
        if self.on_ranks:
            best, worst = (closer.ranks.quantile(q).astype(float) for q in (tail, 1 - tail))
        else:
            best, worst = (-EffectSummary(closer).quantile(q) for q in (1 - tail, tail))
        return best[order], worst[order]

    def _as_decided(self, best: Floats, worst: Floats) -> list[Floats]:
        """The decision may have drawn more than the table does, so its verdict on an end holds."""
        if self.terms["rule"] != "interval" or (line := self.position) is None:
            return [best, worst]
        groups = np.array([before(unit, "group") for unit in self.units])
        ahead, behind = np.nextafter(line, [-np.inf, np.inf])
        if self.on_ranks:
            ahead, behind = ceil(line) - 1, floor(line) + 1
        if any(0 < before(unit, "chance") < 1 for unit in self.units):
            worst = np.where(groups == "funded", worst.clip(max=ahead), worst)
        best = np.where(groups == "rejected", best.clip(min=behind), best)
        return [best, worst]


def before(unit: Entry, what: str) -> Any:
    """The group or the chance that the rule gave, before any policy."""
    return unit.get(f"{what}_before", unit[what])
