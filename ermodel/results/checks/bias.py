"""The bias audit: gaps between groups of applicants, or between kinds of vote."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ermodel.arrays import Floats, Ints
from ermodel.checks.group_gaps import Gaps, chance_gaps, grade_gaps
from ermodel.decisions.places import Places
from ermodel.decisions.policy.columns import column_texts
from ermodel.errors import InputError
from ermodel.families.panel.spec import PanelSpec
from ermodel.results.checks.base import Check
from ermodel.results.decisions.funding import Funding
from ermodel.results.decisions.refits import moved_by
from ermodel.tables import Votes
from ermodel.tables.values import text_of
from ermodel.text.wording import counted, fold, listing, nearest, option, quote, quoted

if TYPE_CHECKING:
    from ermodel.results.families.panel import PanelRanking
    from ermodel.results.families.separate import PanelRankings

MOST_GROUPS = 50
NO_PROOF = (
    "A gap between applicants is not proof of bias: their proposals may differ in quality, subject "
    "or resources. Nor does the lack of one prove fairness. Nothing has been adjusted."
)


@dataclass(frozen=True, eq=False, repr=False)
class Bias(Check):
    """A row for each group of proposals, or for each term of a column of the vote."""

    title = "Bias audit"

    _changes: pd.DataFrame | None = None

    @property
    def changes(self) -> pd.DataFrame | None:
        """For a column of the vote and a decision: whose group `adjust` would change."""
        return None if self._changes is None else self._changes.copy()

    def _shown(self) -> list[pd.DataFrame]:
        return [self._rows] if self._changes is None else [self._rows, self._changes]


def bias(
    ranking: "PanelRanking | PanelRankings",
    by: str,
    places: Places | Mapping[str, Places] | None = None,
    *,
    confidence: float = 0.95,
    **funding: Any,
) -> Bias:
    """Whether grades differ `by` a column. It changes no ranking and no decision.

    For a column of the proposal, each group is set against the others. A column of the vote, such
    as a tie to the applicant, is judged within proposals. With `places` or other options of `fund`,
    it also gives the gap in the chance of funding, or whose group `adjust` would change.
    The intervals hold together with the chance `confidence`, and a false alarm has the rest.

    >>> ranking.bias(by="gender", places="30%")
    """
    if not (isinstance(confidence, Real) and 0.5 <= confidence < 1):
        raise InputError(f"{option('confidence')} is a chance, such as 0.95, not {confidence!r}.")
    name, texts = _column(ranking.data, str(by))
    decisions: list[Funding] = []
    if places is not None or funding.keys() - {"allow_unconverged"}:
        decision = ranking.fund(places, **funding)
        decisions = list(decision.values()) if isinstance(decision, Mapping) else [decision]
    if texts is None:
        return _of_votes(ranking, name, decisions, confidence, funding)
    return _of_proposals(ranking, name, texts, decisions, confidence)


def _column(votes: Votes, by: str) -> tuple[str, list[str] | None]:
    """Its name, and each proposal's value; None if it varies between a proposal's votes."""
    of_units = pd.concat([votes.units.labels.iloc[:, 1:], votes.units.info], axis=1)
    known = {fold(name): name for name in (*votes.columns, *map(str, of_units))}
    if (name := known.get(fold(by))) is None:
        others = f" There are {quoted(list(known.values()), 30)}." if known else ""
        raise InputError(
            f"There is no column of groups named {quote(by)}.{others}{nearest(by, known.values())} "
            f"It can be a column of the votes, or of a table joined with {option('info')}."
        )
    if name in of_units:
        return name, column_texts(of_units, name, "by")
    column = votes.columns[name]
    each = pd.Series(column.values).groupby(votes.proposal)
    if (each.nunique() > 1).any():
        return name, None
    codes = each.first().tolist()
    return name, [column.levels[int(c)] if column.levels and c == c else text_of(c) for c in codes]


def _of_proposals(
    ranking: "PanelRanking | PanelRankings",
    name: str,
    texts: list[str],
    decisions: list[Funding],
    level: float,
) -> Bias:
    votes, keys = ranking.data, pd.Series(map(fold, texts))
    spelled = pd.Series(texts).groupby(keys).min().drop("", errors="ignore")
    group, groups = spelled.index.get_indexer(pd.Index(keys)), len(spelled)  # -1 for a blank
    if not 2 <= groups <= min(MOST_GROUPS, len(texts) // 2):
        raise InputError(
            f"The column {quote(name)} has {counted(groups, 'value')} for "
            f"{counted(len(texts), 'proposal')}. The audit compares 2 to {MOST_GROUPS} groups, "
            "of two proposals or more on average. Merge values into groups in the info table."
        )
    design, of_panels = _design(group, groups, votes.panel)
    sizes, assessor = np.bincount(group[group >= 0]), votes.assessor
    if isinstance(ranking, Mapping):  # a label need not be one person in two such panels
        assessor = np.unique(
            assessor + len(votes.assessors) * votes.panel[votes.proposal], return_inverse=True
        )[1]
    gaps = grade_gaps(votes.grade, votes.proposal, assessor, design, sizes, level)
    table = pd.DataFrame({"value": spelled.to_numpy(), "proposals": sizes, **_gaps("gap", gaps)})
    table.insert(2, "mean_grade", _means(_means(votes.grade, votes.proposal), group))
    table["stands_out"] = gaps.low * gaps.high > 0

    meaning = (
        f"gap is each group's grade less that of the others, where {votes.scale.best} is best. It "
        f"allows for each assessor's leniency{of_panels}. {_holding(level, groups > 2)}"
    )
    sentences = [*_verdict(table, table["value"] + f" in {name}", votes, "the others"), meaning]
    if decisions:
        chance = pd.concat([_chances(ranking, own) for own in decisions])
        chance = chance[group[chance.index] >= 0]
        table["chance"] = chance.groupby(group[chance.index]).mean()
        found = chance_gaps(chance.to_numpy(), group[chance.index], groups, level)
        table = table.assign(**_gaps("chance_gap", found))
        sentences.append(
            "chance is a group's mean chance of funding under the whole decision, without the "
            "withdrawn and prefunded, and chance_gap is that less the others'."
        )
    else:
        sentences.append("For the gap in the chance of funding, give places (--fund) or a budget.")
    if blank := int(np.sum(group < 0)):
        sentences.append(f"Left out, for having no {name}: {counted(blank, 'proposal')}.")
    return Bias(ranking, table, (*sentences, NO_PROOF, *ranking.warnings))


def _design(group: Ints, groups: int, panel: Ints) -> tuple[Floats, str]:
    """Groups are compared within panels, unless the groups are made of whole panels."""
    own = np.eye(groups + 1)[group][:, : groups + (group < 0).any()]
    both = np.column_stack([own, np.eye(panel.max() + 1)[panel][:, 1:]])
    if panel.max() and np.linalg.matrix_rank(both) == both.shape[1] < len(both) - 1:
        return both, " and for each panel's level"
    return own, ", but not for the panels' levels, which go with the groups" * bool(panel.max())


def _chances(ranking: "PanelRanking | PanelRankings", decision: Funding) -> "pd.Series[float]":
    """Indexed by the rows of the whole call."""
    chance = decision._table["chance"]
    if isinstance(ranking, Mapping):
        members = np.flatnonzero(ranking.data.units.labels["panel"] == decision.panel)
        return chance.set_axis(members[chance.index])
    return chance


def _of_votes(
    ranking: "PanelRanking | PanelRankings",
    name: str,
    decisions: list[Funding],
    level: float,
    funding: Mapping[str, Any],
) -> Bias:
    """Each fit is made again, with the column adjusted for if it was not, and without if it was."""
    if lacking := int(np.isnan(ranking.data.columns[name].values).sum()):
        raise InputError(
            f"The column {quote(name)} has no value for {counted(lacking, 'vote')}. Fill it in, "
            "or give those a value of their own, such as 'unknown'."
        )
    fits = list(ranking.items()) if isinstance(ranking, Mapping) else [("", ranking)]
    draws: dict[tuple[str | None, str], Floats] = {}
    adjusted, changes, skipped = name in ranking.data.adjust, [], []
    for panel, fit in fits:
        if not isinstance(fit.spec, PanelSpec):
            raise InputError("A column of the vote is audited by adjusting the built-in model.")
        terms = replace(fit.data, adjust=(name,)).terms
        if not terms.within.any() or np.ptp(fit.data.grade) == 0:
            skipped.append(panel or "the call")
            continue
        columns = tuple(own for own in fit.data.adjust if own != name) + (name,) * (not adjusted)
        votes = replace(fit.data, adjust=columns)
        votes.terms.check(votes.account.source, "proposal")
        other = fit.refit(votes, fit.spec, quiet=True)
        other.require_converged(funding.get("allow_unconverged", False))
        found = (fit if adjusted else other).coefficient_draws()
        draws |= {(panel or None, term): found[term] for term in terms.names}
        if own := [decision for decision in decisions if decision.ranking is fit]:
            changes.append(moved_by(own, other, np.arange(len(votes.units)), funding.get("cap"))[1])
    if not draws:
        raise InputError(f"Within proposals, either {quote(name)} or the grade never varies.")

    miss = (1 - level) / 2 / len(draws)
    gaps = Gaps(*np.array([np.quantile(own, [0.5, miss, 1 - miss]) for own in draws.values()]).T)
    table = pd.DataFrame(list(draws), columns=["panel", "term"]).dropna(axis="columns")
    labels = table["term"] + (" in panel " + table["panel"] if "panel" in table else "")
    table = table.assign(**_gaps("gap", gaps), stands_out=gaps.low * gaps.high > 0)
    sentences = [
        *_verdict(table, labels, ranking.data, "other votes on the same proposals"),
        *dict.fromkeys(line for _, fit in fits for line in fit._latent_scale),
        f"gap is what {ranking.data.columns[name].describe(name)} adds to a grade, where "
        f"{ranking.data.scale.best} is best. It compares votes on the same proposal, so the "
        f"proposals' quality cannot explain it. {_holding(level, len(draws) > 1)}",
        *([f"Not audited, since nothing varies there: {listing(skipped)}."] if skipped else []),
    ]
    moved = (
        pd.concat(changes, ignore_index=True).drop(columns="was_borderline") if changes else None
    )
    return Bias(ranking, table, (*sentences, _of_changes(moved, name, adjusted)), moved)


def _of_changes(moved: pd.DataFrame | None, name: str, adjusted: bool) -> str:
    if adjusted:
        state, other = f"This fit adjusts for {name}.", "Without that"
    else:
        state = f"Nothing has been adjusted; to do so, fit again with {option('adjust')}."
        other = f"Adjusted for {name}"
    if moved is None:
        return f"{state} To see whose group that changes, give places (--fund) or a budget."
    firm, unsure = moved["proposal"][~moved["borderline"]].tolist(), moved["borderline"].sum()
    who = f"{counted(len(firm), 'proposal')} ({listing(firm)})" if firm else "no proposal"
    close = f"; {unsure:,} would be too close to call" * bool(unsure)
    return f"{state} {other}, the outcome of {who} would change{close}."


def _verdict(table: pd.DataFrame, labels: "pd.Series[str]", votes: Votes, others: str) -> list[str]:
    sentences = []
    for row in table.index[table["stands_out"]]:
        gap, *ends = table.loc[row, ["gap", "gap_low", "gap_high"]]
        low, high = sorted(map(abs, ends))
        way = "better" if (gap > 0) == (votes.scale.best == "high") else "worse"
        sentences.append(
            f"{labels[row]}: graded {abs(gap):.2f} {way} than {others} ({low:.2f} to {high:.2f})."
        )
    return sentences or ["No gap in grades is larger than chance could explain."]


def _holding(level: float, several: bool) -> str:
    return f"The intervals are at {100 * level:g}%{', taken together' * several}."


def _gaps(name: str, gaps: Gaps) -> dict[str, Floats]:
    return {name: gaps.gap, f"{name}_low": gaps.low, f"{name}_high": gaps.high}


def _means(values: Floats, group: Ints) -> Floats:
    known = group >= 0
    return np.asarray(np.bincount(group[known], values[known]) / np.bincount(group[known]))
