"""Read a long table of votes."""

from pathlib import Path

import numpy as np
import pandas as pd

from ermodel.errors import InputError
from ermodel.tables.account import Account
from ermodel.tables.scale import Best, Scale
from ermodel.tables.units import Units
from ermodel.tables.votes import Votes

SNSF = ("D", "C", "BC", "B", "AB", "A")


def read_votes(
    source: str | Path | pd.DataFrame,
    *,
    proposal: str | None = None,
    assessor: str | None = None,
    grade: str | None = None,
    panel: str | None = None,
    best: Best | None = None,
    scale: str | None = None,
    separate_panels: bool = False,
    assessor_labels: str | None = None,
    where: str | None = None,
) -> Votes:
    """Read one vote a row from a CSV file, a workbook or a DataFrame."""
    if isinstance(source, pd.DataFrame):
        frame, name = source.astype("str"), "DataFrame"
    else:
        read = pd.read_excel if Path(source).suffix == ".xlsx" else pd.read_csv
        frame, name = read(source, dtype=str), Path(source).name
    if where:
        column, value = where.split("=", 1)
        frame = frame[frame[column] == value]
    frame = frame.dropna(subset=grade or "grade")
    panel = panel or ("panel" if "panel" in frame else None)
    keys = pd.DataFrame({"proposal": frame[proposal or "proposal"]})
    people = frame[assessor or "assessor"]
    if panel:
        keys["panel"] = frame[panel]
    if assessor_labels in ("per-panel", "per-proposal"):
        people = keys[assessor_labels.removeprefix("per-")] + "/" + people
    grouped = keys.groupby(list(keys)[::-1])
    labels = grouped.size().index.to_frame(index=False)[list(keys)]
    i = grouped.ngroup().to_numpy()
    j, assessors = pd.factorize(people, sort=True)
    k, panels = (
        pd.factorize(labels["panel"], sort=True) if panel else (np.zeros(len(labels), int), [])
    )
    grades, used = _grades(frame[grade or "grade"], scale, best)
    order = np.lexsort((grades, j, i))
    return Votes(
        Units(labels),
        tuple(assessors),
        tuple(panels),
        i[order],
        j[order],
        grades[order],
        k,
        used,
        Account(name),
    )


def _grades(cells: pd.Series, scale: str | None, best: Best | None) -> tuple[np.ndarray, Scale]:
    if cells.isin(SNSF).all():
        return cells.map(SNSF.index).to_numpy(float) + 1, Scale(1, 6, "high", SNSF)
    if best is None:
        raise InputError("Say which end of the scale is best, with best (--best): high or low.")
    grades = cells.to_numpy(float)
    low, high = map(float, scale.split("-")) if scale else (grades.min(), grades.max())
    if not scale and low >= 1 and high <= 9:
        low, high = 1, 6 if high <= 6 else 9
    return grades, Scale(low, high, best)
