"""Panels that are ranked separately."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partialmethod

import numpy as np

from ermodel.arrays import Ints
from ermodel.decisions.aside import SetAside
from ermodel.decisions.contests import Contest, Offer
from ermodel.results.anonymity import Twins
from ermodel.results.by_panel import ByPanel
from ermodel.results.checks.base import Check, PanelChecks
from ermodel.results.checks.bias import bias
from ermodel.results.checks.comparison import compare_rules
from ermodel.results.checks.robustness import influence, sensitivity
from ermodel.results.decisions.fund import fund
from ermodel.results.families.panel import PanelRanking
from ermodel.results.folder import write
from ermodel.results.plans.next import next_reviews
from ermodel.results.plans.triage import triage
from ermodel.results.ranking import Ranking
from ermodel.results.saving import save
from ermodel.tables import Votes
from ermodel.text.wording import panel_name


class PanelRankings(ByPanel[PanelRanking]):
    """A ranking for each panel. `fund` gives each its own line, and a check its own answer."""

    def _each(self, check: Callable[[PanelRanking], Check]) -> PanelChecks:
        return PanelChecks(self, {panel: check(ranking) for panel, ranking in self.items()})

    assessors = partialmethod(_each, PanelRanking.assessors)
    reliability = partialmethod(_each, PanelRanking.reliability)
    design = partialmethod(_each, PanelRanking.design)
    fund = fund
    compare_rules = compare_rules
    influence = influence
    sensitivity = sensitivity
    bias = bias
    triage = triage
    next_reviews = next_reviews
    save = save
    write = write

    def __init__(
        self, data: Votes, rankings: Mapping[str, PanelRanking], set_aside: SetAside | None = None
    ) -> None:
        super().__init__(rankings)
        self.data, self._set_aside = data, set_aside or SetAside()

    @property
    def background(self) -> list[str]:
        models = (line for part in self.values() for line in part.spec.describe(part.data))
        fits = (f"{panel_name(panel)}: {part.diagnostics}" for panel, part in self.items())
        separate = "Each panel is ranked on its own."
        return [*self.data.account.lines(), separate, *dict.fromkeys(models), *fits]

    @property
    def warnings(self) -> list[str]:
        return [
            f"{panel_name(panel)}: {line}" for panel, own in self.items() for line in own.warnings
        ]

    def require_converged(self, allow_unconverged: bool) -> None:
        for ranking in self.values():
            ranking.require_converged(allow_unconverged)

    def _lines(self, offer: Offer) -> list[tuple[Contest, Ranking, Ints]]:
        each = replace(offer, per_panel=True).contests(self.data.units, self._set_aside)
        contests = {contest.panel: contest for contest in each}
        lines: list[tuple[Contest, Ranking, Ints]] = []
        for panel, ranking in self.items():
            members = np.flatnonzero(self.data.units.labels["panel"] == panel)
            lines.append((contests[panel], ranking, np.searchsorted(members, contests[panel].rows)))
        return lines

    def _twin(self, twins: Twins) -> "PanelRankings":
        return PanelRankings(twins.votes(self), {p: twins.of(own) for p, own in self.items()})


AnyRanking = Ranking | PanelRankings
