"""League tables: the time to converged, settled flags, against the textbook model under nutpie.

Usage: python benchmarks/leagues.py [settled] [slowest] [empirical] [UNITS ...]

With no argument all parts run, and `settled` takes 100 and 5000 units. Both contenders flag the
bottom tenth of the same simulated table, under the default centre and tails.
"""

import math
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from accuracy import league, league_table
from harness import ERMODEL, ROOT, describe_machine, race, run, target

from ermodel.studies.league import simulate_league

TEXTBOOK = [sys.executable, str(ROOT / "benchmarks" / "textbook_league.py")]
LIKELIHOODS = {"normal": "high", "binomial": "low", "poisson": "low"}
# Settling can take the textbook model many minutes, so it is stopped at a multiple of ermodel's
# time, though never in under so many seconds.
PATIENCE, LEAST_PATIENCE = 3, 15
TABLES = 400


def saved(table, folder):
    table.to_csv(path := Path(folder) / "table.csv", index=False)
    return str(path)


def write_table(folder, units, likelihood):
    sizes = (4, 400) if likelihood == "normal" else (20, 2000)
    return saved(simulate_league(units, sizes=sizes, likelihood=likelihood).table, folder)


def against_one_pass(title, path, likelihood, best, bottom):
    contenders = {
        "ermodel": [*ERMODEL, "league", path, "--best", best, "--bottom", str(bottom)],
        "one unchecked pass": [*TEXTBOOK, path, likelihood, best, "0"],
    }
    return race(title, contenders, repeats=1).values()


def settled(folder, sizes):
    for units, (likelihood, best) in product(sizes, LIKELIHOODS.items()):
        path, bottom = write_table(folder, units, likelihood), units // 10
        fast, _ = against_one_pass(f"{likelihood}, {units:,} units", path, likelihood, best, bottom)
        patience = max(PATIENCE * fast.seconds, LEAST_PATIENCE)
        slow = run([*TEXTBOOK, path, likelihood, best, str(bottom), str(patience)])
        ratio = slow.seconds / fast.seconds
        told = "stopped unfinished at" if "UNFINISHED" in slow.output else "settled at"
        target(f"at least 2x the textbook model, which was {told} {ratio:.1f}x", ratio >= 2)


def slowest(folder):
    """Of the tables that `accuracy.py` fits with many seeds; and a league of rare deaths."""

    def seconds(number):
        started = time.perf_counter()
        league(number)
        return time.perf_counter() - started

    league(0)  # for the imports
    number = max(range(50), key=seconds)
    likelihood, table = league_table(number)
    rng, expected = np.random.default_rng(0), np.geomspace(1, 32, 61)
    deaths = rng.poisson(expected * rng.lognormal(0, 0.2, 61))
    rare = pd.DataFrame({"unit": range(61), "events": deaths, "expected": expected})
    for title, own, form, bottom in [
        (f"The slowest of 50 tables: number {number}, {likelihood}", table, likelihood, 5),
        ("61 hospitals with 1 to 32 expected deaths", rare.assign(size=expected), "poisson", 10),
    ]:
        fast, slow = against_one_pass(title, saved(own, folder), form, "low", bottom)
        target("no slower than one pass", fast.seconds <= slow.seconds)


def empirical(folder):
    """Each of the study's three shapes takes a third of the tables, and fits three centres."""
    contenders = {
        f"{TABLES} empirical tables": [
            *ERMODEL, "study", "centres", "--replicates", str(math.ceil(TABLES / 3))
        ],
        "one textbook fit": [*TEXTBOOK, write_table(folder, 100, "normal"), "normal", "high", "0"],
    }  # fmt: skip
    study, fit = race("The empirical method", contenders).values()
    target(f"{TABLES} empirical tables in less time than one fit", study.seconds < fit.seconds)


if __name__ == "__main__":
    describe_machine()
    sizes = [int(word) for word in sys.argv[1:] if word.isdigit()] or [100, 5000]
    parts = {"settled": lambda own: settled(own, sizes), "slowest": slowest, "empirical": empirical}
    with tempfile.TemporaryDirectory() as scratch:
        for part in [word for word in sys.argv[1:] if not word.isdigit()] or parts:
            parts[part](scratch)
