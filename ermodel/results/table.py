"""The table of a ranking or a decision."""

from collections.abc import Container, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ermodel.arrays import Arrays, Ints
from ermodel.ranks.measures import rank_measures
from ermodel.ranks.spans import average_ranks
from ermodel.ranks.tally import Tally
from ermodel.tables import Best, Units
from ermodel.text.wording import fold


def ranked_table(
    units: Units, rows: Ints, columns: Arrays, best: Best, ranks: Tally, outcome: Arrays
) -> pd.DataFrame:
    """The units in `rows`, best first; the index holds their rows in `units`.

    `columns` has a value for every unit. `ranks` and `outcome` are of those in `rows`.
    """
    own = {name: values[rows] for name, values in columns.items()}
    labels = {str(name): units.labels[name].to_numpy()[rows] for name in units.labels}
    raw, effect = own.pop("raw"), own.pop("effect")
    table = {
        units.noun: labels.pop(units.noun),
        "raw": raw,
        "rank_raw": average_ranks(raw if best == "high" else -raw),
        "effect": effect,
        "effect_low": own.pop("effect_low"),
        "effect_high": own.pop("effect_high"),
        "rank_effect": average_ranks(effect),
        **rank_measures(ranks),
        **own,
        **labels,
        **outcome,
    }
    for name in units.info:
        table[info_title(name, table)] = units.info[name].to_numpy()[rows]
    return pd.DataFrame(table, index=rows).iloc[np.argsort(ranks.mean, kind="stable")]


def with_unranked(
    table: pd.DataFrame,
    others: pd.DataFrame,
    units: Units,
    kept: Iterable[str],
    outcome: Mapping[str, object],
) -> pd.DataFrame:
    """The table, followed by rows of a ranking's table that keep their estimates and no ranks."""
    own, info = split_info(others, units)
    own = own.filter([*units.labels, *kept, "converged"]).assign(**outcome)  # type: ignore[arg-type]
    info = info.set_axis(split_info(table, units)[1].columns, axis="columns")
    whole = dict.fromkeys(table.select_dtypes("integer").columns.difference(own.columns), "Int64")
    return pd.concat([table.astype(whole), pd.concat([own, info], axis=1)])


def split_info(table: pd.DataFrame, units: Units) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A result's own columns, and the joined ones, which come last and may have any title."""
    width = table.shape[1] - units.info.shape[1]
    return table.iloc[:, :width], table.iloc[:, width:]


def without_costs(info: pd.DataFrame, units: Units, record: Mapping[str, Any]) -> pd.DataFrame:
    """The joined columns, less the one that a decision's own `cost` repeats."""
    column = fold(record["terms"]["cost"] or "") if all_budgeted(record) else None
    return info.loc[:, [fold(str(name)) != column for name in units.info]]


def all_budgeted(record: Mapping[str, Any]) -> bool:
    """Whether a decision has every cost. A panel with places has none."""
    return "lines" in record and all(line["budget"] is not None for line in record["lines"])


def info_title(name: object, taken: Container[str]) -> str:
    """The title of a joined column, kept apart from those that a result has or may have."""
    title = str(name)
    while title in taken or title == "converged":
        title = f"info_{title}"
    return title
