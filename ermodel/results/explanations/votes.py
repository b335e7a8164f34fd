"""From a proposal's votes to its estimated grade."""

from typing import TYPE_CHECKING, cast

import numpy as np

from ermodel.arrays import Floats
from ermodel.checks.allowances import Allowances
from ermodel.checks.draws import posterior_means
from ermodel.families.panel.base import PanelModel
from ermodel.results.explanations.grounds import Grounds
from ermodel.results.explanations.sheet import Section, ledger
from ermodel.tables import Scale, Votes
from ermodel.tables.people import People
from ermodel.text.wording import counted

if TYPE_CHECKING:
    from ermodel.results.ranking import Ranking

AVERAGE = "Average of its votes"
STEPS = {
    "leniency": "Allowance for its assessors' leniency",
    "panel": "Allowance for its panel",
    "adjusted": "Allowance for the circumstances of its votes",
    "chance": "Allowance for luck in the votes",
}


class VoteGrounds(Grounds):
    def __init__(self, fit: "Ranking") -> None:
        super().__init__(fit)
        self.votes = votes = cast(Votes, fit.data)
        self.decimals = grade_decimals(votes.scale)
        self._starts = np.searchsorted(votes.proposal, np.arange(len(votes.units) + 1))
        self._after = {AVERAGE: fit._columns["raw"]}
        self.quantity, self._allowances = "score in the model", None
        if isinstance(model := fit.posterior.model, PanelModel):
            means = posterior_means(fit.posterior, len(votes.grade))
            self.quantity, self._allowances = "estimated grade", Allowances(model, means)
            after = self._allowances.steps(fit._columns["effect"])
            self._after |= {STEPS[name]: values for name, values in after.items()}
        self._adjusted = ", ".join(map(People(votes).withheld, votes.adjust))

    def natural(self, effects: Floats) -> Floats:
        return self._allowances.grade(effects) if self._allowances else effects

    def sections(self, row: int) -> list[Section]:
        votes, scale = self.votes, self.votes.scale
        own = slice(self._starts[row], self._starts[row + 1])
        # Sorted, since their own order is that of the assessors' names.
        grades = sorted(votes.grade[own].tolist(), reverse=scale.best == "high")
        readers = len(set(votes.assessor[own].tolist()))
        given = (
            f"It had {counted(len(grades), 'vote')}"
            + (f" from {counted(readers, 'assessor')}" if readers < len(grades) else "")
            + f": {', '.join(grade_text(grade, scale) for grade in grades)}."
        )
        weighted = ["Each vote is a weighted average of the criteria."] * votes.weighted
        told = [" ".join([given, *weighted, scale_sentence(scale)])]
        if self._allowances is None:
            why = "The ranking comes from the funder's own model, which may weigh them unequally."
            if np.ptp(votes.grade) == 0:
                why = "Every vote in the call was the same, so all proposals tie."
            average = f"Their average is {self.figure(self._after[AVERAGE][row])}."
            return [Section("Its votes", [*told, f"{average} {why}"])]
        steps = self.steps(row)
        rows = ledger(steps, "Estimated grade", self.decimals)
        after = self._reasons(steps, self._allowances, row, readers)
        return [Section("Its votes, and what was made of them", told, rows, after)]

    def _reasons(
        self, steps: dict[str, float], allowances: Allowances, row: int, readers: int
    ) -> list[str]:
        model, sign = allowances.model, allowances.model.sign
        shown = np.diff([round(value, self.decimals) for value in steps.values()])
        gain = dict(zip(list(steps)[1:], (sign * shown).tolist(), strict=True))
        told = [self._leniency(gain[STEPS["leniency"]], int(allowances.one_off[row]), readers)]
        if STEPS["panel"] in gain:
            told.append(
                "The panels' proposals are taken to be equally good on average, so a gap between "
                "the panels' grades is put down to the panels. "
                + self._leaning("Its panel was", gain[STEPS["panel"]])
            )
        if STEPS["adjusted"] in gain:
            told.append(
                f"The funder also allows for what went with better or worse grades across the "
                f"call: {self._adjusted}."
            )
        alike = " for proposals like it" * bool(
            model.pairs.ranks_gamma or model.pairs.credited.any()
        )
        luck = (
            "Other assessors would have voted a little differently, so the estimate is moved "
            f"towards the usual grade{alike}. The fewer the votes, the further it moves."
        )
        if model.spreads.heterogeneous:
            luck += " Votes that disagree count for less."
        if model.grades.ordinal:
            luck += (
                " This step also reads the grades as an order only: the gap between two grades "
                "counts by how the assessors used them, and not by their numbers."
            )
        scale = self.votes.scale
        if not scale.low <= round(steps[STEPS["chance"]], self.decimals) <= scale.high:
            told.append("Allowances can take an estimate past the end of the scale, as here.")
        equal = (
            "Proposals are compared by the estimated grade and by how sure it is, and not by the "
            "average. So two with the same average can end differently, if they had other "
            "assessors or another number of votes. Near the line, a small difference is enough."
        )
        return [*told, luck, equal]

    def _leniency(self, gain: float, one_off: int, readers: int) -> str:
        found = self._leaning("Taken together, its assessors were", gain)
        known = f"Some assessors give better grades than others to the same proposals. {found}"
        if one_off == readers:
            return "No assessor of it read another proposal, so their leniency cannot be judged."
        if one_off:
            known += f" {one_off:,} of them read no other proposal, and so cannot be judged."
        return known

    def _leaning(self, who: str, gain: float) -> str:
        if not gain:
            return f"{who} no kinder or harsher than the average one."
        lean, way = ("harsher", "better") if gain > 0 else ("kinder", "worse")
        change = f"its grade is made {self.figure(abs(gain))} {way}"
        return f"{who} {lean} than the average one, so {change}."


def grade_decimals(scale: Scale) -> int:
    """Two on a scale such as 1 to 6, and one on 0 to 100."""
    return max(2 - int(np.floor(np.log10((scale.high - scale.low or 1) / 2))), 0)


def grade_text(grade: float, scale: Scale) -> str:
    if scale.letters and grade % 1 == 0:
        return scale.letters[int(grade) - 1]
    return f"{round(grade, grade_decimals(scale)):,.15g}"


def scale_sentence(scale: Scale) -> str:
    if scale.letters:
        counts = ", ".join(f"{own} = {n}" for n, own in enumerate(scale.letters, start=1))
        return f"The grades count as {counts}, and {scale.letters[-1]} is the best."
    best = scale.high if scale.best == "high" else scale.low
    return f"The scale runs from {scale.low:g} to {scale.high:g}, and {best:g} is the best."
