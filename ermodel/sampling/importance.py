"""Weighted points that stand for a posterior with few parameters, and take no random seed."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ermodel.arrays import Arrays, Floats
from ermodel.parallel import serial_blas
from ermodel.sampling.envelope import Envelope, fit_envelope

if TYPE_CHECKING:
    from ermodel.sampling.density import Density


def fixed_rng(*stream: int) -> np.random.Generator:
    """Numbers that are the same in every fit. They scramble even point sets, to show the error."""
    return np.random.default_rng(np.random.SeedSequence(0, spawn_key=stream))


class Importance:
    """A PyMC model's density, with an envelope that is fitted to it."""

    def __init__(self, model: Callable[[], Any], batch: int) -> None:
        self._model, self._batch = model, batch

    @cached_property
    def density(self) -> "Density":
        from ermodel.sampling.density import Density

        return Density(self._model(), self._batch)

    @cached_property
    def envelope(self) -> Envelope:
        with serial_blas():
            return fit_envelope(self.density, self.density.size, fixed_rng())

    def even_points(self, rng: np.random.Generator) -> Callable[[int], tuple[Arrays, Floats]]:
        """A function that gives the next so many points of one Sobol sequence, with weights."""
        from scipy.stats.qmc import Sobol

        envelope, density, top = self.envelope, self.density, self._top
        sequence = Sobol(density.size + 1, rng=rng)

        def take(count: int) -> tuple[Arrays, Floats]:
            points, log_density = envelope.placed(sequence.random(count))
            weights = np.exp(density(points) - log_density - top)
            # A point of no weight may lie where nothing else can be computed either.
            usable = weights > 1e-12 * weights.max()
            points[~usable] = envelope.centres[0]
            return density.values(points), weights * usable

        return take

    @cached_property
    def _top(self) -> float:
        """The log weight at the envelope's centre, which keeps the others within range."""
        middle = np.full((1, self.density.size + 1), 0.5)
        points, log_density = self.envelope.placed(middle)
        return float((self.density(points) - log_density)[0])
