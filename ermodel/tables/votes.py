"""The validated votes of a call."""

from dataclasses import dataclass, replace

import numpy as np

from ermodel.arrays import Floats, Ints
from ermodel.tables.account import Account
from ermodel.tables.digest import digest
from ermodel.tables.scale import Scale
from ermodel.tables.units import Units


@dataclass(frozen=True, eq=False)
class Votes:
    """Valid votes, sorted by proposal, assessor and grade. Every proposal and assessor has one."""

    units: Units
    assessors: tuple[str, ...]  # unique names
    panels: tuple[str, ...]  # empty without a panel column
    proposal: Ints  # per vote, a row of `units`
    assessor: Ints  # per vote, a position in `assessors`
    grade: Floats  # per vote, in the user's own direction
    panel: Ints  # per proposal, a position in `panels`; zeros without panels
    scale: Scale
    account: Account

    def sha256(self) -> str:
        """A hash of the validated content, whatever file or layout it came in."""
        scale = [float(self.scale.low), float(self.scale.high), self.scale.best, self.scale.letters]
        words = [self.units.words(), self.assessors, scale]
        return digest(words, [self.proposal, self.assessor, self.grade])

    def by_panel(self) -> dict[str, "Votes"]:
        """Each panel's own votes, on the scale of the whole call."""
        return {name: self._of_panel(index) for index, name in enumerate(self.panels)}

    def _of_panel(self, index: int) -> "Votes":
        cast = self.panel[self.proposal] == index
        proposals, proposal = np.unique(self.proposal[cast], return_inverse=True)
        assessors, assessor = np.unique(self.assessor[cast], return_inverse=True)
        return replace(
            self,
            units=self.units.take(proposals),
            assessors=tuple(self.assessors[j] for j in assessors),
            panels=(self.panels[index],),
            proposal=proposal,
            assessor=assessor,
            grade=self.grade[cast],
            panel=np.zeros(len(proposals), dtype=np.int64),
        )
