"""The fast sampler: independence Metropolis, for models with a handful of free parameters.

Candidates do not depend on where a chain is, so all of them are evaluated in one batch.
"""

import numpy as np

from ermodel.arrays import Arrays, Floats, Ints
from ermodel.parallel import serial_blas
from ermodel.sampling.importance import Importance
from ermodel.sampling.sampler import Run, Sampler, Tick
from ermodel.sampling.settings import Settings


class Metropolis(Sampler):
    name = "metropolis"

    def __init__(self, importance: Importance, settings: Settings) -> None:
        super().__init__(settings)
        self._importance = importance

    def start(self, rng: np.random.Generator) -> Arrays:
        density, envelope = self._importance.density, self._importance.envelope
        points = envelope.draw(self.settings.chains, rng, widen=3)
        for chain, start in enumerate(self.settings.initial_values):
            points[chain] = density.moved(points[chain], start)
        state = {"points": points}
        warm_up = self.settings.tune // 10
        return self.run(state, warm_up, rng, lambda _: None).state if warm_up else state

    def run(self, state: Arrays, draws: int, rng: np.random.Generator, tick: Tick) -> Run:
        envelope, log_density = self._importance.envelope, self._importance.density
        points, logp, accepted = [], [], []
        with serial_blas():
            for chain, current in enumerate(state["points"]):
                candidates = np.vstack([current, envelope.draw(draws, rng)])
                density = log_density(candidates)
                visited = _walk(density - envelope.log_density(candidates), rng)
                points.append(candidates[visited])
                logp.append(density[visited])
                accepted.append(visited == np.arange(1, draws + 1))
                tick((chain + 1) / len(state["points"]))
        values = log_density.values(np.concatenate(points))
        return Run(
            {name: v.reshape(len(points), draws, *v.shape[1:]) for name, v in values.items()},
            {"lp": np.array(logp), "accepted": np.array(accepted)},
            {"points": np.array([chain[-1] for chain in points])},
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
