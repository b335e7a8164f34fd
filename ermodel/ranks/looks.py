"""Ever more precise looks at a posterior, each on twice the draws of the one before."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import count
from numbers import Real
from typing import Protocol

import numpy as np

from ermodel.arrays import Floats, Ints
from ermodel.parallel import thread_map
from ermodel.progress import progress
from ermodel.ranks.look import Counter, Focus, Look
from ermodel.ranks.tally import EXACT_LEVELS

Chunks = Callable[[], Iterator[Floats]]

# What is spent on the precision of the table alone.
MAX_REFINEMENTS, MAX_REFINED_VALUES = 4, 100_000_000


class Source(Protocol):
    """Draws of the effects in numbered rounds that are the same whenever they are asked for."""

    classes: Ints
    final: bool  # whether round 0 is all there is
    cheap: bool
    tolerance: float
    quiet: bool

    def pilot(self) -> Floats: ...

    def batches(self, number: int, thorough: bool) -> list[Chunks]: ...


class Looks:
    """The looks at some or all of a source's units, which are ranked among themselves."""

    def __init__(
        self,
        source: Source,
        units: Ints | None = None,
        focus: Focus | None = None,
        thorough: bool = False,
    ) -> None:
        self.source = source
        self.units = np.arange(len(source.classes)) if units is None else units
        self.focus = focus or Focus()
        self._thorough = thorough
        self._columns = slice(None) if len(self.units) == len(source.classes) else self.units
        self._taken: dict[int, Look] = {}

    def among(self, units: Ints) -> "Looks":
        """The same draws, for these units alone, in rising order."""
        return self if np.array_equal(units, self.units) else Looks(self.source, units)

    def focused(self, focus: Focus, cap: float | None = None) -> "Looks":
        """Looks for a decision: with exact probabilities where it needs them.

        Where rounds are dear, more is made of each, unless a low `cap` would leave that unused.
        """
        low = isinstance(cap, Real) and cap <= 2 * self.first.ranks.draws
        thorough = not (self.source.cheap or low)
        if len(self.units) > EXACT_LEVELS or focus.effects:
            return Looks(self.source, self.units, focus, thorough)
        return self._for_any_decision if thorough else self

    @cached_property
    def _for_any_decision(self) -> "Looks":
        return Looks(self.source, self.units, thorough=True)

    @cached_property
    def first(self) -> Look:
        return next(iter(self))

    def __iter__(self) -> Iterator[Look]:
        """From the first look that is precise enough for a table, for as long as draws last."""
        refining = self.source.cheap and not self.source.final
        for doubling in count():
            look = self._look(doubling)
            affordable = look.ranks.draws * len(self.units) <= MAX_REFINED_VALUES / 2
            rough = not _precise(look, self.source.tolerance)
            refining = refining and doubling < MAX_REFINEMENTS and affordable and rough
            if not refining:
                yield look
            if self.source.final:
                return

    def chunks(self) -> Iterator[Floats]:
        """The draws of round 0."""
        for batch in self.source.batches(0, thorough=False):
            yield from self._selected(batch)

    def _look(self, doubling: int) -> Look:
        if doubling not in self._taken:
            self._taken[doubling] = self._doubled(self._taken.get(doubling - 1), doubling)
        return self._taken[doubling]

    def _doubled(self, earlier: Look | None, doubling: int) -> Look:
        total, counter = earlier, self._counter
        rounds = range(2**doubling // 2, 2**doubling)
        with progress(not self.source.quiet) as report:
            for number in rounds:
                batches = self.source.batches(number, self._thorough)
                looks = thread_map(lambda b: counter.count(self._selected(b), earlier), batches)
                for done, look in enumerate(looks, start=1):
                    total = total + look if total else look
                    share = (number + done / len(batches)) / rounds.stop
                    report(f"Ranking {total.ranks.draws:,} draws", share)
        assert total is not None
        return total

    def _selected(self, batch: Chunks) -> Iterator[Floats]:
        return (chunk[:, self._columns] for chunk in batch())

    @cached_property
    def _counter(self) -> Counter:
        pilot = self.source.pilot()[:, self._columns]
        return Counter(pilot, self.source.classes[self.units], self.focus)


def _precise(look: Look, tolerance: float) -> bool:
    """Whether every expected rank has a Monte Carlo error within `tolerance` (0.01 + 0.0004 N)."""
    error = look.ranks.error
    return bool(error.max() <= tolerance * (0.01 + 0.0004 * len(error)))
