"""The choice of panel model, and of the form in which it is fitted."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd

from ermodel.arrays import Arrays, Floats, Ints
from ermodel.errors import InputError, check_choice
from ermodel.families.base import Model
from ermodel.families.panel.assignment import assigned_by_quality, leniency_within_proposals
from ermodel.families.panel.gaps import PanelGaps
from ermodel.families.panel.grades import Grades, OrdinalGrades
from ermodel.families.panel.gridded import Gridded, suits_grid
from ermodel.families.panel.integrated import Dense
from ermodel.families.panel.ordinal import Ordinal
from ermodel.families.panel.pairs import Pairs, group_means
from ermodel.families.panel.priors import Bounds, Priors, PriorsFrom
from ermodel.families.panel.sampled import SampledLeniency
from ermodel.families.panel.sparse import Sparse
from ermodel.families.panel.spreads import Spreads
from ermodel.families.tied import Tied
from ermodel.tables import Best, Votes
from ermodel.tables.connections import unconnected_note
from ermodel.tables.covariates import NEGLIGIBLE, Terms

LikelihoodChoice = Literal["normal", "ordinal"]
ResidualChoice = Literal["constant", "heterogeneous"]
Leniency = Literal["fixed", "learned"]

USUAL_PRIORS = {"fixed": "scale", "learned": "grades"}
POOLING = {
    "remove": "That assumes that their proposals are equally good on average, and puts a gap in "
    "their grades down to the panels.",
    "keep": "A gap in their grades is kept: it is put down to their proposals, but for what "
    "their assessors' leniency explains.",
}
MOST_DENSE = 48  # shared assessors and panels, for a factorisation at every step of a chain
MOST_CORE = 5_000  # assessors who stay linked after sparse elimination; beyond, NUTS is faster


class VotesSpec:
    """What any model of votes shows of the data."""

    def best(self, data: Votes) -> Best:
        return data.scale.best

    def columns(self, data: Votes) -> Arrays:
        return {"raw": group_means(data.proposal, data.grade), "votes": np.bincount(data.proposal)}


@dataclass(frozen=True)
class PanelSpec(VotesSpec):
    likelihood: LikelihoodChoice = "normal"
    residuals: ResidualChoice = "constant"
    leniency: Leniency = "learned"
    priors: Priors = field(default_factory=Priors)
    priors_from: PriorsFrom | None = None  # None becomes the leniency's own choice
    panel_gaps: PanelGaps = "remove"
    views: bool = True  # False makes repeated votes independent under learned leniency

    def __post_init__(self) -> None:
        check_choice("likelihood", self.likelihood, LikelihoodChoice)
        check_choice("residuals", self.residuals, ResidualChoice)
        check_choice("leniency", self.leniency, Leniency)
        object.__setattr__(self, "priors_from", self.priors_from or USUAL_PRIORS[self.leniency])
        check_choice("priors_from", self.priors_from, PriorsFrom)
        check_choice("panel_gaps", self.panel_gaps, PanelGaps)

    def bounds(self, data: Votes) -> Bounds:
        """The priors for these votes."""
        if self.priors_from == "scale":
            return Bounds.of_scale(data.scale).overridden(self.priors)
        usual = Bounds.of_grades(data.scale.upward(data.grade), self.likelihood == "ordinal")
        if assigned_by_quality(pairs := Pairs(data)):
            most = max(leniency_within_proposals(pairs), usual.leniency / 50)
            usual = replace(usual, tau_assessor=min(most, usual.tau_assessor))
        return usual.overridden(self.priors)

    def build(self, data: Votes, covariates: Mapping[str, Floats] | None = None) -> Model:
        ordinal, heterogeneous = self.likelihood == "ordinal", self.residuals == "heterogeneous"
        if ordinal and data.weighted:
            raise InputError(
                "Weighted criteria are not ordinal grades. Leave out likelihood (--likelihood) "
                "or criteria (--criteria)."
            )
        if np.ptp(data.grade) == 0:
            return Tied(len(data.units))
        keep_gaps, terms = self.panel_gaps == "keep", data.terms
        covariates = covariates or dict(zip(terms.names, terms.values, strict=True))
        credited = _proposal_means(terms, 0 * data.panel if keep_gaps else data.panel)
        pairs = Pairs(data, self.priors.centre, keep_gaps, covariates, credited)
        learned = self.leniency == "learned"
        limits = self.bounds(data)
        if raised := self._raised_floor(data):
            limits = replace(limits, floor=raised)
        spreads = Spreads(pairs, limits, learned, heterogeneous, self.views)
        if ordinal:
            parts = pairs, spreads, OrdinalGrades(pairs)
            return Gridded(*parts) if suits_grid(*parts) and not raised else Ordinal(*parts)
        normal = pairs, spreads, Grades(pairs)
        if heterogeneous:
            return SampledLeniency(*normal)
        if len(pairs.shared) + len(pairs.matrix) + pairs.panels <= MOST_DENSE:
            return Dense(*normal)
        model = Sparse(*normal)
        return model if model.elimination.core <= MOST_CORE else SampledLeniency(*normal)

    def describe(self, data: Votes) -> list[str]:
        if np.ptp(data.grade) == 0:
            return ["Every grade is the same, so all proposals tie."]
        own = ", ".join(f"{k}={v:g}" for k, v in vars(self.priors).items() if v is not None)
        unusual = self.priors_from != USUAL_PRIORS[self.leniency]
        lines = [
            f"Model: {self.likelihood} grades, {self.residuals} residuals, {self.leniency} leniency"
            + (f", priors from the {self.priors_from}" if unusual else "")
            + (f"; priors {own}." if own else ".")
        ]
        if floor := self._raised_floor(data):
            lines.append(f"With so little disagreement, the noise has a floor of {floor:g}.")
        if len(data.panels) > 1:
            lines.append(f"The {len(data.panels)} panels are pooled. {POOLING[self.panel_gaps]}")
        return lines + unconnected_note(data)

    def _raised_floor(self, data: Votes) -> float | None:
        """Near consensus, ordinal noise would vanish, and leave a density too steep to sample."""
        if self.likelihood != "ordinal" or not _near_consensus(data):
            return None
        limits = self.bounds(data)
        return max(min(limits.tau_proposal, limits.sigma) / 20, limits.floor)


def _proposal_means(terms: Terms, panel: Ints) -> Arrays:
    """Terms that leave each coefficient to the contrasts within proposals (Mundlak, 1978).

    Without them, if well-connected applicants write better proposals, a tie would get the credit.
    They count from their panel's mean, or they would bring back a gap that is to be removed.
    """
    means = terms.named(terms.within, terms.means)
    gaps = {f"{n} (proposal's mean)": v - group_means(panel, v)[panel] for n, v in means.items()}
    return {name: gap for name, gap in gaps.items() if gap.var() > NEGLIGIBLE}


def _near_consensus(votes: Votes) -> bool:
    """Whether at most a fifth of the proposals with several votes have two different grades."""
    grades = pd.Series(votes.grade).groupby(votes.proposal)
    return bool(5 * (grades.nunique() > 1).sum() <= (grades.size() > 1).sum())
