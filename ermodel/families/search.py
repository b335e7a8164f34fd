"""The highest point of a function of a few parameters, which takes a point in each row."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ermodel.arrays import Floats

VALUES = 1_000_000  # evaluated at once


def climb(function: Callable[[Floats], Floats], start: Floats, step: float, **options: Any) -> Any:
    """SciPy's `minimize` of the negated function, with its `options`.

    SciPy would take its finite differences one call at a time, and a call costs about as much for
    one point as for twenty. So they are taken here, in one call.
    """
    from scipy.optimize import minimize

    size = len(start)
    offsets = step * np.vstack([np.zeros(size), np.eye(size), -np.eye(size)])

    def loss(point: Floats) -> tuple[float, Floats]:
        values = function(point + offsets)
        if not np.isfinite(values).all():
            return 1e30, np.zeros(size)
        return -float(values[0]), (values[size + 1 :] - values[1 : size + 1]) / (2 * step)

    return minimize(loss, start, jac=True, **options)


def maximise(
    function: Callable[[Floats], Floats],
    starts: Floats,
    bounds: Sequence[tuple[float, float]],
    cost: int,
) -> tuple[Floats, float]:
    """The highest point and its value, climbing from the best of `starts`.

    `function` holds `cost` values in memory for each point.
    """

    def evaluate(points: Floats) -> Floats:
        chunks = np.array_split(points, min(len(points), 1 + len(points) * cost // VALUES))
        with np.errstate(all="ignore"):
            values = np.concatenate([function(chunk) for chunk in chunks])
        return np.where(np.isfinite(values), values, -1e100)

    heights = evaluate(starts)
    start, top = starts[heights.argmax()], heights.max()
    found = climb(lambda at: evaluate(at) - top, start, 1e-5, method="L-BFGS-B", bounds=bounds)
    return np.asarray(found.x), float(top - found.fun)
