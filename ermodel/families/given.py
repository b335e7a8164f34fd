"""The model for draws that were made elsewhere."""

from dataclasses import dataclass

import numpy as np

from ermodel.arrays import Arrays, Floats
from ermodel.families.base import Model, Summary
from ermodel.tables.draws import Given
from ermodel.tables.scale import Best


class GivenDraws(Model):
    """The stored draws, `theta`, are the effects, and there can be no more of them."""

    sampler = "direct"
    repeats = 1
    final = True

    def __init__(self, data: Given) -> None:
        self.data, self.sign = data, 1 if data.best == "high" else -1
        self.classes = np.unique(data.twin, return_inverse=True)[1]
        self.dims = {"theta": ("unit",)}

    def effects(self, sampled: Arrays, repeats: int, rng: np.random.Generator) -> Floats:
        return sampled["theta"]

    def estimates(self, summary: Summary) -> Arrays:
        data, sign = self.data, self.sign
        low, high = np.sort(sign * data.interval, axis=0)
        return {
            **{"effect": sign * data.mean, "effect_low": low, "effect_high": high},
            "estimate": data.mean,
            **{"estimate_low": data.interval[0], "estimate_high": data.interval[1]},
        }


@dataclass(frozen=True)
class GivenSpec:
    def build(self, data: Given) -> Model:
        return GivenDraws(data)

    def best(self, data: Given) -> Best:
        return data.best

    def columns(self, data: Given) -> Arrays:
        return {"raw": data.mean} | ({} if data.size is None else {"size": data.size})

    def describe(self, data: Given) -> list[str]:
        return [
            "No more values can be simulated, so what these leave unsettled is marked borderline."
        ]
