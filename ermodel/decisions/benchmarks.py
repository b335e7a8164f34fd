"""The chance that a unit is worse, or better, than a benchmark."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ermodel.arrays import Floats
from ermodel.decisions.flags import End, Named
from ermodel.ranks.quantiles import ROUNDING
from ermodel.ranks.rounds import Chunk
from ermodel.ranks.tally import Tally

Natural = Callable[[Floats], Floats]  # from effects to the user's scale
STEPS, ZOOMS = 1025, 5
LARGEST_LOG = 700.0  # whose exponential is finite


@dataclass(frozen=True, eq=False)
class Benchmark:
    """A `value` on the user's scale, or if that is None the weighted average of the true values."""

    value: float | None
    natural: Natural
    weights: Floats

    def chance(self, ranks: Tally, end: End, errors: float = 0) -> Floats:
        """Of being strictly on that end's side, moved by so many numerical errors."""
        name = "benchmark", self.value, end
        return ranks.chance(name, lambda chunk: self._beyond(chunk, end), errors)

    def name(self, ranks: Tally, end: End, threshold: float) -> Named:
        low, high = (self.chance(ranks, end, way * ranks.slack) for way in (-1, 1))
        named = low > threshold + ROUNDING
        return Named(named, ~named & (high > threshold + ROUNDING))

    def _beyond(self, chunk: Chunk, end: End) -> Floats:
        if chunk.given is None:
            return self._counted(chunk.rows, end)
        effects = chunk.effects
        if self.value is None:
            # A unit is above the average exactly when it is above the average of the others.
            # That does not depend on its own effect, so its conditional distribution applies.
            parts, total = self.natural(effects) * self.weights, self.weights.sum()
            others = (parts.sum(axis=-1, keepdims=True) - parts) / (total - self.weights)
            line = effects_at(others, self.natural, float(effects.min()), float(effects.max()))
        else:
            reach = max(LARGEST_LOG, 2 * abs(self.value))
            line = effects_at(np.full(1, self.value), self.natural, -reach, reach)
        above = np.broadcast_to(chunk.given.above(line), effects.shape)
        return above if end == "top" else 1 - above

    def _counted(self, effects: Floats, end: End) -> Floats:
        values = self.natural(effects)
        if self.value is None:
            line = np.average(values, axis=1, weights=self.weights, keepdims=True)
        else:
            line = np.full((1, 1), self.value)
        way = rises(self.natural) * (1 if end == "top" else -1)
        return np.asarray(way * (values - line) > 1e-12 * abs(line), dtype=float)


def rises(natural: Natural) -> int:
    """1 if better effects are higher values, and otherwise -1."""
    worse, better = natural(np.array([-1.0, 1.0]))
    return 1 if better > worse else -1


def effects_at(values: Floats, natural: Natural, low: float, high: float) -> Floats:
    """The inverse of `natural` between two effects, from a grid that closes in on the values."""
    way = rises(natural)
    wanted = way * values
    span = [wanted.min(), wanted.max()]
    for _ in range(ZOOMS):
        grid = np.linspace(low, high, STEPS)
        with np.errstate(over="ignore"):
            known = way * natural(grid)
        low, high = grid[(np.searchsorted(known, span) - [1, 0]).clip(0, STEPS - 1)]
    return np.asarray(np.interp(wanted, known, grid))
