"""`ranking.next_reviews`: where more reviews, or more visits, would do most good."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Real
from os import PathLike
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pandas as pd

from ermodel.arrays import Floats, Ints
from ermodel.decisions.contests import Amount, Offer
from ermodel.decisions.places import Places
from ermodel.decisions.policy.request import requested
from ermodel.errors import InputError
from ermodel.families.panel.pairs import Pairs
from ermodel.planning.allocation import Doubt, allocate, gains, wrong_awards
from ermodel.planning.evidence import prior_worth
from ermodel.results.anonymity import Twins
from ermodel.results.plans.base import Plan
from ermodel.results.plans.lines import CHANCE, Lines
from ermodel.results.plans.readers import Readers
from ermodel.results.result import Derived
from ermodel.results.workbook import Workbook
from ermodel.storage.spreadsheets import Sheets
from ermodel.tables import Survey, Votes
from ermodel.tables.options import whole
from ermodel.text.columns import Style
from ermodel.text.wording import counted, listing, option

if TYPE_CHECKING:
    from ermodel.results.families.separate import AnyRanking
    from ermodel.results.ranking import Ranking

MOST_PER_UNIT = 100  # more reviews, on average


@dataclass(frozen=True, eq=False, repr=False)
class NextReviews(Derived, Plan):
    """How many more `reviews` each unit should get, most first, and their expected `gain`."""

    plot_kind = "reviews"

    ranking: "AnyRanking"
    wrong_now: float  # the wrong awards to expect if the call were decided today
    wrong_after: float  # and once these reviews are in
    _sheet: pd.DataFrame | None = None

    @property
    def title(self) -> str:
        return f"Next {_review(self.ranking.data.units.noun)}s"

    @property
    def sheet(self) -> pd.DataFrame | None:
        """A row for each review, to fill in and fit with the earlier votes; None for a survey."""
        return None if self._sheet is None else self._sheet.copy()

    @property
    def _shown(self) -> pd.DataFrame:
        own = self._rows.shape[1] - self.ranking.data.units.info.shape[1]
        return self._rows[self._rows["reviews"] > 0].iloc[:, :own]

    @property
    def _to_fill(self) -> pd.DataFrame | None:
        return self._sheet

    @property
    def _sheets(self) -> Sheets:
        own = {"p_top": CHANCE}
        if isinstance(self.ranking.data, Survey):
            own["p_top"] = replace(CHANCE, meaning="the chance of truly being among the best")
            own["reviews"] = Style("More visits", "{:,}", "how many more to make")
        return Workbook(self, self.ranking.data, own=own).sheets([])

    def _twin(self, twins: Twins) -> "NextReviews":
        if self._sheet is None:
            return self
        twin = twins.of(self.ranking)
        rows = self._rows.loc[:, :"new"].drop(columns="suggested")
        return replace(self, ranking=twin, _rows=rows, _sheet=None)


def next_reviews(
    ranking: "AnyRanking",
    places: Places | Mapping[str, Places] | None = None,
    *,
    reviews: int,
    most: int | None = None,
    budget: Amount | Mapping[str, Amount] | None = None,
    cost: str | Mapping[str, Amount] | None = None,
    withdraw: object = (),
    prefunded: object = (),
    per_panel: bool = False,
    eligible: object = None,
    at_most: object = None,
    at_least: object = None,
    terms: str | PathLike[str] | None = None,
    assessors: Any = None,
    conflicts: Any = None,
    load: int | None = None,
    expertise: Any = None,
    seed: int = 2022,
    allow_unconverged: bool = False,
) -> NextReviews:
    """Share out so many more `reviews`, at `most` so many each, where they will do most good.

    The line is given as in `fund`. Readers are suggested from those who have voted in the
    proposal's panel, or from `assessors` alone; `conflicts`, `load` and `expertise` are as in
    `assign`. Nobody is suggested who has read the proposal, or has declared a conflict on it.

    >>> ranking.next_reviews("20%", reviews=150).write("round2.xlsx")
    """
    votes = cast(Votes, ranking.data)
    offer, _ = requested(
        terms,
        places=places,
        budget=budget,
        cost=cost,
        withdraw=withdraw,
        prefunded=prefunded,
        per_panel=per_panel,
        eligible=eligible,
        at_most=at_most,
        at_least=at_least,
    )
    lines = Lines.of(ranking, offer, allow_unconverged)
    readers = Readers(votes, assessors, conflicts, load, expertise)
    shares = _Shares.of(
        lines, np.bincount(Pairs(votes).proposal) * 1.0, reviews, most, readers.most
    )
    needs = np.bincount(lines.rows, shares.more, len(votes.units)).astype(int)
    sheet = readers.sheet(needs, seed)
    named = sheet["assessor"][sheet["assessor"] != ""].groupby(level=0)
    suggested = named.agg(", ".join).reindex(lines.rows, fill_value="").to_numpy()
    new = shares.more - named.size().reindex(lines.rows, fill_value=0).to_numpy()
    sentences = [*shares.sentences("wrong awards"), lines.policy_sentence]
    if offer.budget is not None:
        sentences.append("Under a budget, an award counts by its cost: one of average cost is 1.")
    if new.any():
        sentences.append(
            f"No known assessor is left for {counted(new.sum(), 'review')}, counted in the column "
            "new. Find someone, and put their name on the sheet."
        )
    if unread := votes.account.not_ranked:
        sentences.append(f"These have no vote yet, and need reviews besides: {listing(unread)}.")
    table = shares.table(suggested=suggested, new=new)
    return NextReviews(table, tuple(sentences), ranking, *shares.wrong, readers.as_read(sheet))


def next_visits(
    ranking: "Ranking",
    places: Places,
    *,
    reviews: int,
    most: int | None = None,
    effort: float | None = None,
    withdraw: object = (),
    allow_unconverged: bool = False,
) -> NextReviews:
    """Share out so many more visits, as `reviews`, so as best to find the top `places` sites.

    `effort` is that of one more visit. By default it is the usual visit's or, in a table of totals,
    1 or the least that a site has had.

    >>> ranking.next_reviews(5, reviews=40).table
    """
    survey = cast(Survey, ranking.data)
    if effort is None:
        by_visit = len(survey.effort) > len(survey.units)
        effort = float(np.median(survey.effort) if by_visit else survey.effort.min(initial=1))
    if not (isinstance(effort, Real) and 0 < effort < np.inf):
        raise InputError(f"{option('effort')} must be a number above zero, not {effort!r}.")
    lines = Lines.of(ranking, Offer(places, withdraw=withdraw), allow_unconverged)
    shares = _Shares.of(lines, np.bincount(survey.site, survey.effort) / effort, reviews, most)
    sentences = (
        *shares.sentences(f"wrong sites among the top {lines.each[0].room:,}"),
        f"Each visit is taken to have an effort of {effort:g}. If not, set {option('effort')}.",
    )
    return NextReviews(shares.table(), sentences, ranking, *shares.wrong)


def _review(noun: str) -> str:
    return "visit" if noun == "site" else "review"


@dataclass(frozen=True, eq=False)
class _Shares:
    lines: Lines
    more: Ints
    gain: Floats
    wrong: tuple[float, float]  # now, and afterwards

    @classmethod
    def of(
        cls, lines: Lines, seen: Floats, total: int, most: int | None, readers: Ints | None = None
    ) -> "_Shares":
        """`seen` and `readers` have a value for every unit: its reviews, and its cap."""
        total, seen = whole("reviews", total, 1), seen[lines.rows]
        if total > MOST_PER_UNIT * len(seen):
            raise InputError(f"{option('reviews')} can be at most {MOST_PER_UNIT * len(seen):,}.")
        limits = np.full(len(seen), total if most is None else whole("most", most, 1))
        limits = limits if readers is None else np.minimum(limits, readers[lines.rows])
        if limits.sum() < total:
            causes = [option("most")] * (most is not None)
            causes += ["those assessors' conflicts and earlier votes"] * (readers is not None)
            raise InputError(
                f"Only {limits.sum():,} more {_review(lines.units.noun)}s are possible, given "
                f"{' and '.join(causes)}. Ask for fewer than {total:,}."
            )
        # What a review tells depends on the level, so it is measured near the line.
        near, number = lines.chance * (1 - lines.chance) + 1e-9, lines.number
        priors = [
            prior_worth(line.unknown, seen[number == k], near[number == k])
            for k, line in enumerate(lines.each)
        ]
        stake = np.concatenate([line.stake for line in lines.each])
        doubt = Doubt(lines.chance, seen, np.array(priors)[number], stake, number)
        more = allocate(doubt, total, limits)
        wrong = np.array([wrong_awards(line.chance, line.stake, line.room) for line in lines.each])
        gain = gains(doubt, more, wrong)
        return cls(lines, more, gain, (float(wrong.sum()), float(wrong.sum() - gain.sum())))

    def table(self, **others: Any) -> pd.DataFrame:
        table = self.lines.table({"reviews": self.more, "gain": self.gain, **others})
        return table.sort_values("reviews", ascending=False, kind="stable")

    def sentences(self, errors: str) -> list[str]:
        (now, after), noun = self.wrong, self.lines.units.noun
        review = _review(noun)
        return [
            f"{counted(self.more.sum(), f'more {review}')} for {np.count_nonzero(self.more):,} of "
            f"{counted(len(self.more), noun)}, and at most {self.more.max():,} for one.",
            f"Expect {now:.2f} {errors} now, and about {after:.2f} afterwards. gain shares that "
            f"fall among the {noun}s.",
            *[f"That is next to nothing, so these {review}s are not needed."]
            * (now - after < 0.005),
        ]
