"""What a study is made of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

# A figure for each (method, measure). NaN leaves the replicate out of that figure's mean.
Scores = dict[tuple[str, str], float]


@dataclass(frozen=True)
class Arm:
    """One way of scoring one scenario.

    `score(seed, **scenario)` simulates a replicate and scores it; it must be a module's own
    function, so that other processes can find it. Arms of one scenario get the same seeds.
    """

    score: Callable[..., Scores]
    scenario: Mapping[str, str | float]
    one_in: int = 1  # a slow arm takes only this fraction of the replicates

    def replicates(self, wanted: int) -> int:
        return wanted // self.one_in


@dataclass(frozen=True)
class Study:
    arms: Sequence[Arm]
    replicates: int  # of each scenario, by default
    # Adds to an arm's means any figure that needs all of them, such as a test.
    conclude: Callable[[pd.DataFrame], pd.DataFrame] = lambda means: means


def beside(seed: np.random.SeedSequence) -> np.random.Generator:
    """Random numbers for the methods, independent of those that `seed` gives the simulator."""
    return np.random.default_rng(
        np.random.SeedSequence(seed.entropy, spawn_key=(*seed.spawn_key, 0))
    )
