"""Explaining the decision in a results folder."""

import pandas as pd

from ermodel.api.saved import ranking_in
from ermodel.audit.folder import Audit
from ermodel.errors import InputError
from ermodel.results.explanations import files
from ermodel.results.explanations.explainer import Explainer
from ermodel.results.explanations.sheet import Explanation
from ermodel.storage import formats
from ermodel.storage.fits import read_fit
from ermodel.storage.folder import DRAW, FIT, TABLE, holds_draw
from ermodel.storage.records import read_record
from ermodel.storage.spreadsheets import unguarded
from ermodel.storage.staging import Location, located


def explain(folder: Location, label: object) -> Explanation:
    """Why one unit of a results folder is where it is, with the draw if that has been held.

    It tells of the recorded decision. Nothing is fitted or decided again.
    """
    return _explainer(folder).find(label)


def write_sheets(folder: Location, sheets: Location) -> pd.DataFrame:
    """Write a page for every unit and assessor of a results folder into the new folder `sheets`."""
    return files.write_sheets(_explainer(folder), located(sheets))


def _explainer(folder: Location) -> Explainer:
    """Nobody is to be told of a record, or of votes, that verify would not pass."""
    audit = Audit(path := located(folder))
    audit.check_decision(None)
    audit.check_draw(None)
    saved = read_fit(path / FIT) if (path / FIT).exists() else None
    if saved:
        audit.check_fit(saved)
    if audit.decision["kind"] == "flags":
        audit.check_table()
    if audit.problems:
        raise InputError(
            f"No explanation. {audit.problems[0]} To see all that differs, use verify."
        )
    draw = read_record(path / DRAW, formats.DRAW) if holds_draw(path) else None
    ranking = None if saved is None else ranking_in(saved, True, saved.set_aside)
    return Explainer(audit.record, ranking, draw, _resting_on_size(audit))


def _resting_on_size(audit: Audit) -> set[str] | None:
    """The one mark that the record lacks. The table has it."""
    if audit.decision["kind"] != "flags" or not (audit.folder / TABLE).exists():
        return None
    table = pd.read_csv(audit.folder / TABLE, dtype=str, na_filter=False, encoding="utf-8-sig")
    if "rests_on_size" not in table:
        return None
    marked = set(table.iloc[:, 0][table["rests_on_size"] == "True"].map(unguarded))
    return {unit["name"] for unit in audit.decision["units"] if unguarded(unit["name"]) in marked}
