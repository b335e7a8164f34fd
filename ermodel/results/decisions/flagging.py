"""Flags at one end of the table."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from ermodel.arrays import Arrays, Bools
from ermodel.decisions.flags import End
from ermodel.ranks.spans import average_ranks
from ermodel.results.decisions.screening import (
    Screening,
    screen,
)
from ermodel.text.notes import Note
from ermodel.text.wording import percent

if TYPE_CHECKING:
    from ermodel.results.ranking import Ranking

CONSTANT_CAP = 50_000  # simulations, after which a constant centre leaves a flag in doubt
BY_SIZE = (
    "These flags rest on how other units of their size did, and would not be given if size were "
    "ignored."
)
SPARED = "Not flagged, because their own results are no {} than {}, or are so by one event at most."


@dataclass(frozen=True, eq=False, repr=False)
class Flagging(Screening):
    """The units flagged at one end of the table."""

    kind, mark = "flags", "flagged"

    _constant: "Ranking | None" = None  # the fit with a constant centre, if this one's is not

    @property
    def title(self) -> str:
        return f"Flagged {self.ranking.data.units.noun}s"

    @property
    def expected_false_flags(self) -> float:
        """How many of those flagged are expected not to deserve it, given the model."""
        return float(np.sum(1 - self._chance[self._outcome.named]))

    @property
    def benchmark(self) -> float | None:
        """What the units were held against; None for flags at one end of the table."""
        return None

    @cached_property
    def differences(self) -> pd.DataFrame | None:
        """The units whose flag would differ under a constant centre; None if it is one already."""
        if (plain := self._constant) is None:
            return None
        other = self._made_on(plain)
        found = other._outcome
        theirs = pd.DataFrame(
            {self._column: other._chance, "flagged": found.named, "borderline": found.borderline}
        )
        own = self._table[[self.ranking.data.units.noun, "size", *theirs]]
        both = own.join(theirs.add_suffix("_constant"))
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
        among, cap = named & (plain._why_all_alike() is None), self.cap or CONSTANT_CAP
        again = screen(plain, self.end, self.count, self.threshold, cap, among, shown=False)[0]
        return named & ~again.named

    def _made_on(self, other: "Ranking") -> Self:
        among = ~self.ranking._spared(self.end) & (other._why_all_alike() is None)
        outcome, settled = screen(other, self.end, self.count, self.threshold, self.cap, among)
        return replace(self, ranking=other, _outcome=outcome, _settled=settled, _constant=None)

    def _particulars(self) -> dict[str, Any]:
        return {"expected_false_flags": round(self.expected_false_flags, 6)}

    def _spared(self) -> list[str]:
        """Those whom the rule would name, but for their own results."""
        if self.threshold is not None:
            reached = self._chance > self.threshold
        else:
            effects = self._table["effect"].sort_index().to_numpy()
            reached = average_ranks(effects if self.end == "top" else -effects) <= self.count
        return self._names(reached & self.ranking._spared(self.end))

    def _false_flags(self) -> Note:
        wrong, flags = self.expected_false_flags, int(self._outcome.named.sum())
        if flags == 1:
            return Note(f"The chance that this flag is mistaken is {percent(wrong)}.")
        about = f"about {wrong:,.0f}" if wrong > 0.5 else "fewer than one"
        each = f"On average, each has a chance of {percent(wrong / flags)} of being so."
        return Note(f"Expect {about} of these {flags:,} flags to be mistaken. {each}")

    def _verdict(self) -> list[Note]:
        if why := self.ranking._why_all_alike():
            return [Note(f"Nobody is flagged: {why}.", "verdict")]
        notes, named = super()._verdict(), self._outcome.named
        if named.any():
            notes.append(self._false_flags())
        if by_size := self._names(self._rests_on_size):
            notes.append(Note(BY_SIZE, names=by_size))
        if spared := self._spared():
            side = "better" if self.end == "top" else "worse"
            notes.append(Note(SPARED.format(side, "the table's average"), names=spared))
        placed = named.sum() + self._outcome.borderline.sum() + len(spared)
        if self.by == "count" and placed < self.count:
            notes.append(Note("Others tie across the boundary, and a tie is never broken."))
        return notes


def open_to_flags(ranking: "Ranking", end: End) -> Bools:
    return ~ranking._spared(end) & (ranking._why_all_alike() is None)
