"""Loading a saved fit."""

from pathlib import Path
from typing import Any, cast

from ermodel.audit.folder import Audit
from ermodel.decisions.aside import SetAside, full_names
from ermodel.decisions.contests import everyone
from ermodel.errors import InputError
from ermodel.results.families import restored
from ermodel.results.families.panel import PanelRanking
from ermodel.results.families.separate import PanelRankings
from ermodel.results.ranking import Ranking
from ermodel.storage.fits import Saved, SavedFit, read_fit
from ermodel.storage.folder import DECISION, FIT, holds_record
from ermodel.storage.staging import Location, located


def load(path: Location, *, quiet: bool = False) -> Ranking | PanelRankings:
    """The ranking in a saved fit, or in a results folder. No code in the file is run.

    It gives the same table and decisions as the ranking that was saved, except that those whom
    the folder's decision withdrew or prefunded stay so.
    """
    given = located(path)
    file = given / FIT if given.is_dir() else given
    saved = read_fit(file)
    decided = [o.parent for o in (file, file.resolve()) if o.name == FIT and holds_record(o.parent)]
    aside = _set_aside(saved, _decision(decided[0], saved)) if decided else saved.set_aside
    return ranking_in(saved, quiet, aside)


def ranking_in(saved: Saved, quiet: bool, aside: SetAside) -> Ranking | PanelRankings:
    if isinstance(saved, SavedFit):
        return restored(saved, quiet, aside)
    each = {panel: restored(own, quiet, aside) for panel, own in saved.panels.items()}
    return PanelRankings(saved.data, cast(dict[str, PanelRanking], each), aside)


def _decision(folder: Path, saved: Saved) -> dict[str, Any]:
    """The folder's record, if it is whole and rests on this fit."""
    audit = Audit(folder)
    audit.check_hash(None)
    audit.check_fit(saved)
    if audit.problems:
        raise InputError(
            f"In {folder}, {FIT} and {DECISION} do not belong together. {audit.problems[0]} "
            "To see all that differs, use verify. To start afresh from this fit, copy it elsewhere."
        )
    return audit.decision


def _set_aside(saved: Saved, decision: dict[str, Any]) -> SetAside:
    """By this decision; and by earlier ones, in the panels or flags that it leaves open."""
    applicants, lines = everyone(saved.data.units), decision.get("lines", ())
    full = dict(zip(applicants.names, full_names(applicants), strict=True))
    withdrawn = [full[name] for line in lines for name in line["withdrawn"]]
    prefunded = [full[unit["name"]] for line in lines for unit in line["prefunded"]]
    back = [full[name] for line in lines for name in line.get("reinstated", ())]
    settled, earlier = {*withdrawn, *prefunded, *back}, saved.set_aside
    return SetAside(
        (*withdrawn, *(name for name in earlier.withdrawn if name not in settled)),
        (*prefunded, *(name for name in earlier.prefunded if name not in settled)),
    )
