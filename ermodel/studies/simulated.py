"""What every simulator returns."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True, eq=False)
class Simulated:
    """Simulated data, and the truth behind them."""

    table: pd.DataFrame  # as a user would bring it
    truth: "pd.Series[float]"  # each unit's true effect, by label; higher is better
