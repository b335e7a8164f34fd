"""How many proposals are to be funded, or how much money there is."""

import re
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from math import inf, nan
from numbers import Integral, Number
from typing import Any

from ermodel.decisions.chances import exact
from ermodel.errors import InputError
from ermodel.tables.amounts import read_amount
from ermodel.text.wording import fold

Places = int | str

_PERCENTAGE = re.compile(r"\d+(?:[.,]\d+)?\s*%")


def is_percentage(places: object) -> bool:
    return isinstance(places, str) and bool(_PERCENTAGE.fullmatch(places.strip()))


def share_of(percentage: str) -> Fraction:
    return Fraction(percentage.strip().removesuffix("%").replace(",", ".")) / 100


def count_places(places: Places, units: int) -> int:
    """A count as it is, or a percentage of `units` to the nearest whole one, halves up."""
    text = str(places).strip()
    if is_percentage(text):
        share = share_of(text)
        if share > 1:
            raise InputError(f"Cannot fund {text}: the most is 100%.")
        return int(share * units + Fraction(1, 2))
    if not (isinstance(places, Integral | str) and text.isascii() and text.isdigit()):
        raise InputError(
            f"Cannot fund {places!r}: give a whole number of proposals, such as 5, "
            "or a percentage with its sign, such as '30%'."
        )
    if int(text) > units:
        raise InputError(f"Cannot fund {text} when only {units:,} are ranked. Ask for fewer.")
    return int(text)


def amount_of(value: Any, what: str) -> Fraction:
    """A sum of money, from a number or from text such as "CHF 2'000'000"."""
    number = nan
    if isinstance(value, str):
        number = read_amount(value)
    elif isinstance(value, Number) and not isinstance(value, bool | complex):
        with suppress(OverflowError):
            number = float(value)  # type: ignore[arg-type]
    if not 0 <= number < inf:
        raise InputError(
            f"{what} is {value!r}, which is not clearly an amount of money. "
            "Write it in full and without separators, such as 2000000."
        )
    return exact(number)


def names_panels(given: object) -> bool:
    """Whether places or a budget are given panel by panel."""
    return isinstance(given, Mapping) or (isinstance(given, str) and "=" in given)


def by_panel(places: Any, budget: Any, panels: list[str]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The places of some panels and the budgets of the others. A percentage applies to each."""
    each = [panel_pairs(given, panels) for given in (places, budget)]
    named = [panel for pairs in each for panel, _ in pairs]
    if sorted(named) != sorted(panels):
        raise InputError(
            f"Places or budgets are given for {', '.join(named)}, but the panels are "
            f"{', '.join(panels)}. Name each once, as in {_example(panels)}."
        )
    return dict(each[0]), dict(each[1])


def panel_pairs(given: Any, panels: list[str]) -> list[tuple[str, Any]]:
    if given is None:
        return []
    if isinstance(given, Mapping):
        return [(str(panel), value) for panel, value in given.items()]
    if names_panels(given):
        # Commas occur in names and amounts too, so the text is cut where a name begins.
        known = "|".join(map(re.escape, sorted(panels, key=len, reverse=True)))
        head, *parts = re.split(rf"(?:^|,)\s*({known}|[^,=]*?)\s*=", given)
        spelled = {fold(panel): panel for panel in panels}
        names = [name if name in panels else spelled.get(fold(name), name) for name in parts[::2]]
        return [(head, None)] * bool(head) + list(zip(names, parts[1::2], strict=True))
    if is_percentage(given) or len(panels) == 1:
        return [(panel, given) for panel in panels]
    raise InputError(
        f"Each panel has its own line, so {given!r} is ambiguous. Give a count or a budget for "
        f"each panel, as in {_example(panels)}, or one percentage for all."
    )


def _example(panels: list[str]) -> str:
    return ",".join(f"{panel}=5" for panel in panels[:3])
