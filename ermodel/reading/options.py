"""Options, in the command's text form or as Python values, brought to one JSON-able form."""

import math
from collections.abc import Mapping

from ermodel.errors import InputError
from ermodel.tables.notation import number
from ermodel.tables.values import texts_of
from ermodel.text.wording import option, quote


def column_names(**options: object) -> dict[str, str | None]:
    """The one column that each of these options names, if it was given."""
    for name, value in options.items():
        if value is not None and (len(texts := texts_of(value)) != 1 or not texts[0]):
            raise InputError(f"{option(name)} takes the name of one column, not {value!r}.")
    return {name: "".join(texts_of(value)) or None for name, value in options.items()}


def comma_list(value: object) -> list[str]:
    """Texts given one by one, or together with commas between them."""
    return [part.strip() for text in texts_of(value) for part in text.split(",")]


def conditions(where: object) -> dict[str, list[str]]:
    """For each column named in `where`, the values to keep."""
    kept: dict[str, list[str]] = {}
    each = where if isinstance(where, Mapping) else texts_of(where)  # a value may hold a comma
    for column, value in pairs("where", each, "COLUMN=VALUE"):
        kept.setdefault(column, []).extend(texts_of(value))
    return kept


def weights(criteria: object) -> dict[str, float]:
    """Each criterion's column with its weight."""
    found: dict[str, float] = {}
    for column, value in pairs("criteria", criteria, "A=0.5,B=0.3,C=0.2"):
        weight = number("|".join(texts_of(value)).removesuffix("%"))
        if not 0 < weight < math.inf or column in found:
            raise InputError(
                f"{option('criteria')} needs one weight above zero for {quote(column)}, "
                f"not {value!r}."
            )
        found[column] = weight
    return found


def pairs(name: str, value: object, form: str) -> list[tuple[str, object]]:
    """The names and values in a dict, a list of NAME=VALUE, or one text with commas."""
    if isinstance(value, Mapping):
        return [("".join(texts_of(key)), item) for key, item in value.items()]
    items = comma_list(value) if isinstance(value, str) else texts_of(value)
    parts = [item.partition("=") for item in items]
    if not all(column.strip() and equals for column, equals, _ in parts):
        raise InputError(f"{option(name)} takes the form {form}, or a dict, not {value!r}.")
    return [(column.strip(), item) for column, _, item in parts]
