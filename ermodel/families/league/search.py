"""Maximum likelihood for a few parameters."""

from collections.abc import Callable, Sequence

import numpy as np

from ermodel.arrays import Floats

STEP = 1e-5
VALUES = 1_000_000  # evaluated at once


def maximise(
    function: Callable[[Floats], Floats],
    starts: Floats,
    bounds: Sequence[tuple[float, float]],
    cost: int,
) -> tuple[Floats, float]:
    """The highest point and its value, climbing from the best of `starts`.

    `function` takes a point in each row, and holds `cost` values in memory for each.
    """
    from scipy.optimize import minimize

    def evaluate(points: Floats) -> Floats:
        chunks = np.array_split(points, min(len(points), 1 + len(points) * cost // VALUES))
        with np.errstate(all="ignore"):
            values = np.concatenate([function(chunk) for chunk in chunks])
        return np.where(np.isfinite(values), values, -1e100)

    size, heights = len(bounds), evaluate(starts)
    offsets = STEP * np.vstack([np.zeros(size), np.eye(size), -np.eye(size)])

    def loss(point: Floats) -> tuple[float, Floats]:
        values = heights.max() - evaluate(point + offsets)
        return float(values[0]), (values[1 : size + 1] - values[size + 1 :]) / (2 * STEP)

    start = starts[heights.argmax()]
    found = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds)
    return np.asarray(found.x), float(heights.max() - found.fun)
