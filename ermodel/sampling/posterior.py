"""A fitted model as an endless, repeatable stream of draws."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial

import numpy as np

from ermodel.arrays import Arrays, Floats
from ermodel.models.base import Model
from ermodel.parallel import thread_map
from ermodel.sampling.direct import Direct
from ermodel.sampling.extension import Chains, converge
from ermodel.sampling.metropolis import Metropolis
from ermodel.sampling.nuts import Nuts
from ermodel.sampling.sampler import Run, Sampler
from ermodel.sampling.settings import Settings

# The numbers of the random streams; 0 is the fit's own.
CHAIN_STREAM, EFFECT_STREAM, PILOT_STREAM, PARAMETER_STREAM, PREDICTION_STREAM = range(1, 6)
BATCHES = 32  # in a round, if the chains mix well enough
BATCH_ESS = 12  # the effective draws that a batch needs to be nearly independent of the next
REPEATS = 8  # draws of the effects for each draw of a cheap sampler, where they can be afforded
UNITS_PER_REPEAT = 400
CHUNK = 200_000  # values drawn at once, to stay in the cache
CHUNK_ROWS = 64  # but enough draws to stratify


class Posterior:
    """Round 0 of the stream uses the stored chains, and each later round runs them on.

    So the stream follows from the model, the stored arrays and the settings alone. Without
    `chains`, the model is fitted. A `final` model has no round but the first.
    """

    def __init__(self, model: Model, settings: Settings, chains: Chains | None = None) -> None:
        nuts = (chains.diagnostics.sampler if chains else settings.sampler) == "nuts"
        if model.fallback and (nuts or settings.initial_values):
            model = model.fallback
        sampler = _choose_sampler(model, settings, nuts)
        if chains is None:
            fast = isinstance(sampler, Metropolis)
            chains = converge(sampler, replaceable=fast)
            rounds = chains.diagnostics.rounds
            if fast and (rounds[-1].hopeless or not model.trusts(chains.run.flat())):
                model = model.fallback or model
                sampler = _choose_sampler(model, settings, nuts=True)
                chains = converge(sampler, earlier=rounds)
        self.model, self.settings, self.chains, self._sampler = model, settings, chains, sampler
        self.classes, self.final, self.tolerance = model.classes, model.final, model.tolerance
        self.cheap, self.quiet = sampler.cheap, settings.quiet
        self._states: list[Arrays] = []

    def pilot(self) -> Floats:
        """A few hundred draws of the effects from all over the chains."""
        sampled = self.chains.run.flat()
        total = int(np.prod(self.chains.run.shape))
        rows = np.linspace(0, total - 1, min(total, 101)).astype(int)
        picked = {name: values[rows] for name, values in sampled.items()}
        return self.model.effects(picked, 1, self.settings.rng(PILOT_STREAM))

    def batches(self, number: int, thorough: bool) -> list[Callable[[], Iterator[Floats]]]:
        """Round `number`. Each batch is a stretch of one chain, and yields chunks of effects."""
        run = self._run(number)
        chains, draws = run.shape
        # The same in every round, so that the batches' scatter weighs the rounds as their draws do.
        affordable = self.chains.diagnostics.ess_bulk / (BATCH_ESS * self._reuse)
        stretches = int(np.clip(min(affordable, BATCHES) // chains, -(-4 // chains), draws))
        rows = np.arange(chains * draws).reshape(chains, draws)
        parts = [part for chain in rows for part in np.array_split(chain, stretches)]
        sampled, repeats = run.flat(), self._repeats(thorough) * (self._reuse if number else 1)
        return [
            partial(self._effects, sampled, part[0], part[-1] + 1, (number, batch), repeats)
            for batch, part in enumerate(parts)
        ]

    def parameters(self) -> Arrays:
        """Every parameter as (chain, draw, ...), one draw for each of the stored ones."""
        run = self.chains.run
        total = int(np.prod(run.shape))
        chunks = list(self._chunks(run.flat(), 0, total, 1))

        def draw(number: int) -> Arrays:
            rng = self.settings.rng(PARAMETER_STREAM, number)
            return self.model.parameters(chunks[number], rng)

        whole: Arrays = {}
        row = 0
        for chunk in thread_map(draw, range(len(chunks))):
            rows = len(chunk["theta"])
            for name, values in chunk.items():
                if name not in whole:
                    whole[name] = np.empty((total, *values.shape[1:]), values.dtype)
                whole[name][row : row + rows] = values
            row += rows
        return {name: v.reshape(*run.shape, *v.shape[1:]) for name, v in whole.items()}

    def _run(self, number: int) -> Run:
        if number == 0:
            return self.chains.run
        if not self._states:
            first = self._sampler.resumed(self.chains.run, self.settings.rng(CHAIN_STREAM, 0))
            self._states.append(first)
        rng = self.settings.rng(CHAIN_STREAM, number)
        draws = self.chains.run.shape[1] // self._reuse
        run = self._sampler.run(self._states[number - 1], draws, rng, lambda _: None)
        self._states[number : number + 1] = [run.state]
        return run

    def _effects(
        self, sampled: Arrays, begin: int, end: int, stream: tuple[int, int], repeats: int
    ) -> Iterator[Floats]:
        rng = self.settings.rng(EFFECT_STREAM, *stream)
        for chunk in self._chunks(sampled, begin, end, repeats):
            yield self.model.effects(chunk, repeats, rng)

    def _repeats(self, thorough: bool) -> int:
        """Draws of the effects for each sampled draw.

        More where sampling is the dearer part, and there more still when settling a decision.
        """
        if not self.model.conditional:
            return 1
        budget, most = (6e6, REPEATS) if self.cheap else (40e6, 64)
        # When settling, any further round of NUTS would cost more than dear effects do.
        work = len(self.classes) if thorough else self.model.work
        repeats = max(1, int(budget / (work * np.prod(self.chains.run.shape))))
        return min(repeats * (6 if thorough else 1), most)

    @cached_property
    def _reuse(self) -> int:
        """Later rounds run the chains this many times less far, and repeat as many times more.

        That pays where so many units fix the sampled values that the effects' own noise is most
        of the error. How well the spread is known tells how many informative units there are.
        """
        fast = isinstance(self._sampler, Metropolis)
        spread = self.model.spread(self.chains.run.flat()) if fast else None
        if spread is None or not self.chains.diagnostics.converged:
            return 1
        informative = float(spread.mean() ** 2 / (2 * spread.var()))
        return max(1, int(min(informative / UNITS_PER_REPEAT, REPEATS)) // self._repeats(False))

    def _chunks(self, sampled: Arrays, begin: int, end: int, repeats: int) -> Iterator[Arrays]:
        most = min(max(CHUNK // (len(self.classes) * repeats), CHUNK_ROWS), self.model.batch)
        for rows in np.array_split(np.arange(begin, end), -(-(end - begin) // most)):
            yield {name: values[rows[0] : rows[-1] + 1] for name, values in sampled.items()}


def _choose_sampler(model: Model, settings: Settings, nuts: bool) -> Sampler:
    if model.sampler == "direct":
        return Direct(model.independent, settings)
    if nuts or model.sampler == "nuts":
        return Nuts(lambda: model.pymc, settings, model.traps)
    return Metropolis(lambda: model.pymc, model.batch, settings)
