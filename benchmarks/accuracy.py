"""Whether decisions are free of the seed, and how near they are to brute force.

Usage: python benchmarks/accuracy.py [seeds TABLES SEEDS | lines CALLS | large]

With no argument it runs 20 seeds on 50 tables of each family, then 100 calls and one of 3,000
proposals against brute force.
"""

import sys

import numpy as np
from harness import ROOT, target

import ermodel as er

sys.path.insert(0, str(ROOT))
from tests.exact import Exact, ExactLarge


def call(number, proposals=None):
    """From dense to sparse, and from no true differences to large ones."""
    rng = np.random.default_rng(number)
    proposals = proposals or int(rng.choice([12, 20, 40, 100]))
    assessors = max(5, int(proposals * rng.choice([0.1, 0.3, 0.6])))
    quality = rng.choice([0, 0.3, 0.9, 0.9])
    table = er.simulate_call(proposals, assessors, 4, proposal_sd=quality, seed=number).table
    return table[["proposal", "assessor", "grade"]]


def panel(number, proposals=None, **options):
    ranking = er.fit_panel(call(number, proposals), best="high", scale="1-6", quiet=True, **options)
    return ranking.fund("30%")


def league_table(number):
    """Its likelihood, and a table whose units may have no more than an event or two."""
    likelihood = ("normal", "binomial", "poisson")[number % 3]
    sizes = (4, 400) if number % 2 else (4, 40)
    return likelihood, er.simulate_league(40, sizes=sizes, likelihood=likelihood, seed=number).table


def league(number, **options):
    table = league_table(number)[1]
    return er.fit_league(table, best="low", quiet=True, **options).flag(bottom=5)


def sites(number, **options):
    table = er.simulate_survey(40, sd=(0.05, 0.15, 0.4)[number % 3], seed=number).table
    return er.fit_sites(table, quiet=True, **options).shortlist(top=5)


def seeds(tables=50, count=20):
    def same(decide, *arguments):
        first, *others = (decide(*arguments, seed=seed).table for seed in range(count))
        return all(first.equals(other) for other in others)

    for family in (panel, league, sites):
        alike = sum(same(family, number) for number in range(tables))
        target(f"{family.__name__}: {alike} of {tables} alike for {count} seeds", alike == tables)
    target(f"3,000 proposals: alike for {count} seeds", same(panel, 3, 3000))


def lines(calls=100):
    """Every number of places is tried, so that many lines fall close to a whole number."""
    errors, near, margins = [], 0, [0.0]
    for number in range(calls):
        ranking = panel(number).ranking
        exact = Exact(call(number), ranking.spec.bounds(ranking.data), points=20)
        truth = np.sort(exact.expected_ranks())
        errors.append(np.abs(ranking.table["er"] - truth).max())
        for places in 1 + np.flatnonzero(np.abs(truth - truth.round()) < 0.02)[:2]:
            near, table = near + 1, ranking.fund(int(places)).table
            if unsure := table["proposal"][table["borderline"]].tolist():
                rng, line = np.random.default_rng(0), truth[places - 1]
                each = [(exact.ranks(200_000, rng)[unsure] < line).mean() for _ in range(20)]
                chance = np.mean(each, axis=0)  # with an error of 0.0002
                margins.append(np.abs(np.abs(chance - 0.5) - 0.25).max())
                print(f"  the line at {line:.5f} leaves a margin of {margins[-1]:.4f} open")
        print(f"  call {number}: {len(truth)} proposals, off by {errors[-1]:.5f}", flush=True)
    worst = f"{max(errors):.4f} at worst, {np.median(errors):.4f} as a rule"
    target(f"every expected rank, and so every line, within 0.002: {worst}", max(errors) <= 0.002)
    found = f"{len(margins) - 1} of {near} had any, with a margin of up to {max(margins):.4f}"
    target(
        f"at lines near a whole number, none borderline by over 0.001: {found}",
        max(margins) <= 0.001,
    )


def large(number=1, draws=500_000):
    """The lines for 20% and 30%, and three that are within 0.02 of a whole number."""
    ranking, votes = panel(number, 3000).ranking, call(number, 3000)
    exact, labels = ExactLarge(votes, ranking.spec.bounds(ranking.data)), votes["proposal"].unique()
    truth, unsure = np.sort(exact.expected_ranks()), []
    error, stated = np.abs(ranking.table["er"] - truth).max(), ranking.table["er_mcse"].max()
    print(f"  3,000 proposals: off by {error:.4f} at worst, with a stated error of {stated:.4f}")
    for places in [
        600,
        900,
        *(301 + np.flatnonzero(np.abs(truth - truth.round())[300:] < 0.02)[:3]),
    ]:
        table, line = ranking.fund(int(places)).table, truth[places - 1]
        own = np.searchsorted(np.sort(labels), table["proposal"][table["borderline"]])
        print(f"  {places} places: the line is at {line:.3f}, with {len(own)} borderline")
        unsure += [(unit, line) for unit in own]
    margin = 0.0
    if unsure:
        units, lines = zip(*unsure, strict=True)
        chance = (exact.ranks(units, draws, np.random.default_rng(0)) < lines).mean(axis=0)
        margin = np.abs(np.abs(chance - 0.5) - 0.25).max()
    found = f"up to {margin:.4f}, with an error of {np.sqrt(0.25 * 0.75 / draws):.4f}"
    target(f"none borderline by over 0.003: {found}", margin <= 0.003)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (seeds, lines, large)}
    for name in sys.argv[1:2] or parts:
        parts[name](*map(int, sys.argv[2:]))
