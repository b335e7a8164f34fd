"""Results for panels that are ranked separately."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, TypeVar

import pandas as pd

from ermodel.decisions.places import Places, places_by_panel
from ermodel.results.funding import Funding
from ermodel.results.ranking import Ranking
from ermodel.results.result import Result
from ermodel.tables import Votes

Part = TypeVar("Part", bound=Result)


class ByPanel(Result, Mapping[str, Part]):
    """A mapping from each panel to its own result, with one table for all of them."""

    def __init__(self, parts: Mapping[str, Part]) -> None:
        self._parts = dict(parts)

    def __getitem__(self, panel: str) -> Part:
        return self._parts[panel]

    def __iter__(self) -> Iterator[str]:
        return iter(self._parts)

    def __len__(self) -> int:
        return len(self._parts)

    @property
    def findings(self) -> list[str]:
        parts = ((panel, part.findings) for panel, part in self.items())
        return [f"Panel {panel}: {' '.join(lines)}" for panel, lines in parts if lines]

    @cached_property
    def _table(self) -> pd.DataFrame:
        table = pd.concat([part.table for part in self.values()])
        if "converged" in table:  # only the tables of unconverged fits have the column
            table["converged"] = table["converged"].fillna(True).astype(bool)
        return table


class PanelRankings(ByPanel[Ranking]):
    """A `Ranking` for each panel."""

    def __init__(self, data: Votes, rankings: Mapping[str, Ranking]) -> None:
        super().__init__(rankings)
        self.data = data

    @property
    def background(self) -> list[str]:
        models = (line for part in self.values() for line in part.spec.describe(part.data))
        fits = (f"Panel {panel}: {part.diagnostics}" for panel, part in self.items())
        separate = "Each panel is ranked on its own."
        return [*self.data.account.lines(), separate, *dict.fromkeys(models), *fits]

    def require_converged(self, allow_unconverged: bool) -> None:
        for ranking in self.values():
            ranking.require_converged(allow_unconverged)

    def fund(self, places: Places | Mapping[str, Places], **options: Any) -> "PanelFunding":
        """A line for each panel: one percentage for all, or each panel's own count or percentage.

        The other options are those of `Ranking.fund`.
        """
        each = places_by_panel(places, list(self))
        return PanelFunding(self, {p: self[p].fund(each[p], **options) for p in self})


class PanelFunding(ByPanel[Funding]):
    """A `Funding` for each panel."""

    def __init__(self, ranking: PanelRankings, decisions: Mapping[str, Funding]) -> None:
        super().__init__(decisions)
        self.ranking = ranking

    @property
    def line(self) -> dict[str, float]:
        return {panel: decision.line for panel, decision in self.items()}

    @property
    def background(self) -> list[str]:
        return self.ranking.background
