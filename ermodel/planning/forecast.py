"""What a call will come to, from simulated calls whose noise is known."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from ermodel.arrays import Floats, Ints
from ermodel.planning.allocation import Doubt, allocate

FIRST_REVIEWS = 2  # of every proposal: with one, leniency cannot be told from quality
SIMULATED_PROPOSALS, FEWEST_CALLS, MOST_CALLS = 40_000, 4, 600
BISECTIONS = 14


def round_sizes(proposals: int, reviews: int, rounds: int) -> list[int]:
    """The reviews in each round, for an average of `reviews` a proposal."""
    first = proposals * (reviews if rounds == 1 else min(reviews, FIRST_REVIEWS))
    shares = np.arange(rounds + 1, 2, -1).cumsum()  # fewer are in doubt each time: 4 to 3 in two
    ends = np.rint((proposals * reviews - first) * shares / shares.max(initial=1)).astype(int)
    return [first, *filter(None, np.diff(ends, prepend=0).tolist())]


@dataclass(frozen=True, eq=False)
class Calls:
    """Simulated calls as (calls, proposals), in units of the spread of true quality."""

    places: int
    prior: float  # the variance of one review, which is also the prior's worth in reviews
    quality: Floats
    reviews: Ints
    totals: Floats  # of each proposal's grades

    @classmethod
    def unread(
        cls, proposals: int, places: int, prior: float, rng: np.random.Generator, calls: int = 0
    ) -> "Calls":
        calls = calls or int(np.clip(SIMULATED_PROPOSALS // proposals, FEWEST_CALLS, MOST_CALLS))
        quality = rng.normal(size=(calls, proposals))
        return cls(places, prior, quality, np.zeros(quality.shape, dtype=int), 0 * quality)

    def in_rounds(self, sizes: list[int], rng: np.random.Generator) -> "Calls":
        """After a first round that is spread evenly, and others that go where they gain most."""
        calls = self._read(np.full(self.quality.shape, sizes[0] // self.quality.shape[1]), rng)
        for size in sizes[1:]:
            each = zip(calls._chances(calls.places), calls.reviews, strict=True)
            more = [allocate(Doubt(chance, seen, self.prior), size) for chance, seen in each]
            calls = calls._read(np.array(more), rng)
        return calls

    def wrong_awards(self) -> Floats:
        """In each call, the expected number if the best by their grades are funded."""
        best = np.argsort(-self._mean, axis=1)[:, : self.places]
        missed = 1 - ndtr((self._mean - self._line(self.places)[0]) / self._sd)
        return np.asarray(np.take_along_axis(missed, best, axis=1).sum(axis=1))

    def lottery(self, width: float) -> Floats:
        """In each call, how many have a rank interval of that `width` across the funding line."""
        last = np.argsort(-self._mean, axis=1)[:, [self.places - 1]]
        mean, sd = (np.take_along_axis(own, last, axis=1) for own in (self._mean, self._sd))
        expected_rank = 0.5 + ndtr((self._mean - mean) / np.hypot(self._sd, sd)).sum(axis=1)
        ahead = self._chances(np.floor(expected_rank)[:, None])
        np.put_along_axis(ahead, last, 0.5, axis=1)  # the line is this proposal's own rank
        left = ahead >= (1 - width) / 2
        in_lottery = (left & (ahead < (1 + width) / 2)).sum(axis=1)
        return np.where(left.sum(axis=1) > self.places, in_lottery, 0.0)

    @property
    def _mean(self) -> Floats:
        return self.totals / (self.prior + self.reviews)

    @property
    def _sd(self) -> Floats:
        return np.sqrt(self.prior / (self.prior + self.reviews))

    def _read(self, more: Ints, rng: np.random.Generator) -> "Calls":
        totals = self.totals + rng.normal(more * self.quality, np.sqrt(more * self.prior))
        return Calls(self.places, self.prior, self.quality, self.reviews + more, totals)

    def _chances(self, rank: Floats | int) -> Floats:
        line, sd = self._line(rank)
        return np.asarray(ndtr((self._mean - line) / sd))

    def _line(self, rank: Floats | int) -> tuple[Floats, Floats]:
        """The quality that so many are expected to pass, and each proposal's SD about it."""
        mean, sd = self._mean, self._sd
        line, step = np.zeros((len(mean), 1)), 2.0
        for _ in range(BISECTIONS):
            passing = ndtr((mean - line) / sd).sum(axis=1, keepdims=True)
            line, step = line + np.where(passing > rank, step, -step), step / 2
        return line, sd
