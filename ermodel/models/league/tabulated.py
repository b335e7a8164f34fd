"""The distribution function of a peak, as a table that is quick to look up."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ermodel.arrays import Floats
from ermodel.models.league.peak import Peak

NEGLIGIBLE = 12  # the fall in log density at which a table may stop
STEP, MOST_CELLS = 0.45, 64  # a cell is this share of the peak's width, or of 1 if that is less


@dataclass(frozen=True, eq=False)
class Tabulated:
    """For each peak, an even grid of effects with a cubic in each cell."""

    start: Floats
    cells_per_unit: Floats
    cubics: NDArray[np.float32]  # (..., cells, 4): the coefficients, from the constant up

    @classmethod
    def of(cls, peak: Peak, turn: Any, offset: Any) -> Self:
        """Of the effect turn·t − offset.

        The density is summed by the trapezoid rule with its end correction, and the sums are
        joined by cubics that have the density as their slope.
        """
        width = peak.width()
        low, high = _end(peak, -5 * width), _end(peak, np.minimum(5 * width, 8))
        needed = np.max((high - low) / np.minimum(width, 1), initial=1) / STEP
        cells = int(min(np.ceil(needed), MOST_CELLS))
        first, gap = np.where(turn > 0, low, high), turn * (high - low) / cells
        cubics = np.empty((cells, 4, *width.shape), np.float32)

        def at(node: int) -> tuple[Floats, Floats]:
            density = np.exp(peak.drop(first + node * gap))
            return density, density * peak.gradient(first + node * gap) * gap

        area, (left, left_slope) = np.zeros(width.shape), at(0)
        for cell in range(cells):
            right, right_slope = at(cell + 1)
            rise = (left + right) / 2 + (left_slope - right_slope) / 12
            cubics[cell] = area, left, 3 * rise - 2 * left - right, left + right - 2 * rise
            area, left, left_slope = area + rise, right, right_slope
        cubics /= area
        by_peak = np.ascontiguousarray(np.moveaxis(cubics, (0, 1), (-2, -1)))
        return cls(turn * (peak.mode + first) - offset, 1 / np.abs(gap), by_peak)

    def above(self, effects: Floats) -> Floats:
        cells = self.cubics.shape[-2]
        position = (effects - self.start) * self.cells_per_unit
        position.clip(0, cells - 1e-9, out=position)
        cell = position.astype(np.intp)
        x = (position - cell).astype(np.float32)
        cell += cells * np.arange(self.start.size).reshape(self.start.shape)
        a, b, c, d = np.moveaxis(self.cubics.reshape(-1, 4).take(cell, axis=0), -1, 0)
        return np.asarray((1 - (a + x * (b + x * (c + x * d)))).clip(0, 1))


def _end(peak: Peak, step: Floats) -> Floats:
    """A step on the same side, at or just beyond which the density is negligible."""
    limit = np.sqrt(2 * NEGLIGIBLE / peak.precision)  # the prior alone falls that far by here
    for _ in range(4):
        step = (step - (peak.drop(step) + NEGLIGIBLE) / peak.gradient(step)).clip(-limit, limit)
    return step
