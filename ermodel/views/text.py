"""Results as plain text."""

import unicodedata
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

LONGEST_LABEL = 48
UNSOUND = "NOT CONVERGED"  # in every sentence that says so
MEASURED = ""  # the format of values on the user's scale, which depends on their size
FORMATS = {
    "panel": "{}",
    "votes": "{}",
    "size": "{:,.8g}",
    "effort": "{:,.8g}",
    "raw": MEASURED,
    "estimate": MEASURED,
    "er": "{:.2f}",
    "50% ranks": "{}",
    "90% ranks": "{}",
    "p_top": "{:.3f}",
    "p_bottom": "{:.3f}",
    "cost": "{:,.15g}",
    "group": "{}",
    "chance": "{:.3f}",
    "outcome": "{}",
    "draw_order": "{}",
}
WORDS = ("panel", "group", "outcome")  # the columns of those that are not numbers
RANGES = {
    "50% ranks": ("rank_q25", "rank_q75"),
    "90% ranks": ("rank_q05", "rank_q95"),
    "90% interval": ("estimate_low", "estimate_high"),
}
# Shown in words, on the rows where they hold.
MARKS = ("flagged", "shortlisted", "borderline", "rests_on_size")


def summary(
    background: list[str], table: pd.DataFrame, findings: list[str], rows: int | None
) -> str:
    """The findings come last, where they stay on the screen after a long table."""
    blocks = [background, _table_lines(table, rows), findings]
    return "\n\n".join("\n".join(map(printable, block)) for block in blocks if block)


def printable(text: str) -> str:
    """The text with control characters spelled out, so that a label cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) == "Cc" else c for c in text)


def panel_name(panel: str) -> str:
    return panel if panel.casefold().startswith("panel") else f"Panel {panel}"


def _table_lines(table: pd.DataFrame, rows: int | None) -> list[str]:
    kept = rows_to_show(table, rows or len(table))
    columns = unit_columns(table.iloc[kept], FORMATS)
    aligned = [_align(title, texts) for title, texts in columns.items()]
    header, *body = ("  ".join(texts).rstrip() for texts in zip(*aligned, strict=True))
    lines = [header]
    for skipped, line in zip(np.diff(kept, prepend=-1) - 1, body, strict=True):
        lines += [f"... {skipped:,} more", line] if skipped else [line]
    return lines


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


def unit_columns(table: pd.DataFrame, formats: Mapping[str, str]) -> dict[str, list[str]]:
    """The label, those of `formats` that hold anything, and the marks in a column of no name."""
    pooled = "estimate" in table and table["estimate"].dtype == float  # and not joined text
    measured = number_format(table["estimate" if pooled else "raw"])

    def texts(name: str) -> list[str]:
        if name not in RANGES:
            return cells(table[name], formats[name] or measured) if name in table else []
        if not all(end in table for end in RANGES[name]):
            return []
        low, high = (cells(table[end], formats[name] or measured) for end in RANGES[name])
        return list(map(("-" if "ranks" in name else " to ").join, zip(low, high, strict=True)))

    columns = {name: own for name in formats if any(own := texts(name))}
    marks = table[[name for name in MARKS if name in table and table[name].dtype == bool]]
    names = np.array([name.replace("_", " ") for name in marks.columns])
    words = [", ".join(names[row]) for row in marks.to_numpy(dtype=bool)]
    return {str(table.columns[0]): table.iloc[:, 0].tolist(), **columns, "": words}


def _align(title: str, column: list[str]) -> list[str]:
    texts = [title, *map(printable, column)]
    width = min(max(map(len, texts)), LONGEST_LABEL)
    is_number = title in FORMATS and title not in WORDS
    return [text.rjust(width) if is_number else text.ljust(width) for text in texts]
