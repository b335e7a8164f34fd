"""The funding line and its three groups (Heyard, Ott, Salanti and Egger, 2022)."""

from dataclasses import dataclass
from math import ceil, floor

import numpy as np

from ermodel.arrays import Bools, Floats
from ermodel.ranks.quantiles import ROUNDING
from ermodel.ranks.tally import Tally


@dataclass(frozen=True)
class Groups:
    """Each proposal's chance of funding: 1 if funded, 0 if rejected, else it is in the lottery."""

    line: float
    chance: Floats
    borderline: Bools
    pool: Bools | bool = False  # in the lottery whatever the chance, which money can make 0 or 1

    @property
    def names(self) -> np.ndarray[tuple[int, ...], np.dtype[np.str_]]:
        certain = np.select([self.chance >= 1, self.chance <= 0], ["funded", "rejected"], "lottery")
        return np.where(self.pool, "lottery", certain)


def funding_line(means: Floats, places: int) -> float:
    """The mean position of the last proposal that fits; NaN if none does."""
    return float(np.partition(means, places - 1)[places - 1]) if places else np.nan


def interval_rule(tally: Tally, places: int, width: float) -> Groups:
    """Fund or reject those whose interval is wholly on one side of the line.

    A proposal that numerical error could still move goes into the lottery, as borderline.
    """
    line, units = funding_line(tally.mean, places), len(tally.mean)
    if places == 0:
        return Groups(line, np.zeros(units), np.zeros(units, dtype=bool))
    errors = tally.slack
    funded, rejected = _clear_of_line(tally, places, width, errors)
    maybe_funded, maybe_rejected = _clear_of_line(tally, places, width, -errors)

    if np.sum(~rejected) == places:  # there is room for everyone who is left
        return Groups(line, (~rejected).astype(float), np.zeros(units, dtype=bool))
    lottery = ~funded & ~rejected
    might_all_fit = np.sum(~maybe_rejected) <= places
    borderline = lottery & (maybe_funded | maybe_rejected | might_all_fit)
    return Groups(line, funded + lottery * (places - funded.sum()) / lottery.sum(), borderline)


def _clear_of_line(tally: Tally, places: int, width: float, errors: float) -> tuple[Bools, Bools]:
    """Who is funded and who is rejected when every figure moves `errors` errors against them.

    With negative `errors`, the figures move in their favour.
    """
    shift = errors * tally.error
    early, late = np.round(tally.mean - shift, 9), np.round(tally.mean + shift, 9)
    ahead = tally.at_most(ceil(funding_line(early, places)) - 1, -errors)
    reached = tally.at_most(floor(funding_line(late, places)), errors)
    wholly_ahead = ahead >= (1 + width) / 2 - ROUNDING
    wholly_behind = reached < (1 - width) / 2 - ROUNDING

    # A proposal and those tied with it move together, so they are never compared with each other.
    tied = tally.tied
    as_good = np.searchsorted(np.sort(early), late, side="right") + tied * (early > late)
    better = np.searchsorted(np.sort(late), early, side="left") - tied * (late < early)
    return wholly_ahead & (as_good < places), wholly_behind & (better >= places)
