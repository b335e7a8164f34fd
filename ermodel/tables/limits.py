"""The largest input that is read. Each limit is checked before the memory is spent."""

from ermodel.errors import InputError

LIMITS = {
    "bytes": 500_000_000,  # of a file, and of a workbook once unpacked
    "rows": 5_000_000,
    "columns": 16_384,
    "cells": 50_000_000,
    "workbook cells": 20_000_000,  # each takes several times the memory of a cell of text
    "units": 1_000_000,
}


def check_limit(source: str, what: str, amount: int, remedy: str = "") -> None:
    """Refuse an amount beyond its limit."""
    if amount > LIMITS[what]:
        raise InputError(
            f"{source} is too large: it has {amount:,} {what} or more, and the limit is "
            f"{LIMITS[what]:,}. {remedy or 'Keep only the rows and columns that you need.'}"
        )


def check_shape(source: str, rows: int, columns: int) -> None:
    """Refuse a table that is too long, too wide, or both."""
    check_limit(source, "rows", rows)
    check_limit(source, "columns", columns)
    check_limit(source, "cells", rows * columns)
