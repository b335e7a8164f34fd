"""A results folder: it appears whole or not at all, and a record in it is never replaced."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ermodel.errors import InputError
from ermodel.storage.staging import move, workshop

FIT, SUMMARY, REPORT = "fit.nc", "summary.txt", "report.html"
TABLE, WORKBOOK = "table.csv", "table.xlsx"
DECISION, CHECKSUM = "decision.json", "decision.sha256"
DRAW, OUTCOME, OUTCOME_WORKBOOK = "draw.json", "outcome.csv", "outcome.xlsx"

_REPLACEABLE = {FIT, SUMMARY, REPORT, TABLE, WORKBOOK}
_LITTER = {".DS_Store", "Thumbs.db"}  # left by file managers


def holds_record(folder: Path) -> bool:
    return any((folder / name).exists() for name in (DECISION, CHECKSUM, DRAW))


def check_free(folder: Path) -> None:
    """Refuse a folder that cannot be written, or whose contents must not be lost."""
    if folder.resolve() == Path.cwd() or os.path.ismount(folder.resolve()):
        raise InputError(
            "The results folder is made in one piece, so it cannot be the current folder or a "
            f"drive. Name a new one inside it, such as {folder / 'results'}."
        )
    with workshop(folder):
        if obstacle := _obstacle(folder):
            raise InputError(f"{folder} {obstacle}. Name a new folder for the results.")


@contextmanager
def whole_folder(folder: Path) -> Iterator[Path]:
    """An empty folder to fill. It then takes the place of `folder`, and of a ranking in it."""
    check_free(folder)
    with workshop(folder) as bench:
        new, old, place = bench / "new", bench / "old", folder.resolve()
        new.mkdir()
        yield new
        move(new, ready := bench / "ready")  # the slow part, while the old results are in place
        check_free(folder)  # another run may have finished meanwhile
        place.parent.mkdir(parents=True, exist_ok=True)
        try:
            if place.exists():
                ready.chmod(place.stat().st_mode)
                place.rename(old)
            ready.rename(place)
        finally:
            if old.exists() and not place.exists():
                old.rename(place)


def check_undrawn(folder: Path) -> None:
    for name in (DRAW, OUTCOME, OUTCOME_WORKBOOK):
        if (folder / name).exists():
            raise _drawn_already(folder / name)


@contextmanager
def adding_draw(folder: Path, record: bytes) -> Iterator[Path]:
    """A place for the draw's tables, which then join the folder along with its record."""
    check_undrawn(folder)
    path = folder / DRAW
    with workshop(path) as bench:
        new, ready = bench / "new", bench / "ready"
        new.mkdir()
        (new / DRAW).write_bytes(record)
        yield new
        move(new, ready)  # the slow part, before anything shows
        try:
            path.touch(exist_ok=False)  # of two draws at once, only one gets past this
        except FileExistsError:
            raise _drawn_already(path) from None
        try:
            (ready / DRAW).replace(path)
        finally:
            if not path.stat().st_size:
                path.unlink()
        for table in list(ready.iterdir()):
            table.replace(folder / table.name)


def _drawn_already(path: Path) -> InputError:
    return InputError(
        f"The lottery has been drawn already ({path} exists), and a draw is never overwritten. "
        "To check it, use verify."
    )


def _obstacle(folder: Path) -> str | None:
    if not folder.exists():
        return None
    if not folder.is_dir():
        return "is a file"
    if holds_record(folder):
        return "holds a decision record, which is never overwritten"
    names = {path.name for path in folder.iterdir()} - _LITTER
    foreign = names - _REPLACEABLE if {FIT, SUMMARY} <= names else names
    if foreign:
        return f"holds other files, such as {min(foreign)!r}"
    for name in sorted(names & {TABLE, WORKBOOK, SUMMARY}):  # these are written before the fit
        if (folder / name).stat().st_mtime > (folder / FIT).stat().st_mtime:
            return f"holds {name}, which is newer than its fit and may have your own edits"
    return None
