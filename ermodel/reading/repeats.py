"""Several votes by one assessor on one proposal."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ermodel.arrays import Bools, Ints
from ermodel.errors import InputError
from ermodel.reading.cells import Cells
from ermodel.reading.roles import Role
from ermodel.reading.roster import Roster
from ermodel.reading.sources import TextColumn
from ermodel.tables import Units
from ermodel.text.wording import counted, option, quote


def check_repeats(roster: Roster, rows: Ints, labels: TextColumn) -> None:
    """Refuse a pair that comes twice among the votes in these rows."""
    pairs = roster.unit[rows] * len(labels.texts) + labels.codes
    ordered = np.sort(pairs)
    if (repeated := np.unique(ordered[1:][ordered[1:] == ordered[:-1]])).size:
        votes = np.flatnonzero(pairs == repeated[0])
        proposal = Units(roster.labels).names[roster.unit[rows[votes[0]]]]
        more = f" So it is with {counted(len(repeated) - 1, 'other pair')}." * (len(repeated) > 1)
        raise InputError(
            f"{roster.table.places(rows[votes])}: assessor {quote(labels[votes[0]])} appears more "
            f"than once for proposal {quote(proposal)}.{more} Delete the extra rows, choose with "
            f"{option('where')}, or keep the last by a column of times with "
            f"{option('last_vote_by')}. If every vote counts, say so with "
            f"{option('repeated_votes')}."
        )


def last_votes(
    cells: Cells, entered: Bools, roster: Roster, labels: TextColumn, by: str
) -> tuple[Cells, Bools]:
    """The cells with each vote cleared that has a later one; and which those were."""
    table, each, log = cells.table, np.flatnonzero(entered), roster.selection.log
    times, rows = Cells(table, [Role("last_vote_by", by).require(table)]), each % len(table)
    earlier = np.zeros(len(entered), dtype=bool)
    earlier[each] = _earlier(
        times, rows, roster.unit[rows] * len(labels.texts) + labels.codes[each]
    )
    by_column = zip(cells.names, earlier.reshape(-1, len(table)), strict=True)
    columns = table.columns | {name: table[name].put(own, "") for name, own in by_column}
    log.nameless.append(f"Replaced by a later vote: {counted(earlier.sum(), 'cell')}.")
    log.left_out.append(log.nameless[-1])
    return replace(cells, table=replace(table, columns=columns)), earlier


def _earlier(times: Cells, rows: Ints, pairs: Ints) -> Bools:
    repeated = pd.Index(pairs).duplicated(keep=False)
    numbers, answers = times.lenient_numbers(), []
    for when in _dates(times.column) if np.isnan(numbers).all() else [numbers]:
        own = pd.Series(when[rows])
        if not own[repeated].isna().any():
            answers.append((own < own.groupby(pairs).transform("max")).to_numpy())
    unclear = np.any(answers, axis=0) != np.all(answers, axis=0) if answers else repeated
    times.refuse(
        np.isin(np.arange(len(numbers)), rows[unclear]),
        "does not show which vote is the last. Write times like 2024-05-01 10:00.",
    )
    return np.asarray(answers[0] if answers else repeated)


def _dates(column: TextColumn) -> list[Any]:
    """The times under each order of day and month that they allow."""
    texts = [re.sub(r" ?(GMT|UTC)\S*$|(?<=M) [A-Z]+$", "", text) for text in column.texts]
    starts = re.findall(r"^(\d\d?)\W(\d\d?)\W", "\n".join(texts), re.MULTILINE)
    orders = [False, True] if starts else [False]
    return [
        pd.to_datetime(texts, format="mixed", dayfirst=day_first, errors="coerce", utc=True)
        .tz_convert(None)
        .to_numpy()[column.codes]
        for day_first in orders
        if all(int(start[day_first]) <= 12 for start in starts)
    ]
