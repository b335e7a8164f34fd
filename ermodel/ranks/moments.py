"""A running mean with its Monte Carlo error, by the method of batch means."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ermodel.arrays import Floats


@dataclass(frozen=True)
class Moments:
    """The mean over batches of draws, and how far the batches' own means scatter about it.

    Batches are long stretches of a chain, so their scatter includes its autocorrelation.
    """

    mean: Floats
    draws: int
    batches: int = 1
    scatter: Floats | float = 0.0

    def __add__(self, other: Self) -> "Moments":
        # Merging by differences keeps the error of a constant at exactly zero.
        draws = self.draws + other.draws
        gap = other.mean - self.mean
        mean = self.mean + gap * (other.draws / draws)
        gap *= gap
        gap *= self.draws * other.draws / draws
        gap += self.scatter
        gap += other.scatter
        return Moments(mean, draws, self.batches + other.batches, gap)

    def __getitem__(self, index: object) -> "Moments":
        scatter = np.broadcast_to(self.scatter, self.mean.shape)
        return Moments(self.mean[index], self.draws, self.batches, scatter[index])  # type: ignore[call-overload]

    @property
    def error(self) -> Floats:
        variance = self.scatter / (max(self.batches - 1, 1) * self.draws)
        return np.broadcast_to(np.sqrt(variance), self.mean.shape)
