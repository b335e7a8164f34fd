"""The choice of panel model."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from ermodel.arrays import Arrays
from ermodel.errors import check_choice
from ermodel.models.base import Model
from ermodel.models.panel.design import Design, group_means
from ermodel.models.panel.integrated import Integrated
from ermodel.models.panel.priors import Priors, bounds
from ermodel.models.panel.spreads import Spreads
from ermodel.models.tied import Tied
from ermodel.tables.scale import Best
from ermodel.tables.votes import Votes

Leniency = Literal["fixed", "learned"]


@dataclass(frozen=True)
class PanelSpec:
    leniency: Leniency = "fixed"
    priors: Priors = field(default_factory=Priors)

    def __post_init__(self) -> None:
        check_choice("leniency", self.leniency, Leniency)

    def build(self, data: Votes) -> Model:
        if np.ptp(data.grade) == 0:
            return Tied(len(data.units))
        design = Design(data)
        spreads = Spreads(design, bounds(self.priors, data.scale), self.leniency == "learned")
        return Integrated(data, design, spreads)

    def best(self, data: Votes) -> Best:
        return data.scale.best

    def columns(self, data: Votes) -> Arrays:
        return {"raw": group_means(data.proposal, data.grade), "votes": np.bincount(data.proposal)}

    def describe(self, data: Votes) -> list[str]:
        if np.ptp(data.grade) == 0:
            return ["Every grade is the same, so all proposals tie."]
        lines = [f"Model: normal grades, {self.leniency} leniency prior."]
        if len(data.panels) > 1:
            lines.append(
                f"The {len(data.panels)} panels are pooled. That assumes that their proposals are "
                "equally good on average, and puts a gap in their grades down to the panels."
            )
        return lines
