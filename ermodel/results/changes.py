"""Which groups change when a call is fitted again in another way."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import compress, groupby
from typing import Any

import numpy as np
import pandas as pd

from ermodel.arrays import Ints
from ermodel.checks.alternatives import without
from ermodel.errors import InputError, NotConvergedError
from ermodel.families.base import Spec
from ermodel.progress import progress
from ermodel.results.check import Check
from ermodel.results.doubts import Moves, reversed_names
from ermodel.results.fit import Fit
from ermodel.results.funded import Funding, decide
from ermodel.sampling.posterior import sample
from ermodel.tables import Votes
from ermodel.text.wording import counted, listing

REFIT_CAP = 20_000  # independent draws that a refit spends on settling, unless `cap` is given
NOTABLE = 0.1  # the change of chance that counts under the rule probability, which has no line
OUTCOMES = ("group", "chance", "er")


@dataclass(frozen=True)
class Case:
    """One refit. `make` gives its votes, the rows of the proposals in them, and its model."""

    name: str
    decisions: list[Funding]  # all on one fit
    make: Callable[[], tuple[Votes, Ints, Spec]]
    panel: str | None = None  # if it is ranked separately


@dataclass(frozen=True, eq=False, repr=False)
class Changes(Check):
    """A row for each proposal that a refit moves, or may move if the row is `borderline`."""

    _refits: pd.DataFrame

    @property
    def refits(self) -> pd.DataFrame:
        """A row for each refit: how many proposals changed, or why it could not be compared."""
        return self._refits.copy()

    def _shown(self) -> list[pd.DataFrame]:
        refits = self._refits if self._refits["note"].any() else self._refits.drop(columns="note")
        return [refits, self._rows]


def refitted(
    cases: list[Case], subject: str, cap: float | None, insist: bool
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The tables of changes and of refits, whose first column is `subject`."""
    changes, refits = [], []
    with progress(not cases[0].decisions[0].ranking.settings.quiet) as report:
        for done, case in enumerate(cases):
            report(f"Fitting again, {done + 1} of {len(cases)}", done / len(cases))
            moved, figures = _outcome(case, cap, insist)
            moved.insert(0, subject, case.name)
            changes.append(moved)
            refits.append({subject: case.name, **({"panel": case.panel} if case.panel else {})})
            refits[-1] |= figures
    table = pd.concat([own for own in changes if len(own)] or changes[:1], ignore_index=True)
    table = table.drop(columns="was_borderline")
    return table, pd.DataFrame(refits).astype({"changed": "Int64", "borderline": "Int64"})


def tried_without_reversed(decisions: list[Funding]) -> list[Funding]:
    """The decisions, each with what it would be without any assessor whose scale looks reversed."""
    return [
        tried
        for _, on_one_fit in groupby(decisions, lambda decision: decision.ranking)
        for tried in _tried_without_reversed(list(on_one_fit))
    ]


def _tried_without_reversed(decisions: list[Funding]) -> list[Funding]:
    fit = decisions[0].ranking
    votes, names = fit.data, reversed_names(fit.data)
    if not (isinstance(votes, Votes) and names) or fit.posterior.model.final:
        return decisions
    case = Case("", decisions, lambda: (*without(votes, *names), fit.spec))
    moved, figures = _outcome(case, None, insist=False)
    if figures["changed"] is None:
        return decisions

    def moves(decision: Funding) -> Moves:
        own = moved[moved.index.isin(decision._rows)]
        return Moves(tuple(own["proposal"][~own["borderline"]]), int(own["borderline"].sum()))

    return [replace(decision, _without_reversed=moves(decision)) for decision in decisions]


