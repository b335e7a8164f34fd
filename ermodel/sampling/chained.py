"""The stream of a model that only Markov chains can integrate, or of draws made elsewhere."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ermodel.arrays import Ints
from ermodel.families.base import Model
from ermodel.families.draws import Draws
from ermodel.progress import progress
from ermodel.sampling.extension import Chains
from ermodel.sampling.sampler import Run, Sampler
from ermodel.sampling.stream import TABLE_WORK, Batch, Stream

CHAIN_STREAM, EFFECT_STREAM = 1, 2  # the numbers of the seed's random streams
BATCHES = 32  # in a round, if the chains mix well enough
BATCH_ESS = 12  # the effective draws that a batch needs to be nearly independent of the next
ROUND_VALUES, FIRST_VALUES, FIRST_DRAWS = 60_000_000, 2_000_000, 1_000


class Chained(Stream):
    """Each batch is a stretch of one chain, and later rounds run the chains on.

    If the effects are drawn given the chains, round 0 is a thin sample of the stored draws, which
    round 1 replaces with many repeats of them all. Without a `sampler` there is round 0 alone.
    """

    seeded = True

    def __init__(self, model: Model, chains: Chains, sampler: Sampler | None) -> None:
        super().__init__(model)
        self._sampler, self._runs = sampler, [chains.run]
        self._thin_first = model.repeats > 1
        count, self._length = chains.run.shape
        affordable = min(chains.diagnostics.ess_bulk / BATCH_ESS, BATCHES) // count
        self._stretches = int(np.clip(affordable, -(-4 // count), self._length))
        self._rows = count * self._length

    def cap(self, units: int) -> float:
        """Lower than elsewhere, since every doubling takes NUTS as long as all before it."""
        return 1e5 * min(1, 100 / units) if self._thin_first else 1e6 * min(1, 500 / units)

    def rounds(self, stage: int) -> range:
        if stage == 0 or self._sampler is None:
            return range(stage == 0)
        return range(1, 2 ** (stage - 1) + 1) if self._thin_first else range(2**stage)

    def is_cheap(self, stage: int) -> bool:
        return stage <= self._thin_first

    def for_table(self, stage: int) -> bool:
        return self.is_cheap(stage) and self.draws(0) * len(self.classes) <= TABLE_WORK

    def draws(self, number: int) -> int:
        step, repeats = self._thinning(number)
        return repeats * sum(len(rows[::step]) for rows in self._stretched())

    def batches(self, number: int, units: Ints) -> list[Batch]:
        self._run(number)  # before the threads begin
        return [partial(self._batch, number, n, units) for n in range(len(self._stretched()))]

    def _batch(self, number: int, batch: int, units: Ints) -> Iterator[Draws]:
        (step, repeats), stretch = self._thinning(number), self._stretched()[batch]
        picked = slice(stretch[0], stretch[-1] + 1, step)
        rows = {name: values[picked] for name, values in self._run(number).flat().items()}
        sampler = self._sampler
        rng = sampler.settings.rng(EFFECT_STREAM, number, batch) if sampler else None
        weights = np.ones(len(stretch[::step]))
        return self._given_rows(rows, weights, repeats, units, np.random.default_rng(rng))

    def _stretched(self) -> list[Ints]:
        chains = np.arange(self._rows).reshape(-1, self._length)
        return [part for chain in chains for part in np.array_split(chain, self._stretches)]

    def _thinning(self, number: int) -> tuple[int, int]:
        """Every how-manieth row a round takes, and how many draws of the effects for each."""
        if number == 0 and self._thin_first:
            return int(max(1, self._rows // max(FIRST_VALUES / len(self.classes), FIRST_DRAWS))), 1
        repeats = (
            min(ROUND_VALUES / self.model.work, ROUND_VALUES / 8 / len(self.classes)) // self._rows
        )
        return 1, int(np.clip(repeats, 1, self.model.repeats))

    def _run(self, number: int) -> Run:
        wanted, sampler = max(number - self._thin_first, 0), self._sampler
        while sampler and len(self._runs) <= wanted:
            turn, rng, last = len(self._runs), sampler.settings.rng, self._runs[-1]
            state = sampler.resumed(last, rng(CHAIN_STREAM, 0)) if turn == 1 else last.state
            with progress(not sampler.settings.quiet) as report:
                tick = partial(report, f"Sampling on to settle the decision, round {turn}")
                self._runs.append(sampler.run(state, self._length, rng(CHAIN_STREAM, turn), tick))
        return self._runs[wanted]
