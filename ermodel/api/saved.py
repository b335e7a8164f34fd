"""Loading a saved fit."""

from ermodel.results.panels import PanelRankings
from ermodel.results.ranking import Ranking
from ermodel.storage import folder
from ermodel.storage.fits import SavedFit, read_fit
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
