"""What `--out` adds to a run, and how large its report is.

Run as `python benchmarks/report.py`. The first part needs the SNSF votes.
"""

import tempfile
import time
from itertools import count
from pathlib import Path

from harness import ERMODEL, SHARED, describe_machine, race, target

import ermodel as er

SNSF = SHARED / "data" / "snsf_mint_2020.csv"
UNITS = 10_000


def pooled_votes(folder):
    command = [*ERMODEL, "panel", SNSF, "--assessor-labels", "per-panel", "--fund", "30%"]
    outs = (folder / f"run{number}" for number in count())
    contenders = {"without --out": command, "with --out": lambda: [*command, "--out", next(outs)]}
    plain, full = race("The pooled SNSF votes", contenders).values()
    ratio, size = full.seconds / plain.seconds, megabytes(folder / "run0" / "report.html")
    target(f"--out takes at most 3x the run without it ({ratio:.2f}x)", ratio <= 3)
    target(f"the report is under 5 MB ({size:.2f} MB)", size < 5)


def large(title, decision, path):
    started = time.perf_counter()
    decision.report(path)
    print(f"\n{title}: the report takes {time.perf_counter() - started:.1f} s")
    target(f"it is under 15 MB ({megabytes(path):.2f} MB)", megabytes(path) < 15)


def megabytes(path):
    return path.stat().st_size / 1e6


def main():
    describe_machine()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        if SNSF.exists():
            pooled_votes(folder)
        else:
            print(f"Skipped: {SNSF} is absent.")

        votes = er.simulate_call(UNITS, assessors=2_000, votes=4).table
        call = er.fit_panel(votes, best="high", quiet=True)
        large(f"{UNITS:,} proposals, 2,000 assessors", call.fund("30%"), folder / "call.html")

        columns = {name: name for name in ("unit", "estimate", "se", "size")}
        league = er.fit_league(er.simulate_league(UNITS).table, **columns, best="high", quiet=True)
        large(f"A league of {UNITS:,} units", league.flag(bottom="10%"), folder / "league.html")


if __name__ == "__main__":
    main()
