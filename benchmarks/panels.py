"""ermodel, converged and settled, against the textbook model under nutpie and against JAGS.

Usage: python benchmarks/panels.py [real] [sparse] [large] [ordinal] [jags] [growth]

With no argument, all parts run. All but `large` and `growth` need the real data, and `jags` needs
the `jags` program.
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
    reading = ["--best", "high", "--assessor-labels", "shared"]
    return [*ERMODEL, "panel", path, *reading, *options]


def against_textbook(title, path, options, least, model="panel_learned", repeats=3):
    """The whole settled job on the default model, against one pass of its textbook form."""
    contenders = {"ermodel": ours(path, *options), "textbook": [*TEXTBOOK, model, path]}
    fast, slow = race(title, contenders, repeats).values()
    target(f"at least {least}x as fast", slow.seconds >= least * fast.seconds)
    return fast


def check_groups(path, places, name):
    options = ["--fund", places, "--leniency", "fixed", "--csv", "--quiet"]
    table = pd.read_csv(io.StringIO(run(ours(path, *options)).output), index_col=0)
    expected = pd.read_csv(SHARED / "expected" / f"{name}.csv", index_col=0)
    expected = expected.query("margin >= 0.003")
    table = table.loc[expected.index]
    same = table["group"].equals(expected["group"]) and not table["borderline"].any()
    target("the published model has the reference's groups, with none borderline", same)


def real(folder):
    mock = pd.read_csv(SHARED / "data" / "mock_panels.csv").query("panel == 'p1'")
    for name, votes, places in [("mock_p1", mock, "5"), ("snsf_pooled_shared", snsf(), "30%")]:
        path = saved(votes, folder)
        against_textbook(name, path, ["--fund", places], 3)
        check_groups(path, places, name)


def sparse(folder):
    many = pd.read_csv(SHARED / "cases" / "many_assessors.csv").assign(panel="main")
    against_textbook(
        "400 proposals, 320 assessors", saved(many, folder), ["--fund", "30%"], 2, repeats=1
    )
    nih = pd.read_csv(SHARED / "data" / "nih_reviews.csv")
    columns = {"proposal": nih["ID"], "assessor": nih["RevID"], "grade": 10 - nih["Score"]}
    path = saved(pd.DataFrame({**columns, "panel": "main"}), folder)
    fast = against_textbook("NIH reviews", path, ["--fund", "20%"], 2, repeats=1)
    target("under 1 GB", fast.megabytes < 1000)


def large(folder):
    path = saved(sparse_call(10_000), folder)
    fast = against_textbook(
        "10,000 proposals, 2,000 assessors", path, ["--fund", "20%"], 2, repeats=1
    )
    target("under 2 GB", fast.megabytes < 2000)


def ordinal(folder):
    options, path = ["--fund", "30%", "--likelihood", "ordinal"], saved(snsf(), folder)
    against_textbook("Pooled SNSF votes, ordinal", path, options, 1, "panel_learned_ordinal", 1)


def jags(folder):
    """The published model, which is what ERforResearch fits."""
    path = saved(snsf(), folder)
    contenders = {
        "ermodel": ours(path, "--fund", "30%", "--leniency", "fixed"),
        "JAGS": [*JAGS, path, "normal", "5000", "10000"],
    }
    fast, slow = race("Pooled SNSF votes", contenders, once=["JAGS"]).values()
    target("at least 15x as fast", slow.seconds >= 15 * fast.seconds)
    target("under 500 MB", fast.megabytes < 500)

    path = saved(snsf().query("panel == 'one'"), folder)
    contenders = {
        "ermodel": ours(path, "--likelihood", "ordinal", "--leniency", "fixed"),
        "JAGS": [*JAGS, path, "ordinal", "6000", "30000"],
    }
    fast, slow = race("SNSF panel one, ordinal", contenders, once=["JAGS"]).values()
    target("at least 5x as fast", slow.seconds >= 5 * fast.seconds)


def growth(folder):
    contenders = {f"{n:,} proposals": ours(saved(sparse_call(n), folder)) for n in (5_000, 50_000)}
    few, many = race("Ten times the votes", contenders, 1, once=["50,000 proposals"]).values()
    target("at most 12x the time", many.seconds <= 12 * few.seconds)
    target("at most 12x the memory", many.megabytes <= 12 * few.megabytes)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (real, sparse, large, ordinal, jags, growth)}
    describe_machine()
    with tempfile.TemporaryDirectory() as scratch:
        for part in sys.argv[1:] or parts:
            parts[part](Path(scratch))
