"""A PyMC model's log density, evaluated on many points at once with no compiler."""

from collections.abc import Mapping
from functools import partial
from threading import Lock
from typing import Any

import numpy as np

from ermodel.arrays import Arrays, Floats
from ermodel.errors import InputError
from ermodel.families.imports import double_precision, pt, pytensor, vectorize_graph
from ermodel.parallel import thread_map
from ermodel.sampling.batched import INTERPRETED


def kept_variables(model: Any) -> list[Any]:
    """Those whose draws a fit keeps: all but those that the model marks as helpers."""
    variables = [*model.free_RVs, *model.deterministics]
    return [variable for variable in variables if not hasattr(variable.tag, "helper")]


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
        batched = [pt.tensor(dtype="float64", shape=(None, *shape)) for shape in self.shapes]
        self.kept = kept_variables(model)
        with double_precision():
            bounded = model.replace_rvs_by_values(self.kept)
            logp, *bounded = vectorize_graph(
                [model.logp(), *bounded], dict(zip(values, batched, strict=True))
            )
        self._compile = partial(pytensor.function, batched, logp, mode=INTERPRETED)
        self._idle: list[Any] = []  # a function serves one thread at a time
        self._lock = Lock()
        self._bounded = pytensor.function(
            batched, bounded, mode=INTERPRETED, on_unused_input="ignore"
        )

    def __call__(self, points: Floats) -> Floats:
        """The log density at each row, -inf where it cannot be computed."""
        chunks = np.array_split(points, -(-len(points) // self.batch))
        each = thread_map(self._evaluate, chunks) if chunks[1:] else [self._evaluate(points)]
        logp = np.concatenate(list(each))
        return np.where(np.isfinite(logp), logp, -np.inf)

    def values(self, points: Floats) -> Arrays:
        """The variables, on their own scales, at each row."""
        names = (variable.name for variable in self.kept)
        with self._lock:
            return dict(zip(names, self._bounded(*self._split(points)), strict=True))

    def moved(self, point: Floats, start: Mapping[str, Any]) -> Floats:
        """`point`, with the variables named in `start` set to those values."""
        check_sampled(self.model, start)
        point = point.copy()
        for variable, begin, end in zip(self.variables, self.ends, self.ends[1:], strict=False):
            if variable.name in start:
                value = pt.as_tensor(np.asarray(start[variable.name], dtype=float))
                with np.errstate(all="ignore"):
                    free = self._unbounded(variable, value).eval(mode=INTERPRETED)
                if not np.isfinite(free).all() or free.size not in (1, end - begin):
                    raise InputError(
                        f"initial_values: {start[variable.name]} is not a value that "
                        f"{variable.name} can take under its prior."
                    )
                point[begin:end] = free.ravel()
        return point

    def _evaluate(self, points: Floats) -> Floats:
        with self._lock:
            function = self._idle.pop() if self._idle else self._compile()
        with np.errstate(all="ignore"):
            logp: Floats = function(*self._split(points))
        self._idle.append(function)
        return logp

    def _unbounded(self, variable: Any, value: Any) -> Any:
        transform = self.model.rvs_to_transforms[variable]
        return transform.forward(value, *variable.owner.inputs) if transform else value

    def _split(self, points: Floats) -> list[Floats]:
        parts = np.split(points, self.ends[1:-1], axis=1)
        return [p.reshape(len(p), *shape) for p, shape in zip(parts, self.shapes, strict=True)]
