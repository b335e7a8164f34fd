"""The options that state a policy, checked and brought to one form."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from ermodel.decisions.places import is_percentage, share_of
from ermodel.decisions.policy.conditions import Condition, conditions
from ermodel.errors import InputError
from ermodel.tables.values import text_of, texts_of, tidy
from ermodel.text.wording import fold, option, quote, quoted

OPTIONS = ("eligible", "at_most", "at_least", "priority", "max_lottery")
FORMS = {"at_most": "institution=2", "at_least": "career=early=30%", "max_lottery": "10"}
_NEXT_ITEM = re.compile(r"([=:]\s*\d+(?:\.\d+)?\s*%?)\s*,(?=.*=)")

Size = str | dict[str, str]  # a count or a percentage, for every line or for each panel


@dataclass(frozen=True)
class Limit:
    """A cap or a minimum as it was stated. A cap with no `value` is on each value of its column."""

    column: str
    value: str | None
    size: Size

    @property
    def key(self) -> str:
        return self.column if self.value is None else f"{self.column}={self.value}"


@dataclass(frozen=True)
class Priority:
    """The listed values go first, in their order. With none listed, the smallest number does."""

    column: str
    values: tuple[str, ...]


@dataclass(frozen=True)
class Policy:
    eligible: tuple[Condition, ...] = ()
    at_most: tuple[Limit, ...] = ()
    at_least: tuple[Limit, ...] = ()
    priority: Priority | None = None
    max_lottery: Size | None = None

    @classmethod
    def of(
        cls,
        eligible: object = None,
        at_most: object = None,
        at_least: object = None,
        priority: object = None,
        max_lottery: object = None,
    ) -> "Policy":
        """From the options of `fund`, from the command's text, or from `plain`."""
        caps = sorted(_limits("at_most", at_most), key=lambda limit: fold(limit.key))
        minimums = _limits("at_least", at_least)
        _check_minimums(minimums)
        most = None if max_lottery is None else _size("max_lottery", max_lottery)
        return cls(conditions(eligible), tuple(caps), tuple(minimums), _priority(priority), most)

    def plain(self) -> dict[str, Any]:
        """The options that were given, as a record holds them."""
        priority = self.priority and {self.priority.column: list(self.priority.values)}
        stated = {
            "eligible": list(map(str, self.eligible)),
            "at_most": [[limit.key, limit.size] for limit in self.at_most],
            "at_least": [[limit.key, limit.size] for limit in self.at_least],
            "priority": priority,
            "max_lottery": self.max_lottery,
        }
        return {name: value for name, value in stated.items() if value}

    def check_sizes(self, panel: str | None) -> None:
        """Refuse limits that are given panel by panel, and not for this one."""
        for size in (*(own.size for own in self.at_most + self.at_least), self.max_lottery or ""):
            size_at(size, panel)

    @property
    def walks(self) -> bool:
        """Whether there is more to it than eligibility, so that the walk decides."""
        return bool(self.plain().keys() - {"eligible"})

    @property
    def columns(self) -> dict[str, str]:
        """Each column that the policy reads, with an option that names it."""
        named: dict[str, Any] = {
            "eligible": self.eligible,
            "at_most": self.at_most,
            "at_least": self.at_least,
            "priority": [self.priority] if self.priority else [],
        }
        return {own.column: name for name, each in named.items() for own in each}


def size_at(size: Size, panel: str | None) -> str:
    """The count or the percentage that holds at one line."""
    if isinstance(size, str):
        return size
    for name, own in size.items():
        if panel is not None and fold(name) == fold(panel):
            return own
    raise InputError(
        f"A limit is given for the panels {quoted(list(size))}, but not for this line. Give "
        "each panel a line and a limit, or give one limit for all."
    )


def _limits(name: str, given: object) -> list[Limit]:
    limits = []
    for key, size in _pairs(name, given):
        column, equals, value = map(tidy, key.partition("="))
        if not column or (equals and not value) or (name == "at_least" and not equals):
            raise InputError(f"{option(name)} takes the form {_form(name)}, not {given!r}.")
        limits.append(Limit(column, value or None, _size(name, size)))
    keys = [fold(limit.key) for limit in limits]
    if twice := [limit.key for at, limit in enumerate(limits) if keys[at] in keys[:at]]:
        raise InputError(f"{option(name)} names {quoted(twice)} twice. Give it one limit.")
    return limits


def _pairs(name: str, given: object) -> list[tuple[str, object]]:
    if isinstance(given, Mapping):
        return [(text_of(key), size) for key, size in given.items()]
    pairs: list[tuple[str, object]] = []
    for item in given if isinstance(given, list | tuple) else texts_of(given):
        if isinstance(item, list | tuple) and len(item) == 2:
            pairs.append((text_of(item[0]), item[1]))
            continue
        # Values hold commas too, so the text is cut only at those that follow a limit.
        for text in _NEXT_ITEM.sub("\\1\n", text_of(item)).split("\n"):
            if not (match := re.fullmatch("(.+)[=:](.*)", text)):
                raise InputError(f"{option(name)} takes the form {_form(name)}, not {text!r}.")
            pairs.append((match[1], match[2]))
    return pairs


def _form(name: str) -> str:
    key, _, size = FORMS[name].rpartition("=")
    return f"{FORMS[name]}, or {{{key!r}: {size!r}}}"


def _size(name: str, given: object) -> Size:
    if isinstance(given, Mapping):
        return {text_of(panel): _one_size(name, own) for panel, own in given.items()}
    return _one_size(name, given)


def _one_size(name: str, given: object) -> str:
    text = tidy(text_of(given))
    if is_percentage(text) and share_of(text) <= 1:
        return "".join(text.split()).replace(",", ".")
    if not (text.isascii() and text.isdigit()):
        raise InputError(
            f"{option(name)} takes a whole number of proposals or a percentage up to 100%, as in "
            f"{FORMS[name]}, not {given!r}."
        )
    return str(int(text))


def _check_minimums(minimums: list[Limit]) -> None:
    if len(columns := {fold(own.column): own.column for own in minimums}) > 1:
        raise InputError(
            f"{option('at_least')} takes the values of one column, not of "
            f"{quoted(list(columns.values()))}. Combine them into one column of the info table."
        )
    sizes = [own.size for own in minimums if isinstance(own.size, str)]
    total = sum(map(share_of, filter(is_percentage, sizes)), Fraction(0))
    if total > 1:
        raise InputError(
            f"The minimums in {option('at_least')} add up to {float(100 * total):g}%, which is "
            f"{float(100 * total - 100):g}% more than there is."
        )


def _priority(given: object) -> Priority | None:
    if given is None:
        return None
    if isinstance(given, str):
        column, _, listed = given.partition("=")
        given = {column: listed.split(",") if listed else []}
    if isinstance(given, Mapping) and len(given) == 1:
        ((name, values),) = given.items()
        own = Priority(tidy(text_of(name)), tuple(texts_of(values)))
        if own.column and all(own.values) and len(set(map(fold, own.values))) == len(own.values):
            return own
    raise InputError(
        f"{option('priority')} takes one column with its values in order, each once, as in "
        f"career=early,mid, or a column of numbers; not {quote(str(given))}."
    )
