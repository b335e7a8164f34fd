"""The templates, which escape every value."""

from collections.abc import Callable
from functools import cache
from typing import Any, cast

from jinja2 import Environment, PackageLoader, StrictUndefined

from ermodel import __version__
from ermodel.text.wording import printable
from ermodel.views.pages.dating import today


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values, version=__version__, today=today)


def macro(template: str, name: str) -> Callable[..., str]:
    return cast(Callable[..., str], getattr(_environment().get_template(template).module, name))


@cache
def _environment() -> Environment:
    return Environment(
        loader=PackageLoader("ermodel.views.pages"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
