"""Keeping assessors' names out of what is published."""

import re
from collections.abc import Iterable

from ermodel.tables import Votes

WITHHELD = "[withheld]"
WORD = re.compile(r"[^\W_]+")
QUOTED = re.compile(r"""(?<!\w)('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")""")  # as `repr` writes it
IMPERSONAL = {"assessor", "reviewer", "referee", "voter", "panel", "score", "grade", "vote"}


def stand_ins(count: int) -> list[str]:
    """Names for assessors who are in order of leniency, which says nothing of their real names."""
    return [f"Assessor {number}" for number in range(1, count + 1)]


class Censor:
    """Withholds the names of a call's assessors from text. Other data leave it idle."""

    def __init__(self, data: object) -> None:
        self.active = isinstance(data, Votes)
        self._words: set[str] = set()
        if isinstance(data, Votes):
            prefixes = {*data.panels, *data.units.names}  # which some names begin with
            self._words.update(*(_telling(_without(prefixes, name)) for name in data.assessors))

    def text(self, text: str) -> str:
        """The text without any word of an assessor's name."""
        return WORD.sub(
            lambda word: WITHHELD if word[0].casefold() in self._words else word[0], text
        )

    def sentence(self, sentence: str) -> str:
        """Also without anything quoted from the input, which may name someone who cast no vote."""
        if not self.active:
            return sentence
        merged = re.sub(r"\0(, \0)+", "\0", QUOTED.sub("\0", sentence))
        return WITHHELD.join(map(self.text, merged.split("\0")))


def _without(prefixes: set[str], name: str) -> str:
    cuts = (slash.start() for slash in re.finditer("/", name))
    return name[max((cut + 1 for cut in cuts if name[:cut] in prefixes), default=0) :]


def _telling(name: str) -> Iterable[str]:
    """The words that could give a person away: not numbers, nor the initials in a longer name."""
    words = WORD.findall(name.casefold())
    least = 2 if len(words) == 1 or not name.isascii() else 3
    named = (word for word in words if len(word) >= least or len(word) == 2 == len(words))
    return (word for word in named if not word.isdigit() and word not in IMPERSONAL)
