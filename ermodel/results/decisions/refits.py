"""A funding decision made again on another fit, and whose outcome that changes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import compress, groupby
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ermodel.arrays import Ints
from ermodel.checks.alternatives import without
from ermodel.errors import InputError, NotConvergedError
from ermodel.families.base import Spec
from ermodel.results.decisions.funding import Funding, decide
from ermodel.results.doubts import Moves, reversed_names
from ermodel.tables import Votes

if TYPE_CHECKING:
    from ermodel.results.ranking import Ranking

REFIT_CAP = 20_000  # independent draws that a refit spends on settling, unless `cap` is given
NOTABLE = 0.1  # the change of chance that counts under the rule probability, which has no line
OUTCOMES = ("group", "chance", "er")


@dataclass(frozen=True)
class Refit:
    """`make` gives the new votes, which of the old proposals they cover, and the new model."""

    name: str
    decisions: list[Funding]  # all on one fit
    make: Callable[[], tuple[Votes, Ints, Spec]]
    panel: str | None = None  # if it is ranked separately


def tried_without_reversed(decisions: list[Funding]) -> list[Funding]:
    """The decisions, each with what it would be without any assessor whose scale looks reversed."""
    return [
        tried
        for _, on_one_fit in groupby(decisions, lambda decision: decision.ranking)
        for tried in _tried_without_reversed(list(on_one_fit))
    ]


def _tried_without_reversed(decisions: list[Funding]) -> list[Funding]:
    fit = decisions[0].ranking
    votes, loaded = fit.data, fit.posterior.model.final  # without its code, it cannot be fitted
    if loaded or not (isinstance(votes, Votes) and (names := reversed_names(votes))):
        return decisions
    refit = Refit("", decisions, lambda: (*without(votes, *names), fit.spec))
    moved, figures = outcome(refit, None, insist=False)
    if figures["changed"] is None:
        return decisions

    def moves(decision: Funding) -> Moves:
        own = moved[moved.index.isin(decision._rows)]
        return Moves(tuple(own["proposal"][~own["borderline"]]), int(own["borderline"].sum()))

    return [replace(decision, _without_reversed=moves(decision)) for decision in decisions]


def outcome(refit: Refit, cap: float | None, insist: bool) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The proposals that the refit moves, and its row in the table of refits."""
    fitted = refit.decisions[0].ranking
    try:
        votes, kept, spec = refit.make()
        fit = fitted.refit(votes, spec, quiet=True)
        fit.require_converged(insist)
    except (InputError, NotConvergedError) as error:
        why = str(error if isinstance(error, InputError) else fit.diagnostics)
        nothing = _side_by_side(refit.decisions[0], refit.decisions[0]._ranked)[:0]
        return nothing, {"changed": None, "borderline": None, "er_shift": np.nan, "note": why}
    both, moved = moved_by(refit.decisions, fit, kept, cap)
    return moved, {
        "changed": (~moved["borderline"]).sum(),
        "borderline": moved["borderline"].sum(),
        "er_shift": (both["new_er"] - both["er"]).abs().max(),
        "note": "" if fit.diagnostics.converged else str(fit.diagnostics),
    }


def moved_by(
    decisions: list[Funding], fit: "Ranking", kept: Ints, cap: float | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each proposal's outcome in the decisions and on another fit; and those that differ."""
    both = pd.concat([_side_by_side(own, _again(own, fit, kept, cap)) for own in decisions])
    return both, _moved(both, decisions[0].terms["rule"])


def _again(decision: Funding, fit: "Ranking", kept: Ints, cap: float | None) -> pd.DataFrame:
    """The same decision on another fit, indexed by the rows of the first."""
    contest, stays = decision._contest, np.isin(decision._rows, kept)
    if not stays.any():
        return decision._ranked[:0]
    contest = replace(
        contest,
        rows=contest.rows[stays],
        places=contest.places and min(contest.places, int(stays.sum()) + len(contest.prefunded)),
        costs=list(compress(contest.costs, stays)),
    )
    usual = min(REFIT_CAP, fit.posterior.stream.cap(len(stays)))
    rule = replace(decision._rule, cap=cap or usual)
    table = decide(contest, fit, np.searchsorted(kept, decision._rows[stays]), rule, None)._ranked
    return table.set_axis(kept[table.index])


def _side_by_side(decision: Funding, new: pd.DataFrame) -> pd.DataFrame:
    old, labels = decision._ranked, decision.ranking.data.units.labels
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
