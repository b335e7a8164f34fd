"""Figures as a reader with no statistics says them."""

import numpy as np

from ermodel.storage.draws import Entry
from ermodel.text.wording import counted


def ordinal(number: float) -> str:
    whole = int(number)
    endings = {} if 10 < whole % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}
    return f"{whole:,}{endings.get(whole % 10, 'th')}"


def between(low: float, high: float) -> str:
    """Of ranks."""
    return ordinal(low) if low == high else f"from {ordinal(low)} to {ordinal(high)}"


class Order:
    """Where each of some units comes by one of its figures, of which `sign` times is to be low."""

    def __init__(self, units: list[Entry], figure: str, sign: int = 1) -> None:
        self._figure, self._sign = figure, sign
        self._sorted = np.sort([sign * unit[figure] for unit in units])

    def __len__(self) -> int:
        return len(self._sorted)

    def span(self, unit: Entry) -> tuple[int, int]:
        """The first and the last place that it shares."""
        value = self._sign * unit[self._figure]
        return int(self._sorted.searchsorted(value)) + 1, int(
            self._sorted.searchsorted(value, "right")
        )

    def place(self, unit: Entry) -> str:
        first, last = self.span(unit)
        return "joint " * (last > first) + ordinal(first)


def standing(unit: Entry, order: Order, noun: str, within: str = "") -> str:
    low, high = unit["rank_q05"], unit["rank_q95"]
    return (
        f"It comes {order.place(unit)} of {counted(len(order), noun)}{within}, where 1st is best. "
        "No such order is exact: there is a chance of at least 90% that its true rank is "
        f"{'somewhere ' * (low < high)}{between(low, high)}."
    )
