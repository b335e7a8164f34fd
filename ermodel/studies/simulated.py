"""What every simulator returns."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True, eq=False)
class Simulated:
    """Simulated data, and the truth behind them."""

    table: pd.DataFrame  # as a user would bring it
    truth: "pd.Series[float]"  # each unit's true effect, by label; higher is better


def numbered(prefix: str, count: int) -> np.ndarray[tuple[int], np.dtype[np.str_]]:
    """Labels that sort in the order of their numbers."""
    return np.array([f"{prefix}{number:0{len(str(count))}}" for number in range(1, count + 1)])
