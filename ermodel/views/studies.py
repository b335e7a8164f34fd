"""A study's result as plain text."""

import math

import pandas as pd


def study_summary(background: list[str], table: pd.DataFrame) -> str:
    """A row for each method and measure, and a column for each scenario."""
    settings = table.iloc[:, : table.columns.tolist().index("method")]
    scenario = settings.astype(str).agg(", ".join, axis=1)
    cells = table.assign(scenario=scenario, cell=list(map(_cell, table["mean"], table["mcse"])))
    wide = cells.pivot_table("cell", ["method", "measure"], "scenario", "first", sort=False)
    order = pd.MultiIndex.from_frame(table[["method", "measure"]]).unique()
    wide = wide.loc[order, scenario.unique()].rename_axis(index=[None, None])
    text = wide.rename_axis(columns=", ".join(settings.columns)).to_string(na_rep="")
    return "\n".join([*background, "", *(line.rstrip() for line in text.splitlines())])


def _cell(mean: float, error: float) -> str:
    """The mean to the first digit of its error, or the second if the first is 1."""
    if not error > 0:
        return "" if math.isnan(mean) else f"{mean:.3g}"
    digits = min(max(-math.floor(math.log10(error / 2)), 0), 6)
    return f"{mean:z.{digits}f} ± {error:.{digits}f}"
