"""Ever closer approximations of a posterior's ranks and effects, each on twice the draws."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, count

import numpy as np

from ermodel.arrays import Ints
from ermodel.families.draws import Draws
from ermodel.progress import progress
from ermodel.ranks.positions import ControlledRanks, Lattice, Ranks
from ermodel.ranks.rounds import Estimate, Round, Statistics, pooled
from ermodel.ranks.tally import Tally, mean_statistic
from ermodel.sampling.stream import Stream

KEPT_VALUES = 10_000_000  # in memory, or the first round if that is larger
TABLE_DRAWS, TABLE_VALUES = 4_000, 1_000_000  # a table rests on at least one or the other
LATTICE_DRAWS = 200
CONTROLLED_UNITS = 512  # beyond which a control variate pays for itself


@dataclass(frozen=True)
class Approximation:
    ranks: Tally
    effects: Tally
    lattice: Lattice  # on which `effects` has its positions
    sufficient: bool  # whether it is as precise as the table
    source: "Approximations"

    def with_means(self, means: Estimate) -> "Approximation":
        return replace(self, ranks=self.ranks.with_means(means))


class Approximations:
    """Of some or all of a stream's units, which are ranked among themselves."""

    def __init__(self, stream: Stream, quiet: bool, units: Ints | None = None) -> None:
        self.stream, self.quiet = stream, quiet
        self.units = np.arange(len(stream.classes)) if units is None else units
        self.classes = np.unique(stream.classes[self.units], return_inverse=True)[1]
        self._rounds: dict[int, Round] = {}

    def among(self, units: Ints) -> "Approximations":
        """For these units alone, in rising order."""
        same = np.array_equal(units, self.units)
        return self if same else Approximations(self.stream, self.quiet, units)

    def without_table(self) -> "Approximations":
        """For a verdict whose figures are not shown, and so need no precision of their own."""
        rough = Approximations(self.stream, self.quiet, self.units)
        rough._rounds, rough._table_stage = self._rounds, 0
        return rough

    @cached_property
    def table(self) -> Approximation:
        """The approximation that a ranking's table shows."""
        return self._at(self._table_stage, {})

    def refined(self, in_memory: bool = False) -> Iterator[Approximation]:
        """A rough one first. Each later one measures, in one pass, what was asked of the last."""
        asked: Statistics = {}
        for stage in chain([0], count(max(self._table_stage, 1))):
            numbers = self.stream.rounds(stage)
            if not numbers:
                return
            if in_memory and stage > self._table_stage and not self._fits(numbers[-1]):
                return
            self._measure(stage, asked)
            yield (closer := self._at(stage, asked))
            asked = closer.ranks.asked | closer.effects.asked

    def rounds(self, stage: int) -> list[Round]:
        for number in self.stream.rounds(stage):
            if number not in self._rounds:
                self._rounds[number] = Round(
                    self.stream.batches(number, self.units),
                    self.stream.draws(number),
                    self.classes,
                    kept=self._fits(number),
                )
        return [self._rounds[number] for number in self.stream.rounds(stage)]

    def rounds_with(self, draws: float) -> list[Round]:
        """The table's rounds, or enough for so many draws if those are cheap to come by."""
        stage = self._table_stage
        while self._draws(stage) < draws and self.stream.is_cheap(stage + 1):
            stage += 1
        return self.rounds(stage)

    def _at(self, stage: int, asked: Statistics) -> Approximation:
        """Mean positions are the table's, unless they were `asked` for and can now be bettered."""

        def tally(positions: Ranks | Lattice, exact: Round | None, means: Estimate | None) -> Tally:
            if exact:
                return Tally(positions, [exact], exact, None, self.stream.marginal_error)
            rounds, (first,) = self.rounds(stage), self.rounds(0)
            wanted = mean_statistic(positions).keys() <= asked.keys()
            of_means = rounds if wanted else self.rounds(self._table_stage)
            return Tally(positions, rounds, first, means or of_means, self.stream.floor)

        ranks = tally(self._ranks, None, self._closed_form)
        effects = tally(self._lattice, self._exact_effects, None)
        return Approximation(ranks, effects, self._lattice, stage >= self._table_stage, self)

    def _measure(self, stage: int, statistics: Statistics) -> None:
        with progress(not self.quiet) as report:
            for own in self.rounds(stage):
                own.remember(statistics, report)

    def _fits(self, number: int) -> bool:
        """Whether this round is kept in memory, with all before it."""
        so_far = sum(map(self.stream.draws, range(number + 1))) * len(self.units)
        return number == 0 or so_far <= KEPT_VALUES

    def _draws(self, stage: int) -> int:
        return sum(map(self.stream.draws, self.stream.rounds(stage)))

    @cached_property
    def _table_stage(self) -> int:
        """The first at which every expected rank has an error within 0.01 + 0.0004 N."""
        size, means = len(self.units), {} if self._closed_form else mean_statistic(self._ranks)
        means |= {} if self._exact_effects else mean_statistic(self._lattice)
        for stage in count():
            self._measure(stage, means)
            rounds = self.rounds(stage)
            error = Tally(self._ranks, rounds, rounds[0], self._closed_form).error.max()
            enough = self._draws(stage) >= min(TABLE_DRAWS, TABLE_VALUES / size)
            if (enough and error <= 0.01 + 0.0004 * size) or not self.stream.for_table(stage + 1):
                break
        return stage

    @cached_property
    def _closed_form(self) -> Estimate | None:
        return self.expected_ranks(sharp=False)

    def expected_ranks(self, sharp: bool) -> Estimate | None:
        """In closed form, if the stream has one."""
        if (found := self.stream.expected_ranks(self.units, sharp)) is None:
            return None
        return Estimate(pooled(found[0], self.classes), np.full(len(self.units), found[1]))

    @cached_property
    def _marginals(self) -> Draws | None:
        return self.stream.marginals(self.units)

    @cached_property
    def _exact_effects(self) -> Round | None:
        marginals = self._marginals
        return Round([lambda: [marginals]], 1, self.classes, kept=True) if marginals else None

    @cached_property
    def _ranks(self) -> Ranks:
        marginals = self._marginals
        if marginals is None or len(self.units) <= CONTROLLED_UNITS:
            return Ranks(len(self.units))
        each = [chunk.thresholds.reshape(len(chunk.rows), -1) for chunk in self.rounds(0)[0]]
        typical = np.vstack(each).mean(axis=0)
        return ControlledRanks(len(self.units), marginals, typical)

    @cached_property
    def _lattice(self) -> Lattice:
        (first,) = self.rounds(0)
        step = -(-first.draws // LATTICE_DRAWS)
        return Lattice.covering(np.vstack([chunk.rows[::step] for chunk in first]))
