"""Checks of the tables that people read against the records."""

import math
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from ermodel.audit.records import differences
from ermodel.storage.draws import Entry
from ermodel.views.export import as_text

NAMES = ("name", "label", "panel")
ROUNDED = ("raw", "effect", "er", "p_top", "p_bottom")  # a record has fewer digits than a table
ROUNDING = 1e-6


def table_differences(path: Path, noun: str, units: list[Entry], record: str) -> Iterator[str]:
    """In every figure that both hold."""
    table = pd.read_csv(path, dtype=str, na_filter=False, encoding="utf-8-sig")
    rows = [dict(zip(table.columns, row, strict=True)) for row in table.to_numpy()]
    parts = {"panel": "panel", noun: "label"} if "panel" in units[0] else {noun: "label"}
    recorded = {
        "/".join(str(as_text(unit[key])) for key in parts.values()): {
            key: value for key, value in unit.items() if key not in NAMES
        }
        for unit in units
    }
    named = {"/".join(row[column] for column in parts): row for row in rows}
    if len(named) < len(rows):
        yield f"{path.name} lists a {noun} twice."
    shown = {name: _figures(row, recorded.get(name, {})) for name, row in named.items()}
    yield from differences(shown, recorded, (path.name, record))


def _figures(row: dict[str, str], recorded: Entry) -> Entry:
    """The row's cells as a record would hold them."""
    figures: Entry = {key: _value(row[key]) for key in recorded if key in row}
    for key in filter(figures.__contains__, ROUNDED):
        found, due = figures[key], recorded[key]
        numbers = isinstance(found, float) and isinstance(due, float)
        if numbers and abs(found - due) <= ROUNDING * max(1, abs(due)):
            figures[key] = due
    return figures


def _value(cell: str) -> object:
    try:
        return float(cell) if math.isfinite(float(cell)) else None
    except ValueError:
        return {"True": True, "False": False, "": None}.get(cell, cell)
