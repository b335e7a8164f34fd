"""Checks of the tables that people read against the records."""

import math
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from ermodel.audit.flags import CHANCES
from ermodel.audit.records import differences
from ermodel.storage.draws import Entry
from ermodel.storage.pool import pool_lines
from ermodel.storage.spreadsheets import unguarded
from ermodel.text.wording import quoted

NOT_FIGURES = ("name", "label", "panel", "values")
ROUNDED = ("raw", "effect", "er", *CHANCES)  # a record has fewer digits than a table
ROUNDING = 1e-6


def table_differences(path: Path, noun: str, units: list[Entry], record: str) -> Iterator[str]:
    """In every figure that both hold."""
    table = pd.read_csv(path, dtype=str, na_filter=False, encoding="utf-8-sig")
    rows = [dict(zip(table.columns, row, strict=True)) for row in table.to_numpy()]
    parts = {"panel": "panel", noun: "label"} if "panel" in units[0] else {noun: "label"}
    listed = _keyed([[unit[key] for key in parts.values()] for unit in units])
    recorded = {
        name: {key: value for key, value in unit.items() if key not in NOT_FIGURES}
        for name, unit in zip(listed, units, strict=True)
    }
    found = _keyed([[row[column] for column in parts] for row in rows])
    shown = {n: _figures(row, recorded.get(n, {})) for n, row in zip(found, rows, strict=True)}
    yield from differences(shown, recorded, (path.name, record))


def pool_differences(path: Path, decision: Entry) -> Iterator[str]:
    """Line ends, blank lines and a byte order mark do not count, as in the manual's recipe."""
    lines = Counter(filter(None, path.read_text(encoding="utf-8-sig").split("\n")))
    if twice := [line for line, count in lines.items() if count > 1]:
        yield f"{path.name} lists {quoted(twice)} twice."
    due: Entry = {line: {} for line in pool_lines(decision["units"])}
    yield from differences({line: {} for line in lines}, due, (path.name, "the lottery group"))


def _keyed(labels: list[list[str]]) -> list[str]:
    """A name for each row, the same in a table and in a record.

    Labels that differ only in the apostrophes that guard a formula are told apart by their order.
    """
    seen: Counter[str] = Counter()
    names = []
    for parts in labels:
        seen[name := "/".join(map(unguarded, parts))] += 1
        names.append(name if seen[name] == 1 else f"{name} (listed {seen[name]} times)")
    return names


def _figures(row: dict[str, str], recorded: Entry) -> Entry:
    """The row's cells as a record would hold them."""
    figures: Entry = {key: _value(row[key]) for key in recorded if key in row}
    if "reason" in figures and unguarded(row["reason"]) == unguarded(recorded["reason"]):
        figures["reason"] = recorded["reason"]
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
