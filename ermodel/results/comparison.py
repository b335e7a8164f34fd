"""What each rule, and plain averages, would do with the same places."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ermodel.arrays import Floats, Ints
from ermodel.decisions.chances import by_order
from ermodel.decisions.contests import Contest
from ermodel.decisions.rules import Rule, fund_places
from ermodel.results.check import Check
from ermodel.results.fit import Fit
from ermodel.results.sentences import set_aside
from ermodel.text.wording import counted


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Check):
    """A row for each rule: its groups, and how many of the true best it is expected to fund."""

    title = "Rules compared"

    places: int


def compare(ranking: Any, lines: list[tuple[Contest, Fit, Ints]], rule: Rule) -> Comparison:
    """The figures are summed over the lines."""
    each = pd.concat([_one_line(*line, rule) for line in lines])
    table = each.groupby("rule", sort=False, as_index=False).sum()
    unconverged = [str(fit.diagnostics) for _, fit, _ in lines if not fit.diagnostics.converged]
    notes = [sentence for contest, *_ in lines for sentence in set_aside(contest)]
    places = sum(contest.places_left for contest, *_ in lines)
    table = table.assign(converged=False) if unconverged else table
    meaning = (
        f"Each rule gives out {counted(places, 'place')}. expected_top is how many of the true "
        f"top {places:,} it is expected to fund, if the model is right."
    )
    return Comparison(ranking, table, (meaning, *notes, *dict.fromkeys(unconverged)), places)


def _one_line(contest: Contest, fit: Fit, rows: Ints, rule: Rule) -> pd.DataFrame:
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
