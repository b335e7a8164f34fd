"""The lottery's pool as a text file, which the recipe in docs/lottery.md reads."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any

# So that a name with a line break in it still takes one line.
ONE_LINE = str.maketrans("\n\r", "\x1f\x1e")


def in_pool(unit: Mapping[str, Any]) -> bool:
    return bool(unit["group"] == "lottery")


def pool_lines(units: Iterable[Mapping[str, Any]]) -> list[str]:
    """In the order of `LC_ALL=C sort`, which says nothing about their ranks."""
    return sorted(unit["name"].translate(ONE_LINE) for unit in filter(in_pool, units))


def pool_file(units: Iterable[Mapping[str, Any]]) -> bytes:
    return "".join(f"{line}\n" for line in pool_lines(units)).encode()


def pool_sha256(units: Iterable[Mapping[str, Any]]) -> str:
    return hashlib.sha256(pool_file(units)).hexdigest()
