"""Who cast each vote: a label may be a person, or a seat that different people fill."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from ermodel.arrays import Ints
from ermodel.errors import InputError
from ermodel.reading.cells import is_missing
from ermodel.reading.labels import in_order, read_labels, within
from ermodel.reading.layout import VoteColumns
from ermodel.reading.log import Log
from ermodel.reading.sources.column import TextColumn
from ermodel.reading.sources.table import Table
from ermodel.reading.wide import are_slots
from ermodel.tables.wording import fold, option, quoted

Sharing = Literal["shared", "per-panel", "per-proposal"]
SHARING: tuple[Sharing, ...] = ("shared", "per-panel", "per-proposal")
OPTION = option("assessor_labels")


def labels_of(table: Table, layout: VoteColumns, cells: Ints, log: Log) -> TextColumn:
    """The assessor's label for each of these cells of the grade columns."""
    if not layout.is_wide:
        return read_labels(table, layout.labels["assessor"], log).take(cells)
    spellings = Counter(map(fold, layout.grades))
    if twins := [name for name in layout.grades if spellings[fold(name)] > 1]:
        raise InputError(
            f"{table.source}: the columns {quoted(twins)} differ only in letter case or spacing. "
            "Merge them if they are one assessor, or give them clearly different names."
        )
    names = TextColumn(np.array(layout.grades, dtype=object), np.arange(len(layout.grades)))
    return in_order(names).take(cells // len(table))


@dataclass(frozen=True, eq=False)
class Seats:
    """Where each assessor's label is used."""

    source: str
    labels: TextColumn  # per vote
    proposals: TextColumn  # per vote
    panels: TextColumn | None  # per proposal

    def people(self, sharing: Sharing | None) -> TextColumn:
        """Each vote's assessor, under a name that no other person has."""
        if sharing == "per-proposal":
            return within(self.proposals, self.labels, self.source)
        if sharing == "per-panel" and self.panels:
            return within(self.panels.take(self.proposals.codes), self.labels, self.source)
        return self.labels

    def check_plain(self, is_wide: bool, pooled: bool, log: Log) -> None:
        """Ask what the labels stand for, unless it is plain that each is one person."""
        if unknown := [text for text in self.labels.texts if is_missing(text)]:
            log.notes.append(f"{quoted(unknown)} was read as one assessor's name, not as unknown.")
        if are_slots(self.labels.texts.tolist()):
            self._question_slots(is_wide, log)
        if self.panels and pooled:
            self._question_seats(self.panels.take(self.proposals.codes), log)

    def _question_slots(self, is_wide: bool, log: Log) -> None:
        """In a long table it is usual for Reviewer 1 to be one person, so a note will do."""
        doubt = (
            f"{quoted(self.labels.texts)} may be people, or slots that hold someone else for "
            "each proposal"
        )
        if is_wide:
            raise InputError(
                f"{self.source}: the columns {doubt}. Say which with {OPTION}: shared if each is "
                "one person throughout, per-panel if one in each panel, or else per-proposal."
            )
        log.notes.append(
            f"{doubt}. They were read as people; for slots, set {OPTION} per-proposal."
        )

    def _question_seats(self, panels: TextColumn, log: Log) -> None:
        count = len(panels.texts)
        seats = pd.unique(self.labels.codes * count + panels.codes) // count
        panels_served = np.bincount(seats)
        recurring = self.labels.texts[panels_served > 1]
        if 2 * panels_served[panels_served > 1].sum() > len(seats):
            raise InputError(
                f"{self.source}: the panels use much the same assessor labels "
                f"({quoted(recurring, 3)}), which may be people or seats. Say which with {OPTION}: "
                "shared if a label is the same person in every panel, per-panel if not. Or rank "
                f"each panel by itself with {option('separate_panels')}."
            )
        if recurring.size:
            log.notes.append(
                "Assessors found in several panels were each read as one person: "
                f"{quoted(recurring)}. If they are not, set {OPTION} per-panel."
            )
