"""What a call will come to, for each number of reviews."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ermodel.planning.forecast import FIRST_REVIEWS, Calls, round_sizes
from ermodel.results.plans.base import Plan
from ermodel.results.workbook import Workbook
from ermodel.storage.spreadsheets import Sheets
from ermodel.text.columns import Style
from ermodel.text.wording import counted

HEADINGS = {
    "reviews": Style("Reviews a proposal", "{:,}", "on average"),
    "plan": Style("Plan", meaning="even: the same for all. rounds: more for those near the line"),
    "total_reviews": Style("Reviews in all", "{:,}"),
    "wrong_awards": Style(
        "Wrong awards", "{:.1f}", "those above the line that do not belong there"
    ),
    "mcse": Style("Simulation's error", "{:.2f}", "the standard error of the wrong awards"),
    "lottery": Style("In the lottery", "{:.1f}", "how many proposals it would hold"),
    "by_round": Style("Reviews in each round"),
}


@dataclass(frozen=True, eq=False, repr=False)
class CallPlan(Plan):
    """A row for each number of `reviews` a proposal and each `plan`, even or in rounds."""

    title, plot_kind = "Plan of a call", "forecast"

    reliability: float  # of one review
    _background: tuple[str, ...]

    @property
    def background(self) -> list[str]:
        return list(self._background)

    @property
    def _sheets(self) -> Sheets:
        return Workbook(self, own=HEADINGS).sheets([])


def call_plan(
    proposals: int,
    places: int,
    reliability: float,
    origin: str,
    reviews: Sequence[int],
    rounds: int,
    interval: float,
    seed: int,
) -> CallPlan:
    unread = Calls.unread(proposals, places, 1 / reliability - 1, np.random.default_rng(seed))
    rows: list[dict[str, Any]] = []
    for each in reviews:
        for plan, count in {"even": 1, "rounds": rounds}.items():
            sizes = round_sizes(proposals, each, count)
            calls = unread.in_rounds(sizes, np.random.default_rng([seed, 1]))
            wrong = calls.wrong_awards()
            rows.append(
                {
                    "reviews": each,
                    "plan": plan,
                    "total_reviews": sum(sizes),
                    "wrong_awards": wrong.mean(),
                    "mcse": wrong.std(ddof=1) / np.sqrt(len(wrong)),
                    "lottery": calls.lottery(interval).mean(),
                    "by_round": " + ".join(map(str, sizes)),
                }
            )
    table = pd.DataFrame(rows)
    background = (
        f"{counted(places, 'place')} for {counted(proposals, 'proposal')}.",
        f"One review has a reliability of {reliability:.2f}, {origin}.",
        f"Means of {len(unread.quality):,} simulated calls.",
    )
    sentences = (
        *_saving(table),
        "wrong_awards is how many of those ranked above the line do not truly belong there, and "
        f"lottery is how many would be in the lottery, with {interval:.0%} intervals.",
        f"In rounds, every proposal first gets {FIRST_REVIEWS} reviews, and next_reviews "
        "(ermodel next) shares out each later round.",
    )
    return CallPlan(table, sentences, reliability, background)


def _saving(table: pd.DataFrame) -> list[str]:
    """The fewest reviews in rounds that do as well as the most that are spread evenly."""
    even = table[table["plan"] == "even"].iloc[-1]
    match = table[
        (table["wrong_awards"] <= even["wrong_awards"]) & (table["reviews"] < even["reviews"])
    ]
    return [
        f"{row.reviews} reviews a proposal in rounds ({row.total_reviews:,} in all) make no more "
        f"wrong awards than {even['reviews']} for each ({even['total_reviews']:,} in all)."
        for row in match[match["plan"] == "rounds"].iloc[:1].itertuples()
    ]
