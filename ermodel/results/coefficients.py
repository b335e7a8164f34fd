"""The coefficients of the columns that a fit adjusts for."""

import numpy as np
import pandas as pd

from ermodel.arrays import Arrays, Floats
from ermodel.tables.levels import ends_of

ENDS = ("", "_low", "_high")


def summary(name: str, draws: Floats, level: float) -> Arrays:
    """The median and the interval of each column of draws."""
    figures = np.quantile(draws, [0.5, *ends_of(level)], axis=0)
    return {name + end: own for end, own in zip(ENDS, figures, strict=True)}


def coefficient_table(draws: Arrays, level: float) -> pd.DataFrame:
    rows = {name: summary("value", own, level) for name, own in draws.items()}
    columns = [f"value{end}" for end in ENDS]
    return pd.DataFrame.from_dict(rows, orient="index", columns=columns, dtype=float)


def in_words(draws: Arrays, level: float) -> list[str]:
    """A sentence that gives each coefficient, if there are any."""
    each = [
        f"{name} {value:+.3g} ({low:.3g} to {high:.3g})"
        for name, value, low, high in coefficient_table(draws, level).itertuples()
    ]
    return [f"Coefficients, with {100 * level:g}% intervals: {'; '.join(each)}."] if each else []
