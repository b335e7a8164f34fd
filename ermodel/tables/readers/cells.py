"""Stands in for `ermodel.reading.cells` until events.py has moved there too."""

from typing import Any


def __getattr__(name: str) -> Any:
    from ermodel.reading import cells

    return getattr(cells, name)
