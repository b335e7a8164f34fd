"""What each rule, and plain averages, would do with the same places."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ermodel.arrays import Floats, Ints
from ermodel.decisions.chances import by_order
from ermodel.decisions.contests import Contest, Offer
from ermodel.decisions.places import Places
from ermodel.decisions.rules import Rule, fund_places
from ermodel.results.checks.base import Check
from ermodel.results.decisions.sentences import set_aside
from ermodel.text.wording import counted

if TYPE_CHECKING:
    from ermodel.results.families.separate import AnyRanking
    from ermodel.results.ranking import Ranking


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Check):
    """A row for each rule: its groups, and how many of the true best it is expected to fund.

    With a line for each panel, the figures are summed over the lines.
    """

    title, plot_kind = "Rules compared", "rules"

    places: int


def compare_rules(
    ranking: "AnyRanking",
    places: Places | Mapping[str, Places],
    *,
    interval: float = 0.5,
    withdraw: object = (),
    prefunded: object = (),
    reinstate: object = (),
    per_panel: bool = False,
    cap: float | None = None,
    allow_unconverged: bool = False,
) -> Comparison:
    """What each rule, and plain averages, would do with these places. Options as in `fund`."""
    offer = Offer(places, None, None, withdraw, prefunded, per_panel, reinstate)
    rule = Rule(interval=interval, cap=cap)
    ranking.require_converged(allow_unconverged)
    lines = ranking._lines(offer)
    each = pd.concat([_one_line(*line, rule) for line in lines])
    table = each.groupby("rule", sort=False, as_index=False).sum()
    notes = [sentence for contest, *_ in lines for sentence in set_aside(contest)]
    places = sum(contest.places_left for contest, *_ in lines)
    table = table.assign(converged=False) if ranking.warnings else table
    meaning = (
        f"Each rule gives out {counted(places, 'place')}. expected_top is how many of the true "
        f"top {places:,} it is expected to fund, if the model is right."
    )
    return Comparison(ranking, table, (meaning, *notes, *ranking.warnings), places)


def _one_line(contest: Contest, fit: "Ranking", rows: Ints, rule: Rule) -> pd.DataFrame:
    approximations, places = fit.approximations.among(rows), contest.places_left
    rules = {
        "interval": rule,
        "interval on effects": replace(rule, on="effect"),
        "probability": Rule("probability", cap=rule.cap),
        "merit": replace(rule, rule="merit"),
    }
    settled = {name: fund_places(approximations, places, own) for name, own in rules.items()}
    p_top = settled["probability"].groups.chance
    averages = (
        fit.tabulate(rows, approximations.table.ranks, {})["rank_raw"].sort_index().to_numpy()
    )
    chances = {name: outcome.groups.chance for name, outcome in settled.items()}
    chances["averages"] = by_order(averages, places)
    return pd.DataFrame([{"rule": name, **_figures(own, p_top)} for name, own in chances.items()])


def _figures(chance: Floats, p_top: Floats) -> dict[str, float]:
    funded, rejected = int(np.sum(chance == 1)), int(np.sum(chance == 0))
    return {
        "funded": funded,
        "lottery": len(chance) - funded - rejected,
        "lottery_places": round(chance.sum()) - funded,
        "rejected": rejected,
        "expected_top": float(chance @ p_top),
    }
