"""Who the assessors are, and the votes without their names."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import pandas as pd

from ermodel.errors import InputError
from ermodel.tables.account import Account
from ermodel.tables.votes import Votes
from ermodel.text.wording import fold, option, quote

WITHHELD = "[withheld]"
WORD = re.compile(r"[^\W_]+")
IMPERSONAL = {"assessor", "reviewer", "referee", "voter", "score", "grade", "vote", "the", "of"}
SELECTING = ("drop", "keep", "sheet", "where")  # options that pick by any label, a person's too
ANONYMOUS = (
    "Assessors are numbered, kindest first, and their names are withheld. So is the full account "
    "of what was read, which quotes the input."
)


class People:
    """Everyone whom the input names as an assessor, whether or not a vote of theirs counts."""

    def __init__(self, votes: Votes) -> None:
        self._votes = votes
        # A fit of version 1 does not say who else there was, so any text in it may be a name.
        self._known = bool(votes.account.people)
        self._names = votes.account.people or votes.assessors

    def anonymous(self, numbers: Mapping[str, str]) -> Votes:
        """The votes with `numbers` for names, and with an account made afresh from them."""
        votes = self._votes
        for name, column in votes.adjusting.items():
            if any(_telling(text) & self._words for text in (name, *column.levels)):
                raise InputError(
                    f"Column {quote(name)} names an assessor, and so would its coefficients. "
                    f"Recode it, or leave out {option('anonymise')}."
                )
        info = votes.units.info if self._known else pd.DataFrame()
        if not info.empty:
            titles = _distinct([self.withheld(str(name)) for name in info])
            info = info.map(self.withheld, na_action="ignore").set_axis(titles, axis="columns")
        unnamed = replace(
            votes,
            assessors=tuple(numbers[name] for name in votes.assessors),
            units=replace(votes.units, info=info),
        )
        account = Account(
            "",
            facts=(unnamed.describe(), unnamed.scale.describe()),
            left_out=votes.account.nameless,
            notes=(ANONYMOUS,),
            not_ranked=votes.account.not_ranked,
        )
        return replace(unnamed, account=account)

    def named_in(self, rows: Iterable[Mapping[str, str]]) -> str | None:
        """The first column with a cell that is an assessor's name, or a part of one."""
        cells = sorted({cell for row in rows for cell in row.items()})
        words = ((column, _telling(text)) for column, text in cells)
        return next((column for column, own in words if own and own <= self._words), None)

    def private_options(self) -> list[str]:
        """The reading options that name an assessor, or may."""
        account = self._votes.account
        return [
            name
            for name, value in sorted(account.options.items())
            if any(self._gives_away(name, text) for text in _texts(value))
        ]

    def _gives_away(self, option: str, text: str) -> bool:
        if option == "assessor_columns" and _telling(text):  # even the start of a name
            return True
        if option in (*SELECTING, "no_vote") and not self._known:
            return True
        label = option in (*SELECTING, "assessor_columns") and fold(text.rpartition("/")[2])
        return label in self._labels or bool(_telling(text) & self._words)

    def withheld(self, text: Any) -> Any:
        if not isinstance(text, str):  # a criterion's average
            return text
        if fold(text) in self._labels and not text.isdigit():
            return WITHHELD
        return WORD.sub(lambda word: WITHHELD if _bare(word[0]) in self._words else word[0], text)

    @cached_property
    def _labels(self) -> set[str]:
        return set(map(fold, self._names)) - {""}

    @cached_property
    def _words(self) -> set[str]:
        return set().union(*map(_telling, self._names))


def _texts(value: Any) -> list[str]:
    """Every text within an option's value."""
    if isinstance(value, Mapping):
        value = list(value.items())
    if isinstance(value, list | tuple):
        return [text for item in value for text in _texts(item)]
    return [value] if isinstance(value, str) else []


def _distinct(titles: list[str]) -> list[str]:
    return [f"{own} {n}" if titles.count(own) > 1 else own for n, own in enumerate(titles, 1)]


def _bare(word: str) -> str:
    """Without case or accents, which differ between the places where a name is typed."""
    letters = unicodedata.normalize("NFKD", word.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _telling(name: str) -> set[str]:
    """The words that could give a person away: not numbers, nor single initials."""
    words = set(map(_bare, WORD.findall(name))) - IMPERSONAL
    return {word for word in words if not word.isdigit() and len(word.encode()) > 1}
