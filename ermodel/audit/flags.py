"""Checks of recorded flags against their own chances."""

from collections.abc import Iterator

from ermodel.storage.draws import Entry
from ermodel.storage.folder import DECISION

CHANCES = ("p_top", "p_bottom", "p_worse", "p_better")
ROUNDING = 1e-6  # of a chance in a record


def flag_inconsistencies(decision: Entry) -> Iterator[str]:
    units, threshold = decision["units"], decision["terms"]["threshold"]
    (column,) = (name for name in CHANCES if name in units[0])
    for unit in units if threshold is not None else ():
        where = f"In {DECISION}, {unit['name']!r} has a chance of {unit[column]}"
        if unit["flagged"] and unit[column] < threshold - ROUNDING:
            yield f"{where}, but is flagged at a threshold of {threshold}."
        # Only flags against a benchmark record whom they spare.
        settled = unit["flagged"] or unit["borderline"] or unit.get("spared", True)
        if not settled and unit[column] > threshold + ROUNDING:
            yield f"{where}, but is not flagged at a threshold of {threshold}."
    due = sum(1 - unit[column] for unit in units if unit["flagged"])
    if abs((stated := decision.get("expected_false_flags", due)) - due) > ROUNDING * len(units):
        yield f"{DECISION} expects {stated} false flags, but its chances give {due:.6f}."
