"""A shortlist, and `Ranking.shortlist`."""

from typing import TYPE_CHECKING

import numpy as np

from ermodel.decisions.places import Places
from ermodel.results.decisions.screening import Screening, checked_count, checked_threshold, screen
from ermodel.text.notes import Note

if TYPE_CHECKING:
    from ermodel.results.ranking import Ranking


class Shortlist(Screening):
    """The units with a fair chance of being among the best."""

    kind, mark, title = "shortlist", "shortlisted", "Shortlist"

    @property
    def contenders(self) -> int:
        """How many units have a 90% rank interval that reaches the top."""
        return int(np.sum(self._settled.ranks.quantile(0.05) <= self.count))

    def _verdict(self) -> list[Note]:
        why, who = self.ranking._why_all_alike(), self._counted(self.contenders)
        return [
            *super()._verdict(),
            Note(f"{who} with a 90% rank interval that reaches the top {self.count:,}.", "detail"),
            *([Note(f"The data single out nobody: {why}.")] if why else []),
        ]


def shortlist(
    ranking: "Ranking",
    top: Places,
    *,
    threshold: float = 0.2,
    cap: float | None = None,
    allow_unconverged: bool = False,
) -> Shortlist:
    """List the units whose chance of being among the best `top` is above `threshold`.

    It is settled as flags are.

    >>> ranking.shortlist(top=5).names
    """
    ranking.require_converged(allow_unconverged)
    count, threshold = checked_count(ranking, "top", top), checked_threshold(threshold)
    settled = screen(ranking, "top", count, threshold, cap, np.array(True))
    return Shortlist(ranking, "top", count, "chance", threshold, cap, *settled)
