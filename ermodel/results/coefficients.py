"""The coefficients of the columns that a fit adjusts for."""

import numpy as np
import pandas as pd

from ermodel.arrays import Arrays, Floats

ENDS = {"": 0.5, "_low": 0.05, "_high": 0.95}


def summary(name: str, draws: Floats) -> Arrays:
    """The median and the 90% interval of each column of draws."""
    return {name + end: np.quantile(draws, q, axis=0) for end, q in ENDS.items()}


def coefficient_table(draws: Arrays) -> pd.DataFrame:
    rows = {name: summary("value", own) for name, own in draws.items()}
    columns = [f"value{end}" for end in ENDS]
    return pd.DataFrame.from_dict(rows, orient="index", columns=columns, dtype=float)


def in_words(draws: Arrays) -> list[str]:
    """A sentence that gives each coefficient, if there are any."""
    each = [
        f"{name} {value:+.3g} ({low:.3g} to {high:.3g})"
        for name, value, low, high in coefficient_table(draws).itertuples()
    ]
    return [f"Coefficients, with 90% intervals: {'; '.join(each)}."] if each else []
