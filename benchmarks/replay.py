"""Replay the SNSF's real votes, spread evenly and planned in rounds.

python -m benchmarks.replay PATH/snsf_mint_2020.csv [REPLAYS]
"""

import sys

import numpy as np
import pandas as pd

import ermodel as er
from ermodel.planning.forecast import round_sizes
from ermodel.studies.planning import QUICK, Panel
from ermodel.studies.scoring import among_top

GRADES = {"A": 6, "AB": 5, "B": 4, "BC": 3, "C": 2, "D": 1}
OPTIONS = {"best": "high", "scale": "1-6", "panel_gaps": "keep"}


def replays(path, count):
    """For each replay and plan, the awards that differ from those of all the votes."""
    votes = pd.read_csv(path).assign(grade=lambda own: own["grade"].map(GRADES)).dropna()
    places = int(votes.groupby("proposal")["awarded"].first().sum())
    votes["assessor"] = votes["panel"] + " " + votes["assessor"]  # each panel numbers its own
    votes = votes.drop(columns="awarded")
    panel = Panel(votes, OPTIONS | QUICK)
    # Only a vote that was really cast can be asked for, so every other pair is a conflict.
    proposals, seats = (votes[["panel", own]].drop_duplicates() for own in ("proposal", "assessor"))
    every = proposals.merge(seats).merge(votes, how="left")
    who = {"assessors": seats, "conflicts": every[every["grade"].isna()]}
    cast = votes["proposal"].value_counts()[proposals["proposal"]].to_numpy()

    def awards(fit):
        return among_top(-fit.approximations.table.ranks.mean, places)

    whole = panel.fit([votes])
    averages = votes.groupby("proposal")["grade"].mean()[whole.data.units.names].to_numpy()
    yardsticks = {"model": awards(whole), "averages": among_top(averages, places)}
    sizes = round_sizes(len(proposals), 3, 3)
    for seed in range(count):
        needs = {each: proposals.assign(reviews=np.minimum(cast, each)) for each in (2, 3, 6)}
        sheets = {each: er.assign(own, **who, seed=seed).table for each, own in needs.items()}
        fits = {f"{each} each": panel.fit([sheet]) for each, sheet in sheets.items()}
        first = fits.pop("2 each")
        fits["3 in rounds"] = panel.go_on(sheets[2], first, places, sizes[1:], seed=seed, **who)
        yield {
            (name, plan): places - float(awards(fit) @ right)
            for name, right in yardsticks.items()
            for plan, fit in fits.items()
        }


if __name__ == "__main__":
    table = pd.DataFrame(replays(sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 30))
    for name in ("model", "averages"):
        table[name, "3 in rounds less 6 each"] = table[name, "3 in rounds"] - table[name, "6 each"]
    print(table.agg(["mean", "sem", "count"]).T.round(2))