def sentences(changes: pd.DataFrame, refits: pd.DataFrame, rule: str, when: str) -> list[str]:
    """What the two tables come to. `when` says which refits there were."""
    firm, labels = changes[~changes["borderline"]], ["proposal", "panel"]
    moved = len(firm.filter(labels).drop_duplicates())
    unsure = len(changes.filter(labels).drop_duplicates()) - moved
    what = f"a chance that moves by {NOTABLE} or more" if rule == "probability" else "another group"
    skipped = refits[refits["changed"].isna()]
    lines = []
    if len(skipped) < len(refits):
        who = counted(moved, "proposal") if moved else "no proposal"
        lines.append(f"{when}, {who} {'get' if moved > 1 else 'gets'} {what}.")
    if changes["borderline"].any():
        more = f" They add {counted(unsure, 'proposal')}." if unsure else ""
        lines.append(
            "Borderline rows are too close to the line to call, and are not counted as changes."
            f"{more} A higher cap (--cap) settles more of them."
        )
    if (changes["new_group"] == "unranked").any():
        lines.append("A proposal left with no vote is unranked, and the others share the places.")
    if len(skipped):
        names = listing(list(dict.fromkeys(skipped.iloc[:, 0])))
        lines.append(f"Not compared, for the reason in each note: {names}.")
    return lines


def _outcome(case: Case, cap: float | None, insist: bool) -> tuple[pd.DataFrame, dict[str, Any]]:
    fitted = case.decisions[0].ranking
    try:
        votes, kept, spec = case.make()
        settings = replace(fitted.settings, initial_values=(), quiet=True)
        fit = Fit(votes, spec, sample(spec.build(votes), settings))
        fit.require_converged(insist)
    except (InputError, NotConvergedError) as error:
        why = str(error if isinstance(error, InputError) else fit.diagnostics)
        nothing = _side_by_side(case.decisions[0], case.decisions[0]._table)[:0]
        return nothing, {"changed": None, "borderline": None, "er_shift": np.nan, "note": why}
    both = pd.concat([_side_by_side(own, _again(own, fit, kept, cap)) for own in case.decisions])
    moved = _moved(both, case.decisions[0].terms["rule"])
    return moved, {
        "changed": (~moved["borderline"]).sum(),
        "borderline": moved["borderline"].sum(),
        "er_shift": (both["new_er"] - both["er"]).abs().max(),
        "note": "" if fit.diagnostics.converged else str(fit.diagnostics),
    }


def _again(decision: Funding, fit: Fit, kept: Ints, cap: float | None) -> pd.DataFrame:
    """The same decision on another fit, indexed by the rows of the first."""
    contest, stays = decision._contest, np.isin(decision._rows, kept)
    if not stays.any():
        return decision._table[:0]
    contest = replace(
        contest,
        rows=contest.rows[stays],
        places=contest.places and min(contest.places, int(stays.sum()) + len(contest.prefunded)),
        costs=list(compress(contest.costs, stays)),
    )
    usual = min(REFIT_CAP, fit.posterior.stream.cap(len(stays)))
    rule = replace(decision._rule, cap=cap or usual)
    table = decide(contest, fit, np.searchsorted(kept, decision._rows[stays]), rule, None)._table
    return table.set_axis(kept[table.index])


def _side_by_side(decision: Funding, new: pd.DataFrame) -> pd.DataFrame:
    old, labels = decision._table, decision.ranking.data.units.labels
    ranked = old.index.isin(new.index)
    both = labels.loc[old.index]
    for name in OUTCOMES:
        both = both.assign(**{name: old[name], f"new_{name}": new[name]})
    return both.assign(
        new_group=both["new_group"].where(ranked, "unranked"),
        borderline=old.index.isin(new.index[new["borderline"]]),
        was_borderline=old["borderline"] & ranked,
    )


def _moved(both: pd.DataFrame, rule: str) -> pd.DataFrame:
    """A difference counts only where both decisions are settled; otherwise it may be noise."""
    if rule == "probability":  # its chances are far more precise than `NOTABLE`
        differs = ~((both["new_chance"] - both["chance"]).abs() < NOTABLE)
        return both[differs].assign(borderline=False)
    shown = (both["group"] != both["new_group"]) | both["borderline"]
    unsettled = both["borderline"] | both["was_borderline"]
    return both.assign(borderline=unsettled)[shown]
