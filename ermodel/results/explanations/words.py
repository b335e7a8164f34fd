"""Figures as a reader with no statistics says them."""

from ermodel.storage.draws import Entry
from ermodel.text.wording import counted


def ordinal(number: float) -> str:
    whole = int(number)
    endings = {} if 10 < whole % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}
    return f"{whole:,}{endings.get(whole % 10, 'th')}"


def between(low: float, high: float) -> str:
    """Of ranks."""
    return ordinal(low) if low == high else f"from {ordinal(low)} to {ordinal(high)}"


def standing(unit: Entry, count: int, noun: str, within: str = "") -> str:
    low, high = unit["rank_q05"], unit["rank_q95"]
    return (
        f"Of {counted(count, noun)}{within}, where 1st is best, it comes about "
        f"{ordinal(unit['er'] + 0.5)}. No such order is exact: there is a chance of at least 90% "
        f"that its true rank is {'anywhere ' * (low < high)}{between(low, high)}."
    )
