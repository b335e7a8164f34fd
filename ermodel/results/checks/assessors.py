"""The table of assessors."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ermodel.checks.agreement import against_colleagues, compared_reviews
from ermodel.checks.draws import clearly_lenient, leniency, thinned
from ermodel.checks.reversal import reversed_assessors
from ermodel.families.panel.base import PanelModel
from ermodel.families.panel.pairs import Pairs, group_means
from ermodel.results.anonymity import Twins
from ermodel.results.checks.base import Check
from ermodel.tables import Votes

if TYPE_CHECKING:
    from ermodel.results.families.panel import PanelRanking

LENIENCY = ("leniency", "leniency_low", "leniency_high", "sd")


class Assessors(Check):
    """A row for each assessor, kindest first. Only the table holds names; the sentences do not."""

    title, plot_kind = "Assessors", "leniency"
    ranking: "PanelRanking"

    def _twin(self, twins: Twins) -> "Assessors":
        return twins.of(self.ranking).assessors()


def assessors(fit: "PanelRanking") -> Assessors:
    votes, model = fit.data, fit.posterior.model
    if isinstance(model, PanelModel):
        estimates = leniency(drawn["nu"] for drawn in thinned(fit.posterior, len(votes.grade)))
    else:
        tied = np.ptp(votes.grade) == 0
        estimates = dict.fromkeys(LENIENCY, np.full(len(votes.assessors), 0.0 if tied else np.nan))
    pairs, mean = Pairs(votes), estimates["leniency"]
    clear = clearly_lenient(mean, estimates.pop("sd"), compared_reviews(pairs))
    label = np.where(clear, np.where(mean > 0, "kind", "harsh"), "no").astype(object)
    label[reversed_assessors(votes)] = "reversed"
    table = pd.DataFrame(
        {
            "assessor": votes.assessors,
            "votes": np.bincount(votes.assessor),
            "mean_grade": group_means(votes.assessor, votes.grade),
            **estimates,
            **against_colleagues(pairs),
            "stands_out": label,
        }
    ).sort_values(["leniency", "gap"], ascending=False)
    latent = isinstance(model, PanelModel) and model.grades.ordinal
    return Assessors(fit, table, (*_of_leniency(table, latent), *_of_grades(table, votes)))


def _of_leniency(table: pd.DataFrame, latent: bool) -> list[str]:
    if table["leniency"].isna().all():
        return [
            "leniency is blank, since ermodel cannot know which part of your own model that is. "
            "The other columns come from the grades alone."
        ]
    kind, harsh = ((table["stands_out"] == label).sum() for label in ("kind", "harsh"))
    unit = "on the ordinal model's latent scale" if latent else "in grade points"
    return [
        f"Clearly kinder than the average assessor: {kind:,} of {len(table):,}. Clearly harsher: "
        f"{harsh:,}. That allows for how many assessors there are, and how few "
        "proposals each read. The ranking allows for leniency.",
        f"leniency is how much better an assessor grades than the average one would, {unit}, with "
        "its 90% interval. Unlike mean_grade, it allows for which proposals they read.",
    ]


def _of_grades(table: pd.DataFrame, votes: Votes) -> list[str]:
    lines = [
        "gap is the mean gap to the other readers of the same proposals, and straying is its "
        "standard deviation: disagreement that leniency does not explain."
    ]
    if (table["stands_out"] == "reversed").any():
        lines.append("An assessor marked reversed seems to have read the scale upside down.")
    if table["straying"].isna().any():
        lines.append("gap needs one proposal with another reader, and straying needs two.")
    if votes.scale.best == "low":
        lines.append("Low is best here, so a positive leniency or gap means lower grades.")
    if letters := votes.scale.letters:
        lines.append(f"mean_grade counts from {letters[0]} = 1 to {letters[-1]} = {len(letters)}.")
    return lines
