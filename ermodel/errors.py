"""The errors that users are meant to see."""

from typing import Any, get_args


class InputError(ValueError):
    """A mistake in the data or the options. The message names the cause and the remedy."""


class NotConvergedError(RuntimeError):
    """A decision was asked of a fit whose chains have not converged."""


def check_choice(option: str, value: object, literal: Any) -> None:
    """Refuse a value that is not one of those in a `Literal` type."""
    choices = get_args(literal)
    if value not in choices:
        raise InputError(f"{option} must be one of {', '.join(choices)}, not {value!r}.")
