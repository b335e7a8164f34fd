"""A results folder: it appears whole or not at all, and a record in it is never replaced."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ermodel.errors import InputError
from ermodel.storage.staging import locked, move, workshop

FIT, SUMMARY, REPORT = "fit.nc", "summary.txt", "report.html"
TABLE, WORKBOOK = "table.csv", "table.xlsx"
DECISION, CHECKSUM = "decision.json", "decision.sha256"
POOL, NOTICE = "pool.txt", "PRIVATE.txt"
DRAW, OUTCOME, OUTCOME_WORKBOOK = "draw.json", "outcome.csv", "outcome.xlsx"
EARLIER_REPORT = "report-before-draw.html"
AFTER_DRAW = (OUTCOME, OUTCOME_WORKBOOK, REPORT)  # what follows from a draw's record
TRACES = (OUTCOME, OUTCOME_WORKBOOK, EARLIER_REPORT)  # what only a draw leaves

_DRAWING = ".ermodel-draw"
_REPLACEABLE = {FIT, SUMMARY, REPORT, TABLE, WORKBOOK, NOTICE}
_LITTER = {".DS_Store", "Thumbs.db"}  # left by file managers


def holds_record(folder: Path) -> bool:
    return any((folder / name).exists() for name in (DECISION, CHECKSUM, DRAW))


def holds_draw(folder: Path) -> bool:
    # Release 0.1.0 could leave an empty record, from a draw that nobody saw.
    return (folder / DRAW).exists() and (folder / DRAW).stat().st_size > 0


def decision_report(folder: Path, draw_hash: str) -> Path | None:
    """Where the report from before this draw is, if anywhere. That of a draw states its hash."""
    if (folder / EARLIER_REPORT).exists():
        return folder / EARLIER_REPORT
    report = folder / REPORT
    return report if report.is_file() and draw_hash.encode() not in report.read_bytes() else None


def check_free(folder: Path) -> None:
    """Refuse a folder that cannot be written, or whose contents must not be lost."""
    if folder.resolve() == Path.cwd() or os.path.ismount(folder.resolve()):
        raise InputError(
            "The results folder is made in one piece, so it cannot be the current folder or a "
            f"drive. Name a new one inside it, such as {folder / 'results'}."
        )
    with workshop(folder):  # which shows that it can be written
        if folder.exists():
            with _replacing(folder):
                pass


@contextmanager
def whole_folder(folder: Path) -> Iterator[Path]:
    """An empty folder to fill. It then takes the place of `folder`, and of a ranking in it."""
    check_free(folder)
    with workshop(folder) as bench:
        new, old, place = bench / "new", bench / "old", folder.resolve()
        new.mkdir()
        yield new
        move(new, ready := bench / "ready")  # the slow part, while the old results are in place
        place.parent.mkdir(parents=True, exist_ok=True)
        with _replacing(folder):  # another run may have finished meanwhile
            try:
                if place.exists():
                    ready.chmod(place.stat().st_mode)
                    place.rename(old)
                ready.rename(place)
            finally:
                if old.exists() and not place.exists():
                    old.rename(place)


@contextmanager
def adding_draw(folder: Path, record: bytes) -> Iterator[Path]:
    """A place for the files that follow from a draw, which then join the folder after its record.

    The record's arrival is the draw. If the rest is cut short, the same draw completes it.
    Nothing is replaced: the earlier report makes way by taking another name.
    """
    with locked(folder, folder / f"{_DRAWING}.lock"):
        stale = decision_report(folder, hashlib.sha256(record).hexdigest()) == folder / REPORT
        _check_drawable(folder, record, stale)
        for abandoned in folder.glob(f"{_DRAWING}-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        with workshop(folder.resolve() / DRAW, f"{_DRAWING}-") as bench:
            new, ready = bench / "new", bench / "ready"
            new.mkdir()
            (new / DRAW).write_bytes(record)
            yield new
            move(new, ready)  # the slow part, before anything shows
            (ready / DRAW).replace(folder / DRAW)
            if stale:
                (folder / REPORT).replace(folder / EARLIER_REPORT)
            for name in AFTER_DRAW:
                if not (folder / name).exists():  # one that is there may have been typed in
                    (ready / name).replace(folder / name)


def _check_drawable(folder: Path, record: bytes, stale: bool) -> None:
    drawn = (folder / DRAW).read_bytes() if holds_draw(folder) else b""
    present = [name for name in TRACES if (folder / name).exists()]
    whole = not stale and all((folder / name).exists() for name in AFTER_DRAW)
    if (drawn == record and not whole) or not (drawn or present):
        return
    remedy = "To check it, use verify."
    if drawn and not whole:
        remedy = f"To complete its tables and report, draw with the public seed that {DRAW} names."
    raise InputError(
        f"The lottery has been drawn already ({folder / (DRAW if drawn else present[0])} exists), "
        f"and a draw is never overwritten. {remedy}"
    )


@contextmanager
def _replacing(folder: Path) -> Iterator[None]:
    """While this lasts, the folder holds nothing that must be kept, and no other run fills it."""
    place = folder.resolve()
    with locked(folder, place.with_name(f".{place.name[:50]}.ermodel-lock")):
        if obstacle := _obstacle(folder):
            raise InputError(f"{folder} {obstacle}. Name a new folder for the results.")
        yield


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
