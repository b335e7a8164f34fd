"""A PyMC model's log density, evaluated on many points at once with no compiler."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pytensor
import pytensor.tensor as pt
from pytensor.compile.mode import Mode
from pytensor.graph.replace import vectorize_graph

from ermodel.arrays import Arrays, Floats
from ermodel.errors import InputError

# Plain Python with no rewriting: ready in a moment, and NumPy does the work on whole batches.
INTERPRETED = Mode("py", None)


def check_sampled(model: Any, start: Mapping[str, Any]) -> None:
    """Refuse starting values for variables that the model does not sample."""
    names = [variable.name for variable in model.free_RVs]
    unknown = [name for name in start if name not in names]
    if unknown:
        raise InputError(
            f"initial_values names {unknown[0]!r}, which is not sampled. "
            f"This model samples {', '.join(names)}."
        )


class Density:
    """A point is a row of unbounded numbers: the free variables, transformed and flattened.

    The variables must have fixed shapes and bounds. At most `batch` rows are evaluated at once.
    """

    def __init__(self, model: Any, batch: int) -> None:
        self.model = model
        self.variables = list(model.free_RVs)
        self.batch = batch
        values = [model.rvs_to_values[variable] for variable in self.variables]
        self.shapes = [value.type.shape for value in values]
        self.ends = np.cumsum([0, *(int(np.prod(shape)) for shape in self.shapes)])
        self.size = int(self.ends[-1])
        batched = [pt.tensor(shape=(None, *shape)) for shape in self.shapes]
        bounded = [self._transform(v, "backward", model.rvs_to_values[v]) for v in self.variables]
        logp, *bounded = vectorize_graph(
            [model.logp(), *bounded], dict(zip(values, batched, strict=True))
        )
        self._logp = pytensor.function(batched, logp, mode=INTERPRETED)
        self._bounded = pytensor.function(batched, bounded, mode=INTERPRETED)

    def __call__(self, points: Floats) -> Floats:
        """The log density at each row, -inf where it cannot be computed."""
        chunks = np.array_split(points, -(-len(points) // self.batch))
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore", RuntimeWarning)
            logp = np.concatenate([self._logp(*self._split(chunk)) for chunk in chunks])
        return np.where(np.isfinite(logp), logp, -np.inf)

    def values(self, points: Floats) -> Arrays:
        """The variables, on their own scales, at each row."""
        names = (variable.name for variable in self.variables)
        return dict(zip(names, self._bounded(*self._split(points)), strict=True))

    def moved(self, point: Floats, start: Mapping[str, Any]) -> Floats:
        """`point`, with the variables named in `start` set to those values."""
        check_sampled(self.model, start)
        point = point.copy()
        for variable, begin, end in zip(self.variables, self.ends, self.ends[1:], strict=False):
            if variable.name in start:
                value = pt.as_tensor(np.asarray(start[variable.name], dtype=float))
                with np.errstate(all="ignore"):
                    free = self._transform(variable, "forward", value).eval(mode=INTERPRETED)
                if not np.isfinite(free).all() or free.size not in (1, end - begin):
                    raise InputError(
                        f"initial_values: {start[variable.name]} is not a value that "
                        f"{variable.name} can take under its prior."
                    )
                point[begin:end] = free.ravel()
        return point

    def _transform(self, variable: Any, direction: str, value: Any) -> Any:
        transform = self.model.rvs_to_transforms[variable]
        return getattr(transform, direction)(value, *variable.owner.inputs) if transform else value

    def _split(self, points: Floats) -> list[Floats]:
        parts = np.split(points, self.ends[1:-1], axis=1)
        return [p.reshape(len(p), *shape) for p, shape in zip(parts, self.shapes, strict=True)]
