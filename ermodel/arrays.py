"""Names for the array types used throughout, and when two numbers count as equal."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Arrays = dict[str, NDArray[Any]]


def snapped(values: Floats | Ints) -> Floats:
    """The values, made identical where they differ by no more than the order of a sum could."""
    distinct, position = np.unique(np.asarray(values, dtype=float), return_inverse=True)
    size = np.abs(distinct)
    # Neighbours are compared, since rounding would part two that lie either side of a boundary.
    apart = np.diff(distinct, prepend=-np.inf) > 1e-12 * size + 1e-14 * size.max()
    return np.asarray(distinct[apart][apart.cumsum() - 1][position])
