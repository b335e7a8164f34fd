"""The twin of a result whose data hold no assessor's name, so that nothing made from it can."""

from typing import TYPE_CHECKING, TypeVar, cast

from ermodel.tables import Votes
from ermodel.tables.people import People

if TYPE_CHECKING:
    from ermodel.results.families.panel import PanelRanking
    from ermodel.results.families.separate import PanelRankings
    from ermodel.results.result import Result

Shown = TypeVar("Shown", bound="Result")


def anonymous(result: Shown) -> Shown:
    """For showing only: its votes have another hash, so take records from the result itself."""
    return Twins().of(result)


class Twins:
    """Makes each twin once, so that results that shared a fit share its twin."""

    def __init__(self) -> None:
        self._made: dict[int, Result] = {}
        self._numbers: dict[str, str] = {}

    def of(self, result: Shown) -> Shown:
        if id(result) not in self._made:
            self._made[id(result)] = result._twin(self)
        return cast(Shown, self._made[id(result)])

    def votes(self, ranking: "PanelRanking | PanelRankings") -> Votes:
        """With numbers for names. The first ranking to ask, the whole call's, sets the numbers."""
        if not self._numbers:
            kindest_first = dict.fromkeys(ranking.assessors().table["assessor"])
            self._numbers = {name: f"Assessor {n}" for n, name in enumerate(kindest_first, start=1)}
        return People(ranking.data).anonymous(self._numbers)
