"""A table's values as text, for the terminal and for pages alike."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ermodel.text.columns import MARKS, PERCENT, WORDS, at_level, styles


@dataclass(frozen=True)
class TextColumn:
    heading: str
    cells: list[str]
    numeric: bool = False
    meaning: str = ""


def rows_to_show(table: pd.DataFrame, rows: int) -> list[int]:
    """Both ends, and the rows closest to where the outcome changes."""
    outcome = table[[name for name in ("panel", "group", *MARKS) if name in table]].to_numpy()
    changes = np.flatnonzero((outcome[1:] != outcome[:-1]).any(axis=1)) + 0.5
    landmarks = np.array([0, len(table) - 1, *changes[: min(rows, 200)]])
    distance = np.abs(np.arange(len(table))[:, None] - landmarks).min(axis=1)
    return sorted(np.argsort(distance, kind="stable")[:rows].tolist())


def cells(column: "pd.Series[Any]", form: str) -> list[str]:
    """A column as text, with missing values blank."""
    return [
        value if isinstance(value, str) else "" if absent else form.format(value)
        for value, absent in zip(column.tolist(), column.isna().tolist(), strict=True)
    ]


def number_format(column: "pd.Series[Any]") -> str:
    """As many decimals as it takes to tell typical values apart, whatever their units."""
    values = column.dropna().to_numpy(dtype=float) if column.dtype.kind in "if" else np.zeros(0)
    values = values[np.isfinite(values)]
    if not values.any():
        return "{:.0f}"
    typical = np.median(abs(values[values != 0]))
    decimals = 2 - int(np.floor(np.log10(min(typical, 3 * np.ptp(values) or typical))))
    return f"{{:z,.{max(decimals, 0)}f}}" if decimals <= 9 else "{:.6g}"


def plain_columns(table: pd.DataFrame, forms: Mapping[str, str], no: str) -> list[TextColumn]:
    """Any table under its own column names, in the given formats or else in usual ones."""

    def column(name: str, values: "pd.Series[Any]") -> TextColumn:
        if values.dtype == bool:
            return TextColumn(name, ["yes" if value else no for value in values])
        usual = {"f": number_format(values), "i": "{:,}"}.get(values.dtype.kind, "{}")
        return TextColumn(name, cells(values, forms.get(name) or usual), values.dtype.kind in "if")

    return [column(str(name), values) for name, values in table.items()]


def unit_columns(
    table: pd.DataFrame, names: Iterable[str], level: float, chances: str = "{:.3f}"
) -> list[TextColumn]:
    """The labels, those of the named columns that hold anything, and the marks with no heading."""
    pooled = "estimate" in table and table["estimate"].dtype == float  # and not joined text
    measured = number_format(table["estimate" if pooled else "raw"])
    columns = [TextColumn(str(table.columns[0]), table.iloc[:, 0].tolist())]
    known = styles(level)
    for name in (at_level(name, level) for name in names):
        style = known[name]
        form = chances if style.form == PERCENT else style.form or measured
        if all(part in table for part in style.ends or [name]):
            parts = zip(*(cells(table[part], form) for part in style.ends or [name]), strict=True)
            between = "-" if style.form else " to "
            if any(texts := [between.join(filter(None, own)) for own in parts]):
                columns.append(TextColumn(name, texts, form != WORDS))
    marks = table[[name for name in MARKS if name in table and table[name].dtype == bool]]
    words = np.array([name.replace("_", " ") for name in marks.columns])
    return [*columns, TextColumn("", [", ".join(words[row]) for row in marks.to_numpy(dtype=bool)])]
