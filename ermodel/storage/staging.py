"""Writing beside the destination first, so that nothing is ever left half-written."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from secrets import token_hex

from ermodel.errors import InputError

Location = str | os.PathLike[str]

LONGEST_WAIT = 60  # seconds, for another run's lock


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
def writing(destination: Path) -> Iterator[None]:
    """Says which file the system would not write, and why."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {destination}: {error.strerror or error}.") from error


@contextmanager
def workshop(destination: Path, prefix: str = ".ermodel-") -> Iterator[Path]:
    """A temporary folder from which a rename reaches `destination`."""
    with writing(destination):
        nearest = next(parent for parent in destination.resolve().parents if parent.exists())
        # Not by tempfile: on Windows, what is made in its folders stays closed to other users.
        bench = nearest / f"{prefix}{token_hex(8)}"
        try:
            bench.mkdir()
            yield bench
        finally:
            shutil.rmtree(bench, ignore_errors=True)


@contextmanager
def locked(folder: Path, lock: Path) -> Iterator[None]:
    """One run at a time. The system frees the lock of a run that is killed."""
    from filelock import FileLock, Timeout

    with writing(folder):
        try:
            held = FileLock(lock).acquire(LONGEST_WAIT)
        except Timeout:
            raise InputError(
                f"Another run is writing to {folder}. Try again when it has ended."
            ) from None
        with held:
            try:
                yield
            finally:
                # filelock passes over a file that was removed while it waited. On Windows, where
                # an open file cannot be removed, it removes the file itself.
                with suppress(OSError):
                    lock.unlink()


def move(made: Path, destination: Path) -> None:
    """Put a finished file or folder in place, once it is safely on the disk."""
    for file in made.iterdir() if made.is_dir() else [made]:
        with file.open("rb+") as opened:
            os.fsync(opened.fileno())
    destination = destination.resolve()
    destination.parent.mkdir(parents=True, exist_ok=True)
    made.replace(destination)
