"""Writing beside the destination first, so that nothing is ever left half-written."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from ermodel.errors import InputError

Location = str | os.PathLike[str]


def located(path: Location) -> Path:
    if not isinstance(path, str | os.PathLike) or not os.fspath(path):
        raise InputError(f"Expected the name of a file or folder, not {path!r}.")
    found = Path(os.path.expanduser(path))  # noqa: PTH111, as Path's raises on an unknown user
    try:
        with suppress(FileNotFoundError, NotADirectoryError):
            found.stat()
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot use {str(found)!r}: {reason}. Check the path.") from None
    return found


@contextmanager
def workshop(destination: Path) -> Iterator[Path]:
    """A temporary folder from which a rename reaches `destination`."""
    try:
        nearest = next(parent for parent in destination.resolve().parents if parent.exists())
        with TemporaryDirectory(prefix=".ermodel-", dir=nearest) as folder:
            yield Path(folder)
    except OSError as error:
        raise InputError(f"Cannot write {destination}: {error.strerror or error}.") from error


def move(made: Path, destination: Path) -> None:
    """Put a finished file or folder in place, once it is safely on the disk."""
    for file in made.iterdir() if made.is_dir() else [made]:
        with file.open("rb+") as opened:
            os.fsync(opened.fileno())
    destination = destination.resolve()
    destination.parent.mkdir(parents=True, exist_ok=True)
    made.replace(destination)
