"""The model for data that hold no difference between the units."""

import numpy as np

from ermodel.arrays import Arrays, Floats
from ermodel.families.base import Model


class Tied(Model):
    """Every effect is zero, so all units tie in every draw."""

    sampler = "direct"
    repeats = 1

    def __init__(self, units: int) -> None:
        self.classes = np.zeros(units, dtype=int)

    def independent(self, count: int, rng: np.random.Generator) -> Arrays:
        return {"tau": np.zeros(count)}

    def effects(self, sampled: Arrays, repeats: int, rng: np.random.Generator) -> Floats:
        return np.zeros((repeats * len(sampled["tau"]), len(self.classes)))
