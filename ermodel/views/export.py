"""Tables for spreadsheets."""

import re

import pandas as pd

# What a spreadsheet would run as a formula; a plain signed number is harmless.
_FORMULA = re.compile(r"(?![+-]\d+(\.\d+)?$)\s*[=+\-@]")


def csv_text(table: pd.DataFrame) -> str:
    """The full table as CSV. Text that would run as a formula gets a leading apostrophe."""
    safe = table.rename(columns=_as_text)
    for name in safe.select_dtypes(exclude=["number", "bool"]):
        safe[name] = safe[name].map(_as_text)
    return safe.to_csv(index=False, float_format="%.10g", lineterminator="\n")


def _as_text(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
