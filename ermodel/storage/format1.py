"""What the release that wrote format version 1 chose from the data, which its files leave out."""

import numpy as np

from ermodel.arrays import Floats, snapped


def automatic_centre(sizes: Floats | None) -> tuple[str, tuple[float, float] | None]:
    """A league's centre under "auto", and the sizes over which it bent, unless that was all."""
    if sizes is None or len(sizes) < 30 or len(np.unique(snapped(sizes))) < 5:
        return "constant", None
    sizes = np.sort(sizes)
    logs = np.log(sizes)
    x = np.vander((logs - logs.mean()) / logs.std(), 3, increasing=True)
    low, high = sizes[[_strays(x), -1 - _strays(x[::-1])]].tolist()
    return "quadratic", None if (low, high) == (sizes[0], sizes[-1]) else (low, high)


def _strays(rows: Floats) -> int:
    """How many of the first rows, up to four, lay too far from the rest to bend the quadratic."""
    for count in range(4, 0, -1):
        last, rest = rows[count - 1], rows[count:]
        if len(np.unique(rest[:, 1])) >= 3 and last @ np.linalg.pinv(rest.T @ rest) @ last > 16:
            return count
    return 0
