"""A call's terms in a TOML file, which an office can publish with its hash before the votes."""

import hashlib
import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ermodel.errors import InputError
from ermodel.text.wording import nearest, option, quote, quoted

DECIDING = (
    *("places", "budget", "cost", "per_panel", "rule", "on", "interval", "skip_to_cheaper"),
    *("eligible", "at_most", "at_least", "priority", "max_lottery"),
)
VARIANTS = ("likelihood", "residuals", "leniency", "panel_gaps", "priors_from")
FITTING = ("best", "scale", "criteria", "separate_panels", "adjust", "priors", *VARIANTS)
LATER = ("withdraw", "prefunded", "reinstate")


@dataclass(frozen=True)
class Terms:
    """The file's text, exactly, so that its hash can be computed again from a record."""

    text: str
    source: str = "the terms"

    @classmethod
    def read(cls, path: object) -> "Terms":
        if not isinstance(path, str | os.PathLike):
            raise InputError(f"{option('terms')} takes the path of a TOML file, not {path!r}.")
        try:
            return cls(Path(path).expanduser().read_bytes().decode(), os.fspath(path))
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
        except UnicodeDecodeError:
            raise InputError(f"{path} is not in UTF-8, as TOML must be. Save it so.") from None

    @property
    def sha256(self) -> str:
        """What `sha256sum` prints for the file."""
        return hashlib.sha256(self.text.encode()).hexdigest()

    def options(self, names: tuple[str, ...]) -> dict[str, Any]:
        """Those of the named options that the file gives."""
        return {name: value for name, value in self._stated().items() if name in names}

    def check_alone(self, given: Mapping[str, object]) -> None:
        """Refuse rules given beside the file, since its hash would not cover them."""
        if beside := [name for name in DECIDING if name in given and not self._leaves(name)]:
            raise InputError(
                f"{option(beside[0]).replace('--places', '--fund')} cannot be given beside "
                f"{option('terms')}: the hash of {self.source} must cover every rule. Put it in "
                "that file."
            )

    def _leaves(self, name: str) -> bool:
        """An office may publish its rules before it knows how much there is to give."""
        offered = self.options(("places", "budget"))
        return name in ("places", "budget", "cost") and not offered and not self.options((name,))

    def _stated(self) -> dict[str, Any]:
        try:
            found = tomllib.loads(self.text.removeprefix("\ufeff"))
        except tomllib.TOMLDecodeError as error:
            raise InputError(
                f"{self.source} is not valid TOML: {error}. Text goes in straight quotes, as in "
                'fund = "30%".'
            ) from None
        stated: dict[str, Any] = {}
        for key, value in found.items():
            name = "places" if key == "fund" else key.replace("-", "_")
            if name in LATER:
                raise InputError(f"{self.source}: give {option(name)} beside the terms.")
            if name in stated:
                raise InputError(f"{self.source} gives {name} twice.")
            if name not in DECIDING + FITTING:
                raise InputError(
                    f"{self.source}: {quote(key)} is not a term.{nearest(key, DECIDING + FITTING)} "
                    f"The terms are {quoted(DECIDING + FITTING, 30)}."
                )
            stated[name] = value
        return stated
