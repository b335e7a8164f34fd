"""Options, in the command's text form or as Python values, brought to one JSON-able form."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from ermodel.errors import InputError
from ermodel.tables.notation import number
from ermodel.tables.scale import Best
from ermodel.tables.values import texts_of
from ermodel.tables.wording import option, quote

Word = TypeVar("Word", bound=str)
BEST: tuple[Best, ...] = ("high", "low")


def column_name(name: str, value: object) -> str | None:
    """The one column that an option names."""
    texts = texts_of(value)
    if value is not None and (len(texts) != 1 or not texts[0]):
        raise InputError(f"{option(name)} takes the name of one column, not {value!r}.")
    return texts[0] if texts else None


def choice(name: str, value: object, choices: Sequence[Word]) -> Word | None:
    """One of a few words, or None if the option was not given."""
    if value is None:
        return None
    for word in choices:
        if str(value).strip().lower().replace("_", "-") == word:
            return word
    raise InputError(f"{option(name)} must be {' or '.join(choices)}, not {value!r}.")


def switch(name: str, value: object) -> bool:
    """True or False. A text such as 'no' must not pass for True."""
    if not isinstance(value, bool | np.bool_ | None):
        raise InputError(f"{option(name)} must be True or False, not {value!r}.")
    return bool(value)


def require_best(best: Best | None, source: str, what: str) -> Best:
    """The direction, which is never guessed."""
    if best is None:
        raise InputError(
            f"{source}: which end is best, high or low {what}? Say so with {option('best')}: "
            "a wrong guess would put the worst on top."
        )
    return best


def comma_list(value: object) -> list[str]:
    """Texts given one by one, or together with commas between them."""
    return [part.strip() for text in texts_of(value) for part in text.split(",")]


def conditions(where: object) -> dict[str, list[str]]:
    """For each column named in `where`, the values to keep."""
    kept: dict[str, list[str]] = {}
    for column, value in _pairs("where", where, texts_of(where), "COLUMN=VALUE"):
        kept.setdefault(column, []).extend(texts_of(value))
    return kept


def weights(criteria: object) -> dict[str, float]:
    """Each criterion's column with its weight."""
    items = comma_list(criteria) if isinstance(criteria, str) else texts_of(criteria)
    found: dict[str, float] = {}
    for column, value in _pairs("criteria", criteria, items, "A=0.5,B=0.3,C=0.2"):
        weight = number("|".join(texts_of(value)).removesuffix("%"))
        if not 0 < weight < math.inf or column in found:
            raise InputError(
                f"{option('criteria')} needs one weight above zero for {quote(column)}, "
                f"not {value!r}."
            )
        found[column] = weight
    return found


def given(**options: object) -> dict[str, Any]:
    """The options that were set."""
    return {name: value for name, value in options.items() if value}


def _pairs(name: str, value: object, items: list[str], form: str) -> list[tuple[str, object]]:
    if isinstance(value, Mapping):
        return [("".join(texts_of(key)), item) for key, item in value.items()]
    parts = [item.partition("=") for item in items]
    if not all(column.strip() and equals for column, equals, _ in parts):
        raise InputError(f"{option(name)} takes the form {form}, or a dict, not {value!r}.")
    return [(column.strip(), item) for column, _, item in parts]
