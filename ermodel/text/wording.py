"""Pieces of the sentences in messages and accounts."""

import difflib
import unicodedata
from collections.abc import Collection, Iterable
from itertools import islice
from typing import SupportsFloat, SupportsInt

LONGEST_QUOTE = 60
TYPESET = str.maketrans("\u2018’“”\u2010\u2011–—−", "''\"\"-----")


def option(name: str) -> str:
    """An option under both its names, so that one message serves the API and the command."""
    return f"{name} (--{name.replace('_', '-')})"


def quote(text: str) -> str:
    """A cell's text in quotes, on one line and cut short if long."""
    return repr(text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + "…")


def counted(number: SupportsInt, noun: str) -> str:
    """'1 vote', '2,838 votes'."""
    return f"{int(number):,} {noun}{'' if number == 1 else 's'}"


def listing(items: Collection[str], most: int = 10) -> str:
    """The first few items, and how many more there are."""
    shown = ", ".join(islice(items, most))
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def quoted(texts: Collection[str], most: int = 10) -> str:
    """A listing of texts, each in quotes."""
    return listing([quote(text) for text in texts], most)


def fold(text: str) -> str:
    """What is left of a name when letter case, spacing and typeset punctuation do not count."""
    if not text.isascii():
        text = text.translate(TYPESET)
    return "".join(text.casefold().split())


def nearest(text: str, candidates: Iterable[str]) -> str:
    """A sentence that suggests the candidate most like the text, or nothing."""
    by_fold = {fold(candidate): candidate for candidate in islice(candidates, 10_000)}
    close = difflib.get_close_matches(fold(text), by_fold, n=1, cutoff=0.5)
    return f" The nearest is {quote(by_fold[close[0]])}." if close else ""


def named(what: str, names: Collection[str]) -> list[str]:
    """A sentence with every one of the names, or none if there are no names."""
    return [f"{what}: {', '.join(names)}."] if names else []


def money(amount: SupportsFloat) -> str:
    return f"{float(amount):,.15g}"


def percent(chance: float, certain: bool = False) -> str:
    """'54.5%'. Only a chance that a rule has made `certain` can be 0% or 100%."""
    if certain and chance in (0, 1):
        return f"{chance:.0%}"
    return "<0.1%" if chance < 0.001 else ">99.9%" if chance > 0.999 else f"{chance:.1%}"


def printable(text: str) -> str:
    """The text with control characters spelled out, so that a label cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) == "Cc" else c for c in text)


def panel_name(panel: str) -> str:
    return panel if panel.casefold().startswith("panel") else f"Panel {panel}"
