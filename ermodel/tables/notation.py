"""Numbers as people write them: either decimal mark, with or without grouped thousands."""

import math
import re
import unicodedata
from collections.abc import Iterable

from ermodel.text.wording import TYPESET

OTHER_MARK = {".": ",", ",": "."}


def _pattern(mark: str) -> re.Pattern[str]:
    group = f"[{OTHER_MARK[mark]}' ]"
    western = rf"[1-9]\d{{0,2}}({group})\d{{3}}(?:\1\d{{3}})*"
    indian = rf"[1-9]\d?(?:{group}\d\d)+{group}\d{{3}}"
    digits = rf"(?:{western}|{indian}|\d+)(?:[{mark}]\d*)?|[{mark}]\d+"
    return re.compile(rf"[+-]?(?:{digits})(?:[eE][+-]?\d+)?", re.ASCII)


_NUMBER = {mark: _pattern(mark) for mark in OTHER_MARK}
_TWO_WAYS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")


def plain(text: str) -> str:
    """The text with typographic signs, spaces and full-width digits in their ASCII forms."""
    if text.isascii() or any(sign.isdigit() and not sign.isdecimal() for sign in text):
        return text  # a raised footnote mark must not become a digit
    return unicodedata.normalize("NFKC", text).translate(TYPESET)


def number(text: str, mark: str = ".") -> float:
    """The value of a text under one decimal mark; NaN unless that is a finite number."""
    text = plain(text)
    if not _NUMBER[mark].fullmatch(text):
        return math.nan
    digits = text.replace(OTHER_MARK[mark], "").replace("'", "").replace(" ", "")
    value = float(digits.replace(mark, "."))
    return value if math.isfinite(value) else math.nan


def any_number(text: str) -> float:
    """The value of a text under a decimal point or, failing that, a decimal comma."""
    value = number(text)
    return number(text, ",") if math.isnan(value) else value


def doubtful_mark(text: str) -> str | None:
    """The mark in a text such as 1,250, which could part either decimals or thousands."""
    match = _TWO_WAYS.fullmatch(plain(text))
    return match[1] if match else None


def proven_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark of the first text that is a number under only one of them."""
    for text in texts:
        if "." in text or "," in text:
            marks = [mark for mark in OTHER_MARK if not math.isnan(number(text, mark))]
            if len(marks) == 1:
                return marks[0]
    return None
