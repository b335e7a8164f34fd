"""Who cast each vote: a label may be a person, or a seat that different people fill."""

from typing import Literal

import numpy as np
import pandas as pd

from ermodel.errors import InputError
from ermodel.reading.cells import is_missing
from ermodel.reading.labels import alike, in_order, read_labels
from ermodel.reading.log import Log
from ermodel.reading.schema import VoteSchema
from ermodel.reading.series import stem
from ermodel.reading.sources import Table, TextColumn
from ermodel.text.wording import fold, option, quoted

Sharing = Literal["shared", "per-panel", "per-proposal"]
SHARING: tuple[Sharing, ...] = ("shared", "per-panel", "per-proposal")
OPTION = option("assessor_labels")


def labels_of(table: Table, schema: VoteSchema, log: Log) -> TextColumn:
    """The assessor's label for each cell of the grade columns."""
    names = schema.grades
    if not schema.is_wide:
        return TextColumn.stack([read_labels(table, schema.labels["assessor"], log)] * len(names))
    for twins in alike(names, list(map(fold, names))):
        raise InputError(
            f"{table.source}: the columns {quoted(twins)} differ only in letter case or spacing. "
            "Merge them if they are one assessor, or give them clearly different names."
        )
    return in_order(TextColumn.of_values(names)).take(np.repeat(range(len(names)), len(table)))


def check_people(source: str, labels: TextColumn, is_wide: bool, log: Log) -> None:
    """Ask about a few numbered places, which each proposal may fill with other people."""
    if unknown := [text for text in labels.texts if is_missing(text)]:
        log.notes.append(f"{quoted(unknown)} was read as one assessor's name, not as unknown.")
    if not 2 <= len(labels.texts) <= 4 or len({stem(text) or text for text in labels.texts}) > 1:
        return
    doubt = f"{quoted(labels.texts)} may be people, or slots with someone else for each proposal"
    if is_wide:
        raise InputError(
            f"{source}: the columns {doubt}. Say which with {OPTION}: shared if each is one "
            "person throughout, per-panel if one in each panel, or else per-proposal."
        )
    # In a long table it is usual for Reviewer 1 to be one person.
    log.notes.append(f"{doubt}. They were read as people; for slots, set {OPTION} per-proposal.")


def check_seats(source: str, labels: TextColumn, panels: TextColumn, log: Log) -> None:
    """Ask about labels that pooled panels have in common. Both columns are per vote."""
    count = len(panels.texts)
    seats = pd.unique(labels.codes * count + panels.codes) // count
    panels_served = np.bincount(seats)
    recurring = labels.texts[panels_served > 1]
    if 2 * panels_served[panels_served > 1].sum() > len(seats):
        raise InputError(
            f"{source}: the panels use much the same assessor labels ({quoted(recurring, 3)}), "
            f"which may be people or seats. Say which with {OPTION}: shared if a label is the "
            "same person in every panel, per-panel if not. Or rank each panel by itself with "
            f"{option('separate_panels')}. Sheets that are not panels need {option('rounds')}."
        )
    if recurring.size:
        log.notes.append(
            "Assessors found in several panels were each read as one person: "
            f"{quoted(recurring)}. If they are not, set {OPTION} per-panel."
        )
