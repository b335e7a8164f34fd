"""Checks of the tables that people read against the records."""

import csv
from collections.abc import Iterator
from pathlib import Path

from ermodel.audit.records import differences
from ermodel.storage.draws import Entry
from ermodel.views.export import as_text

COMPARED = ("cost", "group", "chance", "flagged", "shortlisted", "outcome", "draw_order")


def table_differences(path: Path, noun: str, units: list[Entry], record: str) -> Iterator[str]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    parts = {"panel": "panel", noun: "label"} if "panel" in units[0] else {noun: "label"}
    recorded = {
        "/".join(str(as_text(unit[key])) for key in parts.values()): {
            key: unit[key] for key in COMPARED if unit.get(key) is not None
        }
        for unit in units
    }
    shown = {
        "/".join(row[column] for column in parts): {
            key: _value(row[key]) for key in COMPARED if key in row
        }
        for row in rows
    }
    if len(shown) < len(rows):
        yield f"{path.name} lists a {noun} twice."
    yield from differences(shown, recorded, (path.name, record))


def _value(cell: str) -> object:
    try:
        return float(cell)
    except ValueError:
        return {"True": True, "False": False}.get(cell, cell)
