"""What the extension loop asks of a sampler, and what a sampler gives back."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from ermodel.arrays import Arrays
from ermodel.sampling.settings import Settings

Tick = Callable[[float], None]  # told the share of a run that is done


@dataclass(frozen=True, eq=False)
class Run:
    """Draws as (chain, draw, ...), and the state from which the chains go on."""

    values: Arrays
    stats: Arrays
    state: Arrays

    @property
    def shape(self) -> tuple[int, int]:
        """Chains, and draws in each."""
        chains, draws = next(iter(self.values.values())).shape[:2]
        return chains, draws

    def flat(self) -> Arrays:
        """The values as (chain * draw, ...)."""
        return {name: v.reshape(-1, *v.shape[2:]) for name, v in self.values.items()}

    def extended(self, more: Self) -> "Run":
        def join(earlier: Arrays, later: Arrays) -> Arrays:
            return {name: np.concatenate([v, later[name]], axis=1) for name, v in earlier.items()}

        return Run(join(self.values, more.values), join(self.stats, more.stats), more.state)


class Sampler(ABC):
    """All that a sampler remembers is in its state, plain arrays that can be saved."""

    name: str
    cheap = True  # whether more draws cost little
    markov = True  # whether the draws are chains, which may fail to converge

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @abstractmethod
    def start(self, rng: np.random.Generator) -> Arrays:
        """The state of dispersed chains that are ready to run."""

    @abstractmethod
    def run(self, state: Arrays, draws: int, rng: np.random.Generator, tick: Tick) -> Run:
        """Go on from `state` for `draws` draws in each chain."""

    def resumed(self, run: Run, rng: np.random.Generator) -> Arrays:
        """The state to go on from a stored run, which another release may have made."""
        return run.state

    def more_careful(self, state: Arrays) -> Arrays | None:
        """The state for a rerun after divergences, if there is any care left to take."""
        return None

    def rescued(self, state: Arrays) -> Arrays | None:
        """The state with chains moved off any peak that holds next to none of the posterior."""
        return None
