"""A table's values as text, for the terminal and for pages alike."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ermodel.text.columns import MARKS, PERCENT, WORDS, at_level, styles
from ermodel.text.groups import shown_groups
from ermodel.text.wording import percent

OPEN = ("lottery", "won", "reserve", "discuss")
FATES = (*OPEN, "funded", "rejected", "ineligible", "accept", "reject")
NAMED = ("flagged", "shortlisted", "borderline")
CHANCE = re.compile(r"chance(_\w+)?|p_(top|bottom)")  # the names of such columns
SIZES = ("size", "effort")
NEARER = 2  # so many rows are shown beside a line for each at an end of the table


@dataclass(frozen=True)
class TextColumn:
    heading: str
    cells: list[str]
    numeric: bool = False
    meaning: str = ""


def rows_to_show(table: pd.DataFrame, rows: int | None) -> list[int]:
    """About so many: those named or left open, those next to them or to a line, and both ends."""
    if rows is None or len(table) <= 1.5 * rows:
        return list(range(len(table)))
    fate, places = fates(table), np.arange(len(table))
    panel = table.get("panel", pd.Series(places * 0)).to_numpy()
    edges = np.flatnonzero(panel[1:] != panel[:-1]) + 1
    ends = np.r_[0, edges if len(edges) < len(set(panel)) else [], len(table)]  # unless pooled
    lines = np.flatnonzero(fate[1:] != fate[:-1]) + 1
    depth = _distance(places, ends)
    distance = np.minimum(_distance(places, lines), NEARER * depth)
    distance[np.isin(fate, OPEN)] /= len(table)
    named = np.isin([own.partition(",")[0] for own in fate], NAMED)
    distance[named] = depth[named] / len(table) / 2  # the clearest first
    distance[[0, -1]] = 0
    return sorted(np.argsort(distance, kind="stable")[:rows].tolist())


def fates(table: pd.DataFrame) -> np.ndarray[tuple[int, ...], np.dtype[np.str_]]:
    """What became of each unit, in a word or two; blank if nothing did."""
    for name in ("outcome", "group"):
        if name in table and table[name].isin(FATES).all():  # and not a joined column
            return _as_shown(table)[name].to_numpy(dtype=str)
    return np.array(marks_of(table), dtype=str)


def marks_of(table: pd.DataFrame) -> list[str]:
    marks = table[[name for name in MARKS if name in table and table[name].dtype == bool]]
    words = np.array([name.replace("_", " ") for name in marks.columns])
    return [", ".join(words[row]) for row in marks.to_numpy(dtype=bool)]


def _as_shown(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(group=shown_groups(table)) if "group" in table else table


def _distance(places: Any, cuts: Any) -> Any:
    """From each row to the nearest of the sorted cuts, each of which lies above that row."""
    cuts = np.r_[-np.inf, cuts - 0.5, np.inf]
    below = np.searchsorted(cuts, places)
    return np.minimum(places - cuts[below - 1], cuts[below] - places)


def cells(column: "pd.Series[Any]", form: str) -> list[str]:
    """A column as text, with missing values blank."""
    return [
        value if isinstance(value, str) else "" if absent else form.format(value)
        for value, absent in zip(column.tolist(), column.isna().tolist(), strict=True)
    ]


def percentages(column: "pd.Series[Any]", certain: bool = False) -> list[str]:
    return ["" if pd.isna(own) else percent(own, certain) for own in column.tolist()]


def chances_in(table: pd.DataFrame) -> list[str]:
    return [name for name in table.select_dtypes("float").columns if CHANCE.fullmatch(name)]


def number_format(column: "pd.Series[Any]") -> str:
    """As many decimals as it takes to tell typical values apart, whatever their units."""
    values = column.dropna().to_numpy(dtype=float) if column.dtype.kind in "if" else np.zeros(0)
    values = values[np.isfinite(values)]
    if not values.any():
        return "{:.0f}"
    typical = np.median(abs(values[values != 0]))
    decimals = 2 - int(np.floor(np.log10(min(typical, 3 * np.ptp(values) or typical))))
    return f"{{:z,.{max(decimals, 0)}f}}" if decimals <= 9 else "{:.6g}"


def size_format(column: "pd.Series[Any]") -> str:
    """Whole numbers in full, and others, such as expected deaths, to about three digits."""
    return number_format(column) if (column % 1 > 0).any() else "{:,.0f}"


def plain_columns(
    table: pd.DataFrame, forms: Mapping[str, str], no: str, chances: Collection[str] = ()
) -> list[TextColumn]:
    """Any table under its own column names, in the given formats or else in usual ones."""

    def column(name: str, values: "pd.Series[Any]") -> TextColumn:
        if values.dtype == bool:
            return TextColumn(name, ["yes" if value else no for value in values])
        if name in chances:
            return TextColumn(name, percentages(values), numeric=True)
        usual = {"f": number_format(values), "i": "{:,}"}.get(values.dtype.kind, "{}")
        return TextColumn(name, cells(values, forms.get(name) or usual), values.dtype.kind in "if")

    return [column(str(name), values) for name, values in table.items()]


def unit_columns(table: pd.DataFrame, names: Iterable[str], level: float) -> list[TextColumn]:
    """The labels, those of the named columns that hold anything, and the marks with no heading."""
    table = _as_shown(table)
    pooled = "estimate" in table and table["estimate"].dtype == float  # and not joined text
    measured = number_format(table["estimate" if pooled else "raw"])
    columns = [TextColumn(str(table.columns[0]), table.iloc[:, 0].tolist())]
    known = styles(level)
    for name in (at_level(name, level) for name in names):
        style = known[name]
        form = style.form or measured
        if form == PERCENT and name in table and table[name].dtype == float:  # and not joined text
            # Only the chance of funding, which the rule itself sets, is ever certain.
            columns.append(TextColumn(name, percentages(table[name], name == "chance"), True))
        elif all(part in table for part in style.ends or [name]):
            if name in SIZES and table[name].dtype.kind in "if":  # and not joined text
                form = size_format(table[name])
            parts = zip(*(cells(table[part], form) for part in style.ends or [name]), strict=True)
            between = "-" if style.form else " to "
            if any(texts := [between.join(filter(None, own)) for own in parts]):
                columns.append(TextColumn(name, texts, form != WORDS))
    return [*columns, TextColumn("", marks_of(table))]
