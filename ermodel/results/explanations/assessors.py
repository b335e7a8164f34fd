"""What each assessor is told of their own votes."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from ermodel.arrays import Ints
from ermodel.families.panel.base import PanelModel
from ermodel.families.panel.pairs import Pairs
from ermodel.results.explanations.explainer import Explainer
from ermodel.results.explanations.sheet import Explanation, Rows, Section
from ermodel.results.explanations.votes import grade_decimals, grade_text, scale_sentence
from ermodel.tables import Votes
from ermodel.text.wording import counted, panel_name

if TYPE_CHECKING:
    from ermodel.results.families.panel import PanelRanking

STANDS_OUT = {
    "kind": "You clearly gave better grades than the average assessor would have.",
    "harsh": "You clearly gave worse grades than the average assessor would have.",
    "no": "Your grades were not clearly kinder or harsher than the average assessor's.",
    "reversed": "Your grades run against your colleagues'. Please check which end of the scale "
    "you took to be the best.",
}
HIDDEN = (
    "With fewer than two other assessors no average is shown, as it would be one person's vote."
)


def assessor_sheets(explainer: Explainer) -> Iterator[tuple[str, Explanation]]:
    """One for each name, with a part for each of the separate panels that they sat on."""
    parts: dict[str, list[Section]] = defaultdict(list)
    votes_cast: dict[str, int] = defaultdict(int)
    for fit in explainer.fits:
        if isinstance(fit.data, Votes):
            seats = Seats(cast("PanelRanking", fit), explainer.names_in(fit))
            where = f" in {panel_name(fit.data.panels[0])}" if len(explainer.fits) > 1 else ""
            for row in seats.fit.assessors().table.to_dict("records"):
                parts[row["assessor"]] += seats.sections(row, where)
                votes_cast[row["assessor"]] += row["votes"]
    for name in sorted(parts):
        verdict = f"You gave {counted(votes_cast[name], 'vote')}. This sheet is for you alone."
        shared = explainer.background, explainer.warnings
        yield name, Explanation(f"Assessor {name}", verdict, parts[name], *shared)


class Seats:
    """The assessors of one fit."""

    def __init__(self, fit: "PanelRanking", names: list[str]) -> None:
        self.fit, self.votes, self.names = fit, fit.data, names
        self.decimals, self.pairs = grade_decimals(fit.data.scale), Pairs(fit.data)
        pairs = self.pairs
        self.grades = fit.data.scale.upward(pairs.grade + pairs.centre)
        self.others = np.bincount(pairs.proposal)[pairs.proposal] - 1
        totals = np.bincount(pairs.proposal, self.grades)[pairs.proposal]
        self.theirs = (totals - self.grades) / self.others.clip(min=1)
        order = np.argsort(pairs.assessor, kind="stable")
        each = np.split(order, np.cumsum(np.bincount(pairs.assessor))[:-1])
        self.read = dict(zip(fit.data.assessors, each, strict=True))

    def sections(self, row: dict[Any, Any], where: str) -> list[Section]:
        read = self.read[row["assessor"]]
        average = (
            f"You read {counted(len(read), 'proposal')}, and your average grade was "
            f"{row['mean_grade']:,.{self.decimals}f}. {scale_sentence(self.votes.scale)}"
        )
        hidden = [HIDDEN] * bool((self.others[read] < 2).any())
        repeated = ["Where you voted twice on a proposal, your average is shown."]
        notes = hidden + repeated * (row["votes"] > len(read))
        return [
            Section(f"Your grading{where}", [average, *self._leniency(row, self.others[read])]),
            Section(f"Your votes{where}", [], self._table(read.tolist()), notes),
        ]

    def _leniency(self, row: dict[Any, Any], others: Ints) -> list[str]:
        if (compared := np.count_nonzero(others)) < 2:
            return ["You shared too few proposals with other assessors for any comparison."]
        model, gap = self.fit.posterior.model, row["gap"]
        told = [
            f"On the {compared:,} that others also read, your grade was on average "
            f"{self._worded(gap)} than theirs. About that gap, it typically varied by "
            f"{row['straying']:,.{self.decimals}f} from one proposal to the next."
        ]
        if np.sum(others == 1) in (1, 2):  # those two figures would give the hidden votes away
            told = []
        if isinstance(model, PanelModel):
            judged = [STANDS_OUT[row["stands_out"]]]
            if not model.grades.ordinal:  # whose leniency is not in grades
                value, low, high = (
                    self._worded(row[f"leniency{end}"]) for end in ("", "_low", "_high")
                )
                judged.append(
                    f"Allowing for who those others were and for luck, you grade about {value} "
                    f"than the average assessor; with a 90% chance, between {low} and {high}."
                )
            judged.append("The ranking allows for this, so steady leniency does little harm.")
            told.append(" ".join(judged[:1] if row["stands_out"] == "reversed" else judged))
        return told

    def _worded(self, gap: float) -> str:
        return f"{abs(gap):,.{self.decimals}f} {'harsher' if gap < 0 else 'kinder'}"

    def _table(self, read: list[int]) -> Rows:
        rows = [
            (
                self.names[self.pairs.proposal[pair]],
                grade_text(round(float(self.grades[pair]), 9), self.votes.scale),
                f"{self.theirs[pair]:,.{self.decimals}f}" if self.others[pair] > 1 else "",
            )
            for pair in read
        ]
        return [("Proposal", "Your grade", "The others' average"), *rows]
