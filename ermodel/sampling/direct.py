"""Independent draws, for methods that need no Markov chain."""

from collections.abc import Callable

import numpy as np

from ermodel.arrays import Arrays
from ermodel.sampling.sampler import Run, Sampler, Tick
from ermodel.sampling.settings import Settings


class Direct(Sampler):
    name = "direct"
    markov = False

    def __init__(
        self, draw: Callable[[int, np.random.Generator], Arrays], settings: Settings
    ) -> None:
        super().__init__(settings)
        self.draw = draw

    def start(self, rng: np.random.Generator) -> Arrays:
        return {}

    def run(self, state: Arrays, draws: int, rng: np.random.Generator, tick: Tick) -> Run:
        chains = self.settings.chains
        values = self.draw(chains * draws, rng)
        return Run({k: v.reshape(chains, draws, *v.shape[1:]) for k, v in values.items()}, {}, {})
