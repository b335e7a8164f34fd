"""The names and versions of the formats. A release reads every version up to its own."""

from collections.abc import Mapping
from numbers import Integral
from pathlib import Path
from typing import Any

from ermodel.errors import InputError

FIT, DECISION, DRAW = "ermodel fit", "ermodel decision record", "ermodel draw record"
VERSIONS = {FIT: 2, DECISION: 2, DRAW: 1}


def header(name: str) -> dict[str, Any]:
    return {"format": name, "format_version": VERSIONS[name]}


def check_header(path: Path, found: object, name: str) -> int:
    """The file's version. Refuses another kind of file, or one from a later release."""
    given = found if isinstance(found, Mapping) else {}
    version = given.get("format_version")
    if str(given.get("format")) != name or not isinstance(version, Integral):
        raise InputError(f"{path} is not an {name}.")
    if int(version) > VERSIONS[name]:
        raise InputError(
            f"{path} has format version {version}, and this release of ermodel reads up to "
            f"version {VERSIONS[name]}. Upgrade ermodel."
        )
    return int(version)


def damaged(path: Path, name: str) -> InputError:
    return InputError(
        f"{path} cannot be read: it is cut short, damaged, or not an {name}. "
        "Use a whole copy of it."
    )
