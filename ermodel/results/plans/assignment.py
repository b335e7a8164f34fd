"""Who reads what."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ermodel.arrays import Bools, Ints
from ermodel.errors import InputError
from ermodel.results.anonymity import Twins
from ermodel.results.plans.base import Plan
from ermodel.results.plans.staff import Staff, blank_sheet
from ermodel.storage.spreadsheets import Sheets
from ermodel.text.wording import counted


@dataclass(frozen=True, eq=False, repr=False)
class Assignment(Plan):
    """A row for each review. Once its `grade` is filled in, `fit_panel` reads the table."""

    title = "Assignment"

    groups: int  # of proposals that have no assessor in common with the others
    _background: str

    @property
    def background(self) -> list[str]:
        return [self._background]

    @property
    def _to_fill(self) -> pd.DataFrame:
        return self.table

    @property
    def _sheets(self) -> Sheets:
        return {"Summary": [self.title, *self.findings, *self.background]}

    def _twin(self, twins: Twins) -> "Assignment":
        numbers = pd.factorize(self._rows["assessor"])[0] + 1
        return replace(self, _rows=self._rows.assign(assessor=[f"Assessor {n}" for n in numbers]))


def assignment(staff: Staff, needs: Ints, seed: int) -> Assignment:
    if not needs.any():
        raise InputError("Every proposal is to have 0 reviews, so there is nothing to assign.")
    chosen = staff.choose(needs, staff.allowed, seed)
    proposal, assessor = np.nonzero(chosen)
    sheet = blank_sheet(staff.units, proposal, [staff.labels[k] for k in assessor])
    loads, groups = chosen.sum(axis=0), _groups(chosen)
    sentences = [
        f"{counted(len(sheet), 'review')}: {_span(needs)} of each proposal, and {_span(loads)} by "
        "each assessor.",
        "Every proposal is linked to every other through assessors in common, so leniency can be "
        "told from quality."
        if groups == 1
        else f"The proposals fall into {groups:,} groups with no assessor in common. Between "
        "those, leniency cannot be told from quality. To link them, give each proposal two reviews "
        "or more, and let some assessors read across the groups.",
    ]
    if staff.scores is not None:
        reached, usual = (staff.scores[pairs].mean() for pairs in (chosen, staff.allowed))
        sentences.append(
            f"The readers' expertise averages {reached:.0%} of the way from the lowest score to "
            f"the highest. By chance it would be {usual:.0%}."
        )
    background = (
        f"{counted(len(staff.units), 'proposal')} and {counted(len(staff.labels), 'assessor')}. "
        f"Conflicts, panels and loads of 0 rule out {counted((~staff.allowed).sum(), 'pair')}."
    )
    return Assignment(sheet, tuple(sentences), groups, background)


def _groups(chosen: Bools) -> int:
    reads = sparse.csr_array(chosen[:, chosen.any(axis=0)], dtype=float)
    return int(connected_components(reads.T @ reads, directed=False)[0])


def _span(counts: Ints) -> str:
    return " to ".join(f"{end:,}" for end in np.unique([counts.min(), counts.max()]))
