"""The fast sampler: independence Metropolis, for models with a handful of free parameters.

Proposals do not depend on where a chain is, so all of them are evaluated in one batch.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from ermodel.arrays import Arrays, Floats, Ints
from ermodel.parallel import serial_blas
from ermodel.sampling.sampler import Run, Sampler, Tick
from ermodel.sampling.settings import Settings


class Metropolis(Sampler):
    name = "metropolis"

    def __init__(self, model: Callable[[], Any], batch: int, settings: Settings) -> None:
        super().__init__(settings)
        self._model = model
        self._batch = batch

    @cached_property
    def _density(self) -> Any:
        from ermodel.sampling.density import Density

        return Density(self._model(), self._batch)

    def start(self, rng: np.random.Generator) -> Arrays:
        from ermodel.sampling.proposal import fit_proposal

        density = self._density
        with serial_blas():
            proposal = fit_proposal(density, density.size, rng)
        points = proposal.draw(self.settings.chains, rng, widen=3)
        for chain, start in enumerate(self.settings.initial_values):
            points[chain] = density.moved(points[chain], start)
        state = {**vars(proposal), "points": points}
        warm_up = self.settings.tune // 10
        return self.run(state, warm_up, rng, lambda _: None).state if warm_up else state

    def resumed(self, run: Run, rng: np.random.Generator) -> Arrays:
        """Start afresh unless the stored points still stand for the last draws."""
        points, density = run.state["points"], self._density
        ends = density.values(points) if points.shape[1] == density.size else {}
        same = ends.keys() == run.values.keys() and all(
            np.allclose(end, run.values[name][:, -1]) for name, end in ends.items()
        )
        return run.state if same else self.start(rng)

    def run(self, state: Arrays, draws: int, rng: np.random.Generator, tick: Tick) -> Run:
        from ermodel.sampling.proposal import Proposal

        proposal = Proposal(state["shares"], state["centres"], state["roots"])
        points, logp, accepted = [], [], []
        with serial_blas():
            for chain, current in enumerate(state["points"]):
                candidates = np.vstack([current, proposal.draw(draws, rng)])
                density = self._density(candidates)
                visited = _walk(density - proposal.log_density(candidates), rng)
                points.append(candidates[visited])
                logp.append(density[visited])
                accepted.append(visited == np.arange(1, draws + 1))
                tick((chain + 1) / len(state["points"]))
        values = self._density.values(np.concatenate(points))
        return Run(
            {name: v.reshape(len(points), draws, *v.shape[1:]) for name, v in values.items()},
            {"lp": np.array(logp), "accepted": np.array(accepted)},
            {**state, "points": np.array([chain[-1] for chain in points])},
        )


def _walk(log_weights: Floats, rng: np.random.Generator) -> Ints:
    """Which candidate the chain is at after each step. Candidate 0 is where it starts."""
    weights = log_weights.tolist()
    slack = rng.standard_exponential(len(weights) - 1).tolist()
    at, visited = 0, []
    for candidate, allowance in enumerate(slack, start=1):
        if weights[candidate] + allowance > weights[at]:
            at = candidate
        visited.append(at)
    return np.array(visited)
