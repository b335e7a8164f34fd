"""Planning a call before it has any votes."""

from collections.abc import Iterable, Mapping
from numbers import Real
from os import PathLike
from typing import Any, cast

import numpy as np

from ermodel.api.saved import load as load_fit
from ermodel.decisions.places import Places, count_places
from ermodel.decisions.rules import Rule
from ermodel.errors import InputError
from ermodel.families.panel.pairs import Pairs
from ermodel.planning.evidence import prior_worth, unknown_shares
from ermodel.reading.staffing import read_list
from ermodel.results.families.separate import AnyRanking
from ermodel.results.plans.assignment import Assignment, assignment
from ermodel.results.plans.forecast import CallPlan, call_plan
from ermodel.results.plans.staff import Staff
from ermodel.storage.staging import Location
from ermodel.tables import Units, Votes
from ermodel.tables.options import whole
from ermodel.text.wording import option

MOST_PROPOSALS, MOST_REVIEWS, MOST_ROUNDS = 100_000, 50, 10


def plan_call(
    fit: AnyRanking | Location | None = None,
    *,
    places: Places,
    proposals: int | None = None,
    reliability: float | None = None,
    reviews: int | Iterable[int] = range(2, 9),
    rounds: int = 3,
    interval: float = 0.5,
    seed: int = 2022,
    allow_unconverged: bool = False,
) -> CallPlan:
    """Forecast the wrong awards and the lottery for each number of `reviews` a proposal.

    Each is forecast spread evenly, and planned in so many `rounds`. The noise is that of `fit`, an
    earlier call's ranking or saved fit, which also gives the number of `proposals` by default. Or
    state the `reliability` of one review: the share of a grade's variance that is the proposal's.

    >>> plan_call(proposals=200, places="20%", reliability=0.6)
    >>> plan_call("results-2024", places=40)
    """
    if (fit is None) == (reliability is None):
        raise InputError(f"Give either an earlier call's fit, or {option('reliability')}.")
    origin = "as stated"
    if fit is not None:
        ranking = load_fit(fit, quiet=True) if isinstance(fit, str | PathLike) else fit
        if not isinstance(getattr(ranking, "data", None), Votes):
            raise InputError("fit must be the ranking of a grant call, or the path of a saved one.")
        ranking.require_converged(allow_unconverged)
        reliability, origin = reliability_of(ranking), "as in the earlier call"
        proposals = len(ranking.data.units) if proposals is None else proposals
    if not (isinstance(reliability, Real) and 0 < reliability < 1):
        raise InputError(
            f"{option('reliability')} must be between 0 and 1, such as 0.6, not {reliability!r}."
        )
    proposals = whole("proposals", proposals, 2, MOST_PROPOSALS)
    if (count := count_places(places, proposals)) in (0, proposals):
        raise InputError(f"With {count:,} places for {proposals:,}, no review changes anything.")
    listed = list(reviews) if isinstance(reviews, Iterable) else [reviews]
    each = sorted({whole("reviews", own, 1, MOST_REVIEWS) for own in listed or [listed]})
    terms = whole("rounds", rounds, 2, MOST_ROUNDS), Rule(interval=interval).interval
    return call_plan(
        proposals, count, float(reliability), origin, each, *terms, whole("seed", seed, 0)
    )


def reliability_of(ranking: AnyRanking) -> float:
    """That of one review, from how much the call's reviews have narrowed each effect."""
    unknown, readers = [], []
    for own in ranking.values() if isinstance(ranking, Mapping) else [ranking]:
        if own._why_all_alike():
            raise InputError(f"In that call all proposals tie. State a {option('reliability')}.")
        unknown.append(unknown_shares(own.approximations.rounds(0)[0]))
        readers.append(np.bincount(Pairs(cast(Votes, own.data)).proposal))
    return 1 / (1 + prior_worth(np.concatenate(unknown), np.concatenate(readers)))


def assign(
    proposals: Any,
    assessors: Any,
    reviews: int = 3,
    *,
    load: int | None = None,
    conflicts: Any = None,
    expertise: Any = None,
    seed: int = 2022,
) -> Assignment:
    """Choose who reads what, so that each proposal has so many `reviews`.

    `proposals` and `assessors` are tables, lists of labels, or counts. A table of proposals may
    have the columns `reviews` and `panel`, and one of assessors `load` and `panel`. `load` is the
    most reviews for an assessor with none of their own; without any, loads are even. `conflicts`
    lists the pairs of a proposal and an assessor that are ruled out, and `expertise` scores pairs,
    with higher as better. docs/planning.md has the forms that they take.

    >>> assign("proposals.csv", "assessors.csv", 2, conflicts="conflicts.csv").write("round1.xlsx")
    """
    listed = read_list(proposals, "proposal", "reviews")
    needs = listed.pop("reviews").fillna(whole("reviews", reviews, 1)).to_numpy(dtype=int)
    seats = read_list(assessors, "assessor", "load")
    return assignment(Staff(Units(listed), seats, load, conflicts, expertise), needs, seed)
