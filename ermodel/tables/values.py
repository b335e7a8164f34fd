"""Python values as the text that a person would have typed."""

import datetime
import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd

_INVISIBLE = str.maketrans("\xa0\u202f", "  ", "\ufeff\u200b\u200e\u200f\u2060\xad")


def tidy(text: str) -> str:
    """The text without what nobody can see: outer spaces, kinds of space, encodings of accents."""
    if not text.isascii():
        text = text.encode(errors="replace").decode()  # a lone surrogate could never be saved
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return text.replace("\0", "").strip()


def text_of(value: object) -> str:
    """A cell as text. 7.0 is '7', since workbooks and pandas store whole numbers that way."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, float | np.floating):
        return "" if value != value else str(value).removesuffix(".0")
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def texts_of(values: object) -> list[str]:
    """None, one value or several, as a list of texts."""
    if values is None:
        return []
    several = isinstance(values, Iterable) and not isinstance(values, str | bytes)
    items = values if several and isinstance(values, Iterable) else [values]
    return [tidy(text_of(item)) for item in items]
