"""The validated votes of a call."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ermodel.arrays import Bools, Floats, Ints
from ermodel.tables.account import Account
from ermodel.tables.covariates import Column, Terms, hashed, taken
from ermodel.tables.digest import digest
from ermodel.tables.scale import Scale
from ermodel.tables.units import Units
from ermodel.text.wording import counted, panel_name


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
    weighted: bool = False  # the grades are weighted means of criteria, so not ordinal
    # Per vote, if the model wants them. They are never saved.
    other_columns: pd.DataFrame | None = field(default=None, metadata={"stored": False})
    # Per vote: the columns that are adjusted for, and any others that hold a few groups.
    columns: dict[str, Column] = field(default_factory=dict)
    adjust: tuple[str, ...] = ()

    @property
    def adjusting(self) -> dict[str, Column]:
        return {name: self.columns[name] for name in self.adjust}

    @property
    def terms(self) -> Terms:
        return Terms.of(self.adjusting, self.proposal)

    def sha256(self) -> str:
        """A hash of the validated content, whatever file or layout it came in."""
        scale = [float(self.scale.low), float(self.scale.high), self.scale.best, self.scale.letters]
        names, columns = hashed(self.adjusting)
        words = [self.units.words(), self.assessors, scale, *names]
        return digest(words, [self.proposal, self.assessor, self.grade, *columns])

    def describe(self) -> str:
        """The counts, in a sentence: the first of the account's facts."""
        panels = f" in {counted(len(self.panels), 'panel')}" if len(self.panels) > 1 else ""
        return (
            f"{counted(len(self.grade), 'vote')} on {counted(len(self.units), 'proposal')} "
            f"by {counted(len(self.assessors), 'assessor')}{panels}."
        )

    def subset(self, kept: Bools) -> tuple["Votes", Ints]:
        """Only the `kept` votes, on the same scale, and the rows of the proposals they cover."""
        proposals, proposal = np.unique(self.proposal[kept], return_inverse=True)
        assessors, assessor = np.unique(self.assessor[kept], return_inverse=True)
        panels, panel = np.unique(self.panel[proposals], return_inverse=True)
        fewer = replace(
            self,
            units=self.units.take(proposals),
            assessors=tuple(self.assessors[j] for j in assessors),
            panels=self.panels and tuple(self.panels[k] for k in panels),
            proposal=proposal,
            assessor=assessor,
            grade=self.grade[kept],
            panel=panel,
            other_columns=None if self.other_columns is None else self.other_columns[kept],
            columns=taken(self.columns, kept),
        )
        return fewer, proposals

    def by_panel(self) -> dict[str, "Votes"]:
        """Each panel's own votes, on the scale of the whole call."""
        return {name: self._of_panel(index) for index, name in enumerate(self.panels)}

    def _of_panel(self, index: int) -> "Votes":
        name, unranked = self.panels[index], self.units.unranked
        if len(unranked):
            unranked = unranked[unranked["panel"] == name].reset_index(drop=True)
        votes, _ = self.subset(self.panel[self.proposal] == index)
        account = replace(
            self.account,
            facts=(f"{panel_name(name)}: {votes.describe()}", *self.account.facts[1:]),
            left_out=tuple(f"All panels together. {line}" for line in self.account.left_out),
            not_ranked=tuple(unranked.get("proposal", ())),
        )
        return replace(votes, units=replace(votes.units, unranked=unranked), account=account)
