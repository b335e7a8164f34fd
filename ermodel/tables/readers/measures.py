"""Stands in for `ermodel.reading.measures` until events.py has moved there too."""

from typing import Any


def __getattr__(name: str) -> Any:
    from ermodel.reading import measures

    return getattr(measures, name)
