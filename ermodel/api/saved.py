"""Loading a saved fit."""

from ermodel.results.funded import Award
from ermodel.results.panels import PanelRankings
from ermodel.results.ranking import Ranking
from ermodel.results.sentences import named
from ermodel.storage import folder, formats
from ermodel.storage.fits import SavedFit, read_fit
from ermodel.storage.records import Record, read_record
from ermodel.storage.staging import Location, located


def load(path: Location, *, quiet: bool = False) -> Ranking | PanelRankings:
    """The ranking in a saved fit, or in a results folder. No code in the file is run.

    It gives the same table and decisions as the ranking that was saved.
    """
    file = located(path)
    saved = read_fit(file / folder.FIT if file.is_dir() else file)
    if isinstance(saved, SavedFit):
        return Ranking._restored(saved, quiet)
    each = {panel: Ranking._restored(own, quiet) for panel, own in saved.panels.items()}
    return PanelRankings(saved.data, each)


def reinstated(path: Location, result: object) -> list[str]:
    """A note on those whom the decision in this folder set aside, and a new one does not."""
    earlier = located(path) / folder.DECISION
    if not (isinstance(result, Award) and earlier.is_file()):
        return []
    back = _set_aside(read_record(earlier, formats.DECISION)) - _set_aside(result.record)
    return named(f"NOTE: withdrawn or prefunded in {path}, but competing here", sorted(back))


def _set_aside(decision: Record) -> set[str]:
    lines = decision.content.get("lines", ())
    prefunded = {unit["name"] for line in lines for unit in line["prefunded"]}
    return prefunded.union(*(line["withdrawn"] for line in lines))
