"""A round of draws in independent batches, and the means of statistics over it."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ermodel.arrays import Floats, Ints
from ermodel.families.draws import Draws
from ermodel.parallel import thread_map
from ermodel.progress import Report, silent
from ermodel.ranks.spans import Spans, rank


class Chunk:
    """Draws that fit in memory, sorted and ranked only if a statistic asks for that."""

    def __init__(self, draws: Draws) -> None:
        self.effects, self.given = draws.effects, draws.given
        self.rows = draws.effects.reshape(-1, draws.effects.shape[-1])
        self.weights = np.broadcast_to(draws.weights, draws.effects.shape[:-1]).ravel()

    @cached_property
    def spans(self) -> Spans:
        return rank(self.rows)

    @cached_property
    def thresholds(self) -> Floats:
        """Column r is each draw's r-th largest effect, from +inf at 0 to -inf after the last."""
        padded = np.empty((*self.effects.shape[:-1], self.effects.shape[-1] + 2))
        padded[..., 0], padded[..., -1] = np.inf, -np.inf
        padded[..., -2:0:-1] = np.sort(self.effects)
        return padded


Statistic = Callable[[Chunk], Floats | Ints]  # a value for each unit in each draw
Statistics = dict[Hashable, Statistic]  # by the names under which a round remembers them


@dataclass(frozen=True)
class Estimate:
    """A mean for each unit, with its numerical standard error."""

    mean: Floats
    error: Floats

    @classmethod
    def combined(cls, estimates: Sequence["Estimate"], draws: Sequence[int]) -> "Estimate":
        """Of independent rounds with so many draws each."""
        shares = np.divide(draws, sum(draws))
        variance = shares**2 @ np.square([own.error for own in estimates])
        return cls(shares @ np.array([own.mean for own in estimates]), np.sqrt(variance))


class Round:
    """The scatter between batches gives each mean's error, any autocorrelation included.

    A batch yields the same draws whenever it is called, so a round that is too large to be `kept`
    in memory draws them again. Units of one class are pooled, which makes their figures identical.
    """

    def __init__(
        self,
        batches: Sequence[Callable[[], Iterable[Draws]]],
        draws: int,
        classes: Ints,
        kept: bool,
    ) -> None:
        self.batches, self.draws, self.classes, self.kept = batches, draws, classes, kept
        self._held: dict[int, list[Chunk]] = {}
        self._known: dict[Hashable, Estimate] = {}

    def chunks(self, batch: int) -> Iterable[Chunk]:
        if batch not in self._held:
            chunks = map(Chunk, self.batches[batch]())
            if not self.kept:
                return chunks
            self._held[batch] = list(chunks)
        return self._held[batch]

    def __iter__(self) -> Iterator[Chunk]:
        for chunks in thread_map(lambda batch: list(self.chunks(batch)), range(len(self.batches))):
            yield from chunks

    def remember(self, statistics: Statistics, report: Report = silent) -> list[Estimate]:
        """The statistics' means, in one pass over the draws for those that are not yet known."""
        if new := [key for key in statistics if key not in self._known]:
            found = self.measure([statistics[key] for key in new], report=report)
            self._known.update(zip(new, found, strict=True))
        return [self._known[key] for key in statistics]

    def measure(
        self, statistics: list[Statistic], units: Ints | None = None, report: Report = silent
    ) -> list[Estimate]:
        """The statistics' means. If they cover only some `units`, those are whole classes."""
        classes = self.classes if units is None else self.classes[units]
        return self._measure(statistics, classes, report)

    def means(self, statistic: Statistic, count: int) -> Estimate:
        """Of a statistic with so many values in each draw, which are not those of units."""
        return self._measure([statistic], np.arange(count), silent)[0]

    def _measure(
        self, statistics: list[Statistic], classes: Ints, report: Report
    ) -> list[Estimate]:
        def totals(batch: int) -> tuple[float, Floats]:
            weight, sums = 0.0, np.zeros((len(statistics), len(classes)))
            for chunk in self.chunks(batch):
                weight += chunk.weights.sum()
                for row, statistic in zip(sums, statistics, strict=True):
                    row += chunk.weights @ statistic(chunk).reshape(-1, len(classes))
            return weight, sums

        parts = []
        for part in thread_map(totals, range(len(self.batches))):
            parts.append(part)
            report(
                f"Refining the ranks with {self.draws:,} simulations",
                len(parts) / len(self.batches),
            )
        weights, sums = (np.array(own) for own in zip(*parts, strict=True))
        sums = pooled(sums, classes)
        mean = sums.sum(axis=0) / weights.sum()
        gaps = (sums - weights[:, None, None] * mean) / weights.sum()
        error = np.sqrt(np.square(gaps).sum(axis=0) * len(parts) / max(len(parts) - 1, 1))
        return [Estimate(*own) for own in zip(mean, error, strict=True)]


def pooled(values: Floats, classes: Ints) -> Floats:
    """The values along the last axis, each replaced by the mean of its class."""
    sizes = np.bincount(classes)
    if sizes.max() == 1:
        return values
    totals = np.zeros((len(sizes), *values.shape[:-1]))
    np.add.at(totals, classes, np.moveaxis(values, -1, 0))
    return np.asarray(np.moveaxis(totals[classes], 0, -1) / sizes[classes])
