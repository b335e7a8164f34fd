"""The twin of a result whose data hold no assessor's name, so that nothing made from it can."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar, cast

import pandas as pd

from ermodel.errors import InputError
from ermodel.results.assessors import Assessors
from ermodel.results.check import PanelChecks
from ermodel.results.coverage import Coverage
from ermodel.results.draw import Draw
from ermodel.results.fit import Fit
from ermodel.results.funded import PanelFunding
from ermodel.results.panels import PanelRankings
from ermodel.results.reliability import Reliability
from ermodel.results.result import Result
from ermodel.results.robustness import Influence
from ermodel.results.table import info_title, split_info
from ermodel.tables import Votes
from ermodel.tables.people import People

Shown = TypeVar("Shown", bound=Result)

# A check holds finished sentences, so those that are about the votes are made again.
REMADE: dict[type, str] = {Assessors: "assessors", Coverage: "design", Reliability: "reliability"}


def anonymous(result: Shown) -> Shown:
    """For showing only: its votes have another hash, so take records from the result itself."""
    decided: Any = result.decision if isinstance(result, Draw) else result
    ranking = getattr(decided, "ranking", decided)
    if isinstance(result, Draw) and decided is None and isinstance(result._data, Votes):
        numbers = dict.fromkeys(result._data.assessors, "")
        return cast(Shown, replace(result, _data=People(result._data).anonymous(numbers)))
    if not isinstance(getattr(ranking, "data", None), Votes):
        return result
    return cast(Shown, Twins(ranking).of(result))


class Twins:
    """Of the results that rest on one ranking. Those that shared a fit share its twin."""

    def __init__(self, ranking: Any) -> None:
        kindest_first = dict.fromkeys(ranking.assessors().table["assessor"])
        self._numbers = {name: f"Assessor {n}" for n, name in enumerate(kindest_first, start=1)}
        self._made: dict[int, Any] = {}

    def of(self, result: Any) -> Any:
        if id(result) not in self._made:
            self._made[id(result)] = self._twin(result)
        return self._made[id(result)]

    def _twin(self, result: Any) -> Any:
        match result:
            case Influence():
                raise InputError(
                    "Influence is about assessors by name, so it cannot be anonymised."
                )
            case Fit():
                return self._fit(result)
            case PanelRankings():
                return PanelRankings(self._votes(result.data), self._parts(result))
            case PanelFunding():
                return PanelFunding(self.of(result.ranking), list(self._parts(result).values()))
            case PanelChecks():
                return PanelChecks(self.of(result.ranking), self._parts(result))
            case Draw():
                return replace(result, decision=self.of(result.decision))
            case _ if type(result) in REMADE:
                return getattr(self.of(result.ranking), REMADE[type(result)])()
        return replace(result, ranking=self.of(result.ranking))

    def _parts(self, result: Mapping[str, Any]) -> dict[str, Any]:
        return {panel: self.of(part) for panel, part in result.items()}

    def _votes(self, votes: Any) -> Votes:
        return People(votes).anonymous(self._numbers)

    def _fit(self, fit: Fit) -> Fit:
        twin = replace(fit, data=self._votes(fit.data))
        own, _ = split_info(fit._table, fit.data.units)
        table = own.copy()
        for name, column in twin.data.units.info.items():
            table[info_title(name, table)] = pd.Series(column.to_numpy())
        # The figures are the fit's own, since a loaded fit shows those that were saved.
        vars(twin).update(_table=table, _columns=fit._columns, approximations=fit.approximations)
        return twin
