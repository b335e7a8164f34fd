"""Panels that are ranked separately."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import xarray as xr

from ermodel.arrays import Ints
from ermodel.decisions.aside import SetAside
from ermodel.decisions.contests import Contest, Offer
from ermodel.results.by_panel import ByPanel
from ermodel.results.fit import Fit
from ermodel.results.ranking import Ranking
from ermodel.results.reviews import PanelReviews
from ermodel.results.saving import Savable
from ermodel.tables import Votes

if TYPE_CHECKING:
    from ermodel.storage.fits import SavedPanels


class PanelRankings(ByPanel[Ranking], PanelReviews, Savable):
    """A `Ranking` for each panel. `fund` gives each its own line."""

    def __init__(
        self, data: Votes, rankings: Mapping[str, Ranking], set_aside: SetAside | None = None
    ) -> None:
        super().__init__(rankings)
        self.data, self._set_aside = data, set_aside or SetAside()

    @property
    def background(self) -> list[str]:
        models = (line for part in self.values() for line in part.spec.describe(part.data))
        fits = (f"Panel {panel}: {part.diagnostics}" for panel, part in self.items())
        separate = "Each panel is ranked on its own."
        return [*self.data.account.lines(), separate, *dict.fromkeys(models), *fits]

    def require_converged(self, allow_unconverged: bool) -> None:
        for ranking in self.values():
            ranking.require_converged(allow_unconverged)

    def _lines(self, offer: Offer) -> list[tuple[Contest, Fit, Ints]]:
        each = replace(offer, per_panel=True).contests(self.data.units, self._set_aside)
        contests = {contest.panel: contest for contest in each}
        lines: list[tuple[Contest, Fit, Ints]] = []
        for panel, ranking in self.items():
            members = np.flatnonzero(self.data.units.labels["panel"] == panel)
            lines.append((contests[panel], ranking, np.searchsorted(members, contests[panel].rows)))
        return lines

    def _saved(self) -> "SavedPanels":
        from ermodel.storage.fits import SavedPanels

        each = {panel: own._saved() for panel, own in self.items()}
        return SavedPanels(self.data, each, self._set_aside)

    def _groups(self) -> dict[str, xr.Dataset]:
        groups = {}
        for number, (panel, ranking) in enumerate(self.items(), start=1):
            groups[f"panel_{number}"] = xr.Dataset(attrs={"panel": panel})
            groups |= {f"panel_{number}/{name}": own for name, own in ranking._groups().items()}
        return groups
