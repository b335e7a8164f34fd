"""Flags, and `Ranking.flag`."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ermodel.arrays import Arrays, Bools
from ermodel.decisions.flags import End
from ermodel.decisions.places import Places
from ermodel.errors import InputError, check_choice
from ermodel.ranks.spans import average_ranks
from ermodel.results.decisions.screening import (
    By,
    Screening,
    checked_count,
    checked_threshold,
    screen,
)
from ermodel.text.notes import Note
from ermodel.text.wording import option

if TYPE_CHECKING:
    from ermodel.results.ranking import Ranking

MARK_CAP = 50_000  # a flag that a constant centre leaves in doubt after this many is marked too
BY_SIZE = (
    "These flags rest on how other units of their size did, and a constant centre would not give "
    "them."
)
SPARED = (
    "Not flagged, because their own results are no {} than the table's average, or are so by one "
    "event at most."
)


@dataclass(frozen=True, eq=False, repr=False)
class Flagging(Screening):
    """The units flagged at one end of the table."""

    kind, mark = "flags", "flagged"

    _constant: "Ranking | None" = None  # the fit with a constant centre, if this one's is not

    @property
    def title(self) -> str:
        return f"Flagged {self.ranking.data.units.noun}s"

    @cached_property
    def differences(self) -> pd.DataFrame | None:
        """The units whose flag would differ under a constant centre; None if it is one already."""
        if (plain := self._constant) is None:
            return None
        other = self._made_on(plain, self.cap, _open_to_flags(plain, self.end))
        columns = [f"p_{self.end}", "flagged", "borderline"]
        both = self._table[[self.ranking.data.units.noun, "size", *columns]].join(
            other._table[columns].add_suffix("_constant")
        )
        if not plain.diagnostics.converged:
            both["converged_constant"] = False
        return both[both["flagged"] != both["flagged_constant"]].reset_index(drop=True)

    @property
    def _marks(self) -> Arrays:
        own = {"rests_on_size": self._rests_on_size} if self._constant else {}
        return super()._marks | own

    @cached_property
    def _rests_on_size(self) -> Bools:
        """The flags that a constant centre would not give."""
        named, plain = self._outcome.named, self._constant
        if plain is None or not named.any():
            return np.zeros_like(named)
        among = named & (plain._why_all_alike() is None)
        return named & ~self._made_on(plain, self.cap or MARK_CAP, among)._outcome.named

    def _made_on(self, other: "Ranking", cap: float | None, among: Bools) -> "Flagging":
        outcome, settled = screen(other, self.end, self.count, self.threshold, cap, among)
        return replace(self, ranking=other, _outcome=outcome, _settled=settled, _constant=None)

    def _spared(self) -> list[str]:
        """Those whom the rule would name, but for their own results."""
        if self.threshold is not None:
            reached = self._chance > self.threshold
        else:
            effects = self._table["effect"].sort_index().to_numpy()
            reached = average_ranks(effects if self.end == "top" else -effects) <= self.count
        return self._names(reached & self.ranking._spared(self.end))

    def _verdict(self) -> list[Note]:
        if why := self.ranking._why_all_alike():
            return [Note(f"Nobody is flagged: {why}.", "verdict")]
        notes, named = super()._verdict(), self._outcome.named
        if named.any():
            wrong = float(np.sum(1 - self._chance[named]))
            notes.append(Note(f"Expect {wrong:.2f} of those flagged not to belong there."))
        if by_size := self._names(self._rests_on_size):
            notes.append(Note(BY_SIZE, names=by_size))
        if spared := self._spared():
            side = "better" if self.end == "top" else "worse"
            notes.append(Note(SPARED.format(side), names=spared))
        placed = named.sum() + self._outcome.borderline.sum() + len(spared)
        if self.by == "count" and placed < self.count:
            notes.append(Note("Others tie across the boundary, and a tie is never broken."))
        return notes


def flag(
    ranking: "Ranking",
    *,
    bottom: Places | None = None,
    top: Places | None = None,
    by: By = "chance",
    threshold: float | None = None,
    cap: float | None = None,
    allow_unconverged: bool = False,
) -> Flagging:
    """Flag the units that are probably among the worst `bottom`, or the best `top`.

    Either is a count, or a percentage such as "10%". A unit is flagged when its chance of
    being there is above `threshold` (0.5). `by="count"` flags that many pooled estimates
    instead, however unsure they are. The figures are refined until numerical error can change no
    flag, or until they are as precise as `cap` independent simulations.

    Under a league's default centre, no unit is flagged whose own result is on the other side of
    the table's average, or within one event of it. Where the centre depends on size, a constant
    one is fitted too, to show which flags rest on size.

    >>> ranking.flag(bottom=10).names
    """
    ranking.require_converged(allow_unconverged)
    check_choice(option("by"), by, By)
    if (bottom is None) == (top is None):
        raise InputError(f"Say which end to flag, with {option('bottom')} or {option('top')}.")
    if by == "count" and threshold is not None:
        raise InputError(f"{option('threshold')} is for flags by chance. Leave it out.")
    end: End = "bottom" if top is None else "top"
    count = checked_count(ranking, end, bottom if top is None else top)
    if by == "chance":
        threshold = checked_threshold(0.5 if threshold is None else threshold)
    settled = screen(ranking, end, count, threshold, cap, _open_to_flags(ranking, end))
    constant = ranking.under_constant_centre  # fitted now, so that showing the flags fits nothing
    return Flagging(ranking, end, count, by, threshold, cap, *settled, constant)


def _open_to_flags(ranking: "Ranking", end: End) -> Bools:
    return ~ranking._spared(end) & (ranking._why_all_alike() is None)
