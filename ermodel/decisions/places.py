"""How many proposals are to be funded."""

import re
from collections.abc import Mapping
from fractions import Fraction
from numbers import Integral

from ermodel.errors import InputError

Places = int | str

_PERCENTAGE = re.compile(r"(\d+(?:[.,]\d+)?)\s*%")


def is_percentage(places: object) -> bool:
    return isinstance(places, str) and bool(_PERCENTAGE.fullmatch(places.strip()))


def count_places(places: Places, units: int) -> int:
    """A count as it is, or a percentage of `units` to the nearest whole one, halves up."""
    text = str(places).strip()
    if match := _PERCENTAGE.fullmatch(text):
        share = Fraction(match[1].replace(",", ".")) / 100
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


def places_by_panel(places: Places | Mapping[str, Places], panels: list[str]) -> dict[str, Places]:
    """One percentage for every panel, or a mapping or text ("A=5,B=7") that names each."""
    example = ",".join(f"{panel}=5" for panel in panels[:3])
    if isinstance(places, Mapping):
        given = [(str(panel), count) for panel, count in places.items()]
    elif "=" in str(places):
        pairs = re.findall(r"(.*?)=([^=]*?)(?:,(?=[^=]*=)|$)", str(places))
        given = [(panel.strip(), count) for panel, count in pairs]
    elif is_percentage(places) or len(panels) == 1:
        return dict.fromkeys(panels, places)
    else:
        raise InputError(
            f"Each panel has its own line, so {places!r} is ambiguous. "
            f"Give a count for each panel, as in {example}, or one percentage for all."
        )
    if sorted(panel for panel, _ in given) != sorted(panels):
        raise InputError(
            f"Places are given for {', '.join(panel for panel, _ in given)}, but the panels are "
            f"{', '.join(panels)}. Name each once, as in {example}."
        )
    return dict(given)
