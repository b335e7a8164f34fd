"""Weighted points that stand for a posterior with few parameters, and take no random seed."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np

from ermodel.arrays import Arrays, Floats
from ermodel.parallel import serial_blas
from ermodel.sampling.envelope import Envelope, fit_envelope

if TYPE_CHECKING:
    from ermodel.sampling.density import Density

Points = tuple[Arrays, Floats]  # the variables at some points, and the points' weights
# Chosen one component at a time, for a worst error that is near the least at every size from 2¹¹ to
# 2¹⁸. A vector whose error stalls over several doublings would hide that error from the check.
LATTICE = 1, 26941, 85601, 16687, 68629, 76129


def fixed_rng(*stream: int) -> np.random.Generator:
    """Numbers that are the same in every fit. They scramble even point sets, to show the error."""
    return np.random.default_rng(np.random.SeedSequence(0, spawn_key=stream))


class Importance:
    """A PyMC model's density, with an envelope that is fitted to it."""

    def __init__(self, model: Callable[[], Any], batch: int, dear: bool = False) -> None:
        self._model, self._batch, self._dear = model, batch, dear

    @cached_property
    def density(self) -> "Density":
        from ermodel.sampling.density import Density

        return Density(self._model(), self._batch)

    @cached_property
    def envelope(self) -> Envelope:
        with serial_blas():
            return fit_envelope(self.density, self.density.size, fixed_rng(), self._dear)

    def even_points(
        self, count: int, rngs: list[np.random.Generator], mirrored: bool = False, widen: float = 1
    ) -> Points:
        """So many Sobol points for each scramble, one set after another.

        `mirrored` points come in opposite pairs, which makes the most of a handful.
        """
        from scipy.stats.qmc import Sobol

        size = self.density.size
        uniform = np.vstack([Sobol(size + 1, rng=rng).random(count >> mirrored) for rng in rngs])
        if mirrored:
            uniform = uniform.repeat(2, axis=0)
            uniform[1::2, 1:] = 1 - uniform[1::2, 1:]
        return self._weighted(self.envelope.widened(widen).guarded(), uniform, max(8, size))

    def lattices(self, fewest: int) -> Iterator[Points]:
        """A lattice rule for a few parameters, and then the points that double it, again and again.

        Under such wide and heavy tails the weights fade smoothly, even along a ridge that bends,
        and it is far more precise than Sobol's.
        """
        size, envelope = self.density.size, self.envelope.merged().widened(2.2)
        shift, steps = fixed_rng().uniform(size=size + 1), np.arange(fewest) / fewest
        for doubling in count():
            uniform = (np.outer(steps, [0, *LATTICE[:size]]) + shift) % 1
            yield self._weighted(envelope, uniform, 2)
            steps = (np.arange(fewest << doubling) + 0.5) / (fewest << doubling)

    def _weighted(self, envelope: Envelope, uniform: Floats, degrees: float) -> Points:
        points, log_density = envelope.placed(uniform, degrees)
        weights = np.exp(self.density(points) - log_density - self._top)
        # A point of no weight may lie where nothing else can be computed either.
        usable = weights > 1e-12 * weights.max()
        points[~usable] = envelope.centres[0]
        return self.density.values(points), weights * usable

    @cached_property
    def _top(self) -> float:
        """About the largest log weight, which keeps the weights within range."""
        centres = self.envelope.centres
        return float((self.density(centres) - self.envelope.log_density(centres)).max())
