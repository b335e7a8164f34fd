"""Checks of the options that take a word, or True or False."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, TypeVar

import numpy as np

from ermodel.errors import InputError
from ermodel.tables.scale import Best
from ermodel.text.wording import option

Word = TypeVar("Word", bound=str)
BEST: tuple[Best, ...] = ("high", "low")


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


def whole(name: str, value: object, least: int, most: int | None = None) -> int:
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{option(name)} must be a whole number from {least} up, not {value!r}.")
    if most is not None and int(value) > most:
        raise InputError(f"{option(name)} can be at most {most:,}.")
    return int(value)


def require_best(best: Best | None, source: str, what: str) -> Best:
    """The direction, which is never guessed."""
    if best is None:
        raise InputError(
            f"{source}: which end is best, high or low {what}? Say so with {option('best')}: "
            "a wrong guess would put the worst on top."
        )
    return best


def given(**options: object) -> dict[str, Any]:
    """The options that were set."""
    return {name: value for name, value in options.items() if value}
