"""The conditions of eligibility, such as `Impact>=3` or `ethics=yes`."""

import math
import operator
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ermodel.decisions.policy.columns import numbers
from ermodel.errors import InputError
from ermodel.tables.values import texts_of
from ermodel.text.wording import fold, option, quote

ORDERS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
NEEDS = {
    ">=": "at least",
    "<=": "at most",
    ">": "above",
    "<": "below",
    "=": "",
    "!=": "other than",
}
_CONDITION = re.compile(r"(.+?)\s*(>=|<=|!=|==?|>|<)\s*(?![<>=])(.*)", re.DOTALL)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_LONG_DECIMALS = re.compile(r"^(-?\d+\.\d{3})\d{4,}$")  # cut, since rounding could reach the bound
_SIGNS = str.maketrans({"≥": ">=", "≤": "<=", "≠": "!="})


@dataclass(frozen=True)
class Condition:
    column: str
    sign: str
    value: str  # after = and !=, several values have | between them

    @classmethod
    def of(cls, text: str) -> "Condition":
        match = _CONDITION.fullmatch(text.translate(_SIGNS))
        if not match or match[1][-1] in "<>=!":
            raise InputError(
                f"{option('eligible')} takes conditions such as 'Impact>=3', 'ethics=yes' or "
                f"'country!=US|CA', not {quote(text)}."
            )
        own = cls(match[1], match[2].replace("==", "="), match[3])
        if own.sign in ORDERS and not own._is_date and math.isnan(numbers([own.value])[0]):
            raise InputError(
                f"In the condition {quote(text)}, {quote(own.value)} is not clearly a number or "
                "a date such as 2024-12-31. Give each condition on its own."
            )
        return own

    def __str__(self) -> str:
        return f"{self.column}{self.sign}{self.value}"

    @property
    def values(self) -> list[str]:
        """Those that the column is expected to hold."""
        return [] if self.sign in ORDERS else texts_of(self.value.split("|"))

    def failures(self, texts: Sequence[str], names: Sequence[str]) -> list[str | None]:
        """For each proposal, why it fails; None if it passes."""
        needs = f"{NEEDS[self.sign]} {' or '.join(v or 'blank' for v in self.values) or self.value}"
        shown = (_LONG_DECIMALS.sub(r"\1…", text) or "blank" for text in texts)
        return [
            None if passes else f"{self.column} is {text}, and must be {needs.strip()}"
            for text, passes in zip(shown, self._passes(texts, names), strict=True)
        ]

    @property
    def _is_date(self) -> bool:
        return bool(_DATE.fullmatch(self.value))

    def _passes(self, texts: Sequence[str], names: Sequence[str]) -> list[bool]:
        if self.sign not in ORDERS:
            listed = set(map(fold, self.values))
            return [(fold(text) in listed) == (self.sign == "=") for text in texts]
        found: list[Any] = numbers(texts)
        bound: Any = numbers([self.value])[0]
        if self._is_date:
            found = [text[:10] if _DATE.match(text) else math.nan for text in texts]
            bound = self.value
        for name, text, own in zip(names, texts, found, strict=True):
            if own != own:
                kind = "date such as 2024-12-31" if self._is_date else "clear number"
                raise InputError(
                    f"The condition {quote(str(self))} cannot be judged for {quote(name)}, whose "
                    f"{self.column} is {quote(text) if text else 'blank'}. Give it a {kind}, or "
                    f"name the proposal in {option('withdraw')}."
                )
        return [ORDERS[self.sign](own, bound) for own in found]


def conditions(given: object) -> tuple[Condition, ...]:
    """From one text or several, or from a mapping such as {"Impact": ">=3", "ethics": "yes"}."""
    if isinstance(given, Mapping):
        values = {column: "|".join(texts_of(own)) for column, own in given.items()}
        signed = re.compile("[<>=≥≤≠]|!=")
        given = [f"{c}{'' if signed.match(own) else '='}{own}" for c, own in values.items()]
    return tuple(dict.fromkeys(map(Condition.of, texts_of(given))))
