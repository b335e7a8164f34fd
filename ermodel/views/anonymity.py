"""Keeping assessors' names out of what is published."""

import re
from dataclasses import replace

import pandas as pd

from ermodel.tables import Account, Votes

WITHHELD = "[withheld]"
WORD = re.compile(r"[^\W_]+")
QUOTED = r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""  # as `repr` writes it
IMPERSONAL = {"assessor", "reviewer", "referee", "voter", "score", "grade", "vote", "the", "of"}


def anonymous(assessors: pd.DataFrame) -> pd.DataFrame:
    """A table of assessors with numbers for names. Its order is by leniency, never by name."""
    panel = assessors.get("panel", pd.Series("", assessors.index))
    return assessors.assign(
        assessor="Assessor " + (panel.groupby(panel).cumcount() + 1).astype(str)
    )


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

    def account(self, account: Account) -> Account:
        """Also without anything quoted from the input, which may name someone who cast no vote."""
        if not self.active:
            return account
        return replace(
            account,
            source=self._sentence(account.source),
            facts=tuple(WITHHELD.join(_unquoted(fact)) for fact in account.facts),
            left_out=tuple(map(self._sentence, account.left_out)),
            notes=tuple(map(self._sentence, account.notes)),
        )

    def _sentence(self, sentence: str) -> str:
        return WITHHELD.join(map(self.text, _unquoted(sentence)))


def _unquoted(sentence: str) -> list[str]:
    return re.split(f"{QUOTED}(?:, {QUOTED})*", sentence)


def _without(prefixes: set[str], name: str) -> str:
    cuts = (slash.start() for slash in re.finditer("/", name))
    return name[max((cut + 1 for cut in cuts if name[:cut] in prefixes), default=0) :]


def _telling(name: str) -> set[str]:
    """The words that could give a person away: not numbers, nor single initials."""
    words = set(WORD.findall(name.casefold())) - IMPERSONAL
    return {word for word in words if not word.isdigit() and len(word.encode()) > 1}
