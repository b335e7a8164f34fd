"""League tables: the time to converged, settled flags, against the textbook model under nutpie.

Usage: python benchmarks/leagues.py [UNITS ...]     (100 and 5000 by default)

Both contenders flag the bottom tenth of the same simulated table under a quadratic centre.
"""

import math
import sys
import tempfile
from pathlib import Path

from harness import ERMODEL, ROOT, describe_machine, race, run, target

from ermodel.studies.league import simulate_league

TEXTBOOK = [sys.executable, str(ROOT / "benchmarks" / "textbook_league.py")]
LIKELIHOODS = {"normal": "high", "binomial": "low", "poisson": "low"}
# Settling can take the textbook model many minutes, so it is stopped at a multiple of ermodel's
# time, though never in under so many seconds.
PATIENCE, LEAST_PATIENCE = 3, 15
TABLES = 400


def write_table(folder, units, likelihood):
    sizes = (4, 400) if likelihood == "normal" else (20, 2000)
    path = Path(folder) / f"{likelihood}_{units}.csv"
    simulate_league(units, sizes=sizes, likelihood=likelihood).table.to_csv(path, index=False)
    return str(path)


def settled_flags(folder, units, likelihood):
    path, best = write_table(folder, units, likelihood), LIKELIHOODS[likelihood]
    title, bottom = f"{likelihood}, {units:,} units", str(units // 10)
    ours = [*ERMODEL, "league", path, "--best", best, "--bottom", bottom]
    theirs = [*TEXTBOOK, path, likelihood, best, bottom]
    run([*theirs, "20"])  # long enough to fill the compiler's cache
    fast = run(ours)
    slow = run([*theirs, str(max(PATIENCE * fast.seconds, LEAST_PATIENCE))])
    print(f"\n{title}")
    for name, timing in {"ermodel": fast, "textbook": slow}.items():
        print(
            f"  {name} {timing.seconds:.1f} s, {timing.megabytes:.0f} MB, R-hat {timing.rhat:.3f}"
        )
    ratio = slow.seconds / fast.seconds
    bound = "more than " if "UNFINISHED" in slow.output else ""
    note = " (the textbook model was stopped unfinished)" if bound else ""
    target(f"at least 2x the textbook model: {bound}{ratio:.1f}x{note}", ratio >= 2)


def empirical_tables(folder):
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
    with tempfile.TemporaryDirectory() as folder:
        for units in map(int, sys.argv[1:] or (100, 5000)):
            for likelihood in LIKELIHOODS:
                settled_flags(folder, units, likelihood)
        empirical_tables(folder)
