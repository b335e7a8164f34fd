"""What ranks are computed from: numbered rounds of draws, the same whenever they are asked for."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from ermodel.arrays import Arrays, Floats, Ints
from ermodel.families.base import Model
from ermodel.families.draws import Draws
from ermodel.sampling.importance import Importance, Points, fixed_rng

Batch = Callable[[], Iterator[Draws]]

BATCHES = 16  # in a round
FEW_POINTS = 32  # in a batch
CHUNK = 100_000  # values drawn at once, to stay in the cache
CHUNK_DRAWS = 32  # but enough draws to stratify
FIRST_VALUES = 400_000  # in round 0, from which quantiles are searched
TABLE_WORK = 5_000_000  # values, beyond which none are drawn for the precision of a table alone


class Stream(ABC):
    """Each round is a list of independent batches, and a stage is the rounds that count together.

    Unless a subclass says otherwise, no seed plays a part, and each round doubles the draws.
    """

    seeded = False
    can_sharpen = False  # whether `sharp` expected ranks are affordable
    fewest = 16  # draws in a batch
    most_work = 400_000_000  # values, in all rounds together

    def __init__(self, model: Model) -> None:
        self.model, self.classes = model, model.classes

    @property
    def floor(self) -> float:
        """The error of a probability that no number of draws removes."""
        return 0.0

    @property
    def marginal_error(self) -> float:
        """The error of a probability from `marginals`."""
        return 0.0

    def cap(self, units: int) -> float:
        """How many independent draws' worth settling may spend by default.

        That parts a chance from a threshold that is 0.001 away, or at 3,000 units 0.003.
        """
        return 1e7 * min(1, 1000 / units)

    def rounds(self, stage: int) -> range:
        """Those of a stage; none if there can be no such stage."""
        return range(stage + 1 if stage == 0 or self._work(stage) <= self.most_work else 0)

    def is_cheap(self, stage: int) -> bool:
        """Whether the stage may be drawn for a plot, and not only for a decision."""
        return bool(self.rounds(stage))

    def for_table(self, stage: int) -> bool:
        """Whether the stage may be drawn to make a table's expected ranks more precise."""
        return self.is_cheap(stage) and self._work(stage - 1) <= TABLE_WORK

    def _work(self, stage: int) -> int:
        return sum(map(self.draws, range(stage + 1))) * self.model.work

    def draws(self, number: int) -> int:
        wanted = np.clip(FIRST_VALUES / len(self.classes) / BATCHES, self.fewest, 512)
        return int(BATCHES * 2 ** (int(np.log2(wanted)) + max(number - 1, 0)))

    def batches(self, number: int, units: Ints) -> list[Batch]:
        return [partial(self._batch, number, batch, units) for batch in range(BATCHES)]

    def marginals(self, units: Ints) -> Draws | None:
        """Each effect's own distribution, if it is known exactly."""
        return None

    def expected_ranks(self, units: Ints, sharp: bool = False) -> tuple[Floats, float] | None:
        """The expected ranks and their error, if there is a closed form. `sharp` ones cost more."""
        return None

    @abstractmethod
    def _batch(self, number: int, batch: int, units: Ints) -> Iterator[Draws]: ...

    def _given_rows(
        self, rows: Arrays, weights: Floats, repeats: int, units: Ints, rng: np.random.Generator
    ) -> Iterator[Draws]:
        """`repeats` draws of the effects for each row of sampled values."""
        for part in chunked(self.model, len(weights), repeats):
            draws = self.model.draws({name: v[part] for name, v in rows.items()}, repeats, rng)
            draws = Draws(draws.effects, draws.given, weights[part])
            yield draws if len(units) == len(self.classes) else draws.take(units)


class Weighted(Stream):
    """The sampled values are integrated over evenly placed points, weighted by their density."""

    most_work = 30_000_000  # each value costs ten times a normal panel's

    def __init__(self, model: Model, importance: Importance) -> None:
        super().__init__(model)
        self.importance, self.fewest = importance, 32
        self._placed: dict[int, Points] = {}
        # Preparing a row costs several draws, and very many units leave the rows little to vary.
        self.fewest_rows = 32 if len(self.classes) <= 200 else 8

    def draws(self, number: int) -> int:
        """Round 0 is small, as quantiles are searched in it. The rest make full use of each row."""
        first, full = super().draws(0), BATCHES * self.fewest_rows * self.model.repeats
        return max(first, full) << (number - 1) if number else first

    def rounds(self, stage: int) -> range:
        return range(2) if stage == 1 else super().rounds(stage)

    def is_cheap(self, stage: int) -> bool:
        """Draws are dear here, so a table stops sooner than it otherwise would."""
        return stage <= 1 or self._work(stage) <= TABLE_WORK

    def for_table(self, stage: int) -> bool:
        return self.is_cheap(stage)

    def batches(self, number: int, units: Ints) -> list[Batch]:
        self._points(number)  # before the threads begin
        return super().batches(number, units)

    def _batch(self, number: int, batch: int, units: Ints) -> Iterator[Draws]:
        rows, weights = self._points(number)
        own = slice(batch * len(weights) // BATCHES, (batch + 1) * len(weights) // BATCHES)
        repeats, rng = self.draws(number) // len(weights), fixed_rng(number, batch)
        return self._given_rows(
            {n: v[own] for n, v in rows.items()}, weights[own], repeats, units, rng
        )

    def _points(self, number: int) -> Points:
        """Those of all the round's batches, whose density is quicker to evaluate at once."""
        if number not in self._placed:
            count = max(self.draws(number) // BATCHES // self.model.repeats, self.fewest_rows)
            rngs = [fixed_rng(number, batch, 1) for batch in range(BATCHES)]
            self._placed[number] = self.importance.even_points(count, rngs, count <= FEW_POINTS)
        return self._placed[number]


class Independent(Stream):
    """For methods whose sampled values can be drawn directly."""

    fewest = 128

    def _batch(self, number: int, batch: int, units: Ints) -> Iterator[Draws]:
        rng, draws = fixed_rng(number, batch), self.draws(number) // BATCHES
        return self._given_rows(self.model.independent(draws, rng), np.ones(draws), 1, units, rng)


def chunked(model: Model, rows: int, repeats: int = 1) -> Iterator[slice]:
    """Slices of the rows whose effects can be drawn at once."""
    most = min(max(CHUNK // len(model.classes), CHUNK_DRAWS, repeats) // repeats, model.batch)
    ends = np.linspace(0, rows, -(-rows // most) + 1).astype(int).tolist()
    return map(slice, ends, ends[1:])
