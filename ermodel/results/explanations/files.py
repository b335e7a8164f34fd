"""A folder with a sheet for every unit and every assessor."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import pandas as pd

from ermodel.errors import InputError
from ermodel.results.explanations.assessors import assessor_sheets
from ermodel.results.explanations.explainer import Explainer
from ermodel.results.explanations.sheet import Explanation
from ermodel.storage.spreadsheets import write_csv
from ermodel.storage.staging import move, workshop

INDEX = "index.csv"
LONGEST = 60  # characters of a name that its file keeps


def write_sheets(explainer: Explainer, folder: Path) -> pd.DataFrame:
    """The folder appears whole or not at all, and replaces nothing."""
    if folder.exists():
        raise InputError(f"{folder} exists. Name a new folder for the sheets.")
    rows, taken = [], set[str]()
    with workshop(folder) as bench:
        (new := bench / "new").mkdir()
        for role, name, sheet in _sheets(explainer):
            file = _file_name(role, name, taken)
            (new / file).write_text(sheet._page(), encoding="utf-8", errors="replace")
            rows.append({"role": role, "name": name, "file": file, "verdict": sheet.verdict})
        index = pd.DataFrame(rows)
        write_csv(new / INDEX, index)
        move(new, folder)
    return index


def _sheets(explainer: Explainer) -> Iterator[tuple[str, str, Explanation]]:
    for name in explainer.names:
        yield explainer.noun, name, explainer.explain(name)
    for name, sheet in assessor_sheets(explainer):
        yield "assessor", name, sheet


def _file_name(role: str, name: str, taken: set[str]) -> str:
    """Safe on any system, and apart from those `taken` even where letter case does not count."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    stem = "-".join([role, *re.findall(r"[A-Za-z0-9]+", plain[:LONGEST])])
    files = (f"{stem}{f'_{number}' * (number > 1)}.html" for number in count(1))
    file = next(own for own in files if own.lower() not in taken)
    taken.add(file.lower())
    return file
