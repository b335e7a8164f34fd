"""ermodel, converged and settled, against the textbook model under nutpie and against JAGS.

Usage: python benchmarks/panels.py [real] [jags] [ordinal] [large] [growth]

With no argument, all five parts run. All but `large` and `growth` need the real data, and
`jags` and `ordinal` need the `jags` program.
"""

import io
import sys
import tempfile
from pathlib import Path

import pandas as pd
from harness import ERMODEL, SHARED, describe_machine, race, run, target

import ermodel as er

TEXTBOOK = [sys.executable, "benchmarks/textbook.py"]
JAGS = [sys.executable, "benchmarks/jags.py"]
LETTERS = {"A": 6, "AB": 5, "B": 4, "BC": 3, "C": 2, "D": 1}


def saved(table, folder):
    path = folder / f"votes{len(table)}.csv"
    table.to_csv(path, index=False)
    return str(path)


def snsf():
    votes = pd.read_csv(SHARED / "data" / "snsf_mint_2020.csv").dropna()
    return votes.assign(grade=votes["grade"].map(LETTERS))


def sparse_call(proposals):
    return er.simulate_call(proposals, proposals // 5, 4, seed=1).table.assign(panel="main")


def ours(path, *options):
    return [*ERMODEL, "panel", path, "--best", "high", "--assessor-labels", "shared", *options]


def check_groups(path, places, name):
    printed = run(ours(path, "--fund", places, "--csv", "--quiet")).output
    table = pd.read_csv(io.StringIO(printed), index_col=0)
    expected = pd.read_csv(SHARED / "expected" / f"{name}.csv", index_col=0).query(
        "margin >= 0.003"
    )
    table = table.loc[expected.index]
    same = table["group"].equals(expected["group"]) and not table["borderline"].any()
    target("the reference's groups, with none borderline", same)


def real(folder):
    mock = pd.read_csv(SHARED / "data" / "mock_panels.csv").query("panel == 'p1'")
    for name, votes, places in [("mock_p1", mock, "5"), ("snsf_pooled_shared", snsf(), "30%")]:
        path = saved(votes, folder)
        contenders = {"ermodel": ours(path, "--fund", places), "textbook": [*TEXTBOOK, path]}
        fast, slow = race(name, contenders).values()
        target("at least 2x as fast", slow.seconds >= 2 * fast.seconds)
        check_groups(path, places, name)


def jags(folder):
    path = saved(snsf(), folder)
    contenders = {
        "ermodel": ours(path, "--fund", "30%"),
        "JAGS": [*JAGS, path, "normal", "5000", "10000"],
    }
    fast, slow = race("Pooled SNSF votes", contenders, once=["JAGS"]).values()
    target("at least 15x as fast", slow.seconds >= 15 * fast.seconds)
    target("under 500 MB", fast.megabytes < 500)


def ordinal(folder):
    path = saved(snsf().query("panel == 'one'"), folder)
    contenders = {
        "ermodel": ours(path, "--likelihood", "ordinal"),
        "JAGS": [*JAGS, path, "ordinal", "6000", "30000"],
    }
    fast, slow = race("SNSF panel one, ordinal", contenders, once=["JAGS"]).values()
    target("at least 5x as fast", slow.seconds >= 5 * fast.seconds)


def large(folder):
    path = saved(sparse_call(10_000), folder)
    contenders = {"ermodel": ours(path), "textbook, ranked": [*TEXTBOOK, path, "--rank"]}
    fast, slow = race("10,000 proposals, 2,000 assessors", contenders, repeats=1).values()
    target("at least 2x as fast", slow.seconds >= 2 * fast.seconds)
    target("under 2 GB", fast.megabytes < 2000)


def growth(folder):
    contenders = {f"{n:,} proposals": ours(saved(sparse_call(n), folder)) for n in (5_000, 50_000)}
    few, many = race("Ten times the votes", contenders, 1, once=["50,000 proposals"]).values()
    target("at most 12x the time", many.seconds <= 12 * few.seconds)
    target("at most 12x the memory", many.megabytes <= 12 * few.megabytes)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (real, jags, ordinal, large, growth)}
    describe_machine()
    with tempfile.TemporaryDirectory() as scratch:
        for part in sys.argv[1:] or parts:
            parts[part](Path(scratch))
