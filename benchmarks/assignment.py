"""How precise and how quick `assign` is, and what `next_reviews` costs beside the fit.

python -m benchmarks.assignment
"""

import time

import numpy as np
import pandas as pd

import ermodel as er

RANDOM_DESIGNS = 10
# The variance of the noise over that of leniency: none known, and as in the planning study.
PRIORS = {"any leniency": 1e-6, "leniency SD 0.4": 0.7**2 / 0.4**2}


def variance(reads, prior):
    """The mean variance of a difference between two proposals, in units of one review's noise."""
    shares = reads / reads.sum(axis=1, keepdims=True)
    information = np.diag(reads.sum(axis=0) + prior) - reads.T @ shares
    centred = shares - shares.mean(axis=0)
    leniency = np.trace(np.linalg.solve(information, centred.T @ centred)) / (len(reads) - 1)
    return 2 * (np.mean(1 / reads.sum(axis=1)) + leniency)


def at_random(shape, reviews, rng, even):
    """Each proposal takes readers at random: any, or of those who have read least so far."""
    reads, loads = np.zeros(shape), np.zeros(shape[1])
    for row in reads:
        row[np.argsort(even * loads + rng.random(shape[1]))[:reviews]] = 1
        loads += row
    return reads


def timed(function, *arguments, **options):
    start = time.process_time()
    return function(*arguments, **options), time.process_time() - start


def designs(proposals, assessors, reviews, rng):
    shape, teams = (proposals, assessors), assessors // reviews
    own, seconds = timed(er.assign, *shape, reviews)
    each = {
        "assign": [pd.get_dummies(own.table["assessor"]).groupby(own.table["proposal"]).sum()],
        "random, even": [at_random(shape, reviews, rng, True) for _ in range(RANDOM_DESIGNS)],
        "random": [at_random(shape, reviews, rng, False) for _ in range(RANDOM_DESIGNS)],
        "teams": [np.arange(proposals)[:, None] % teams == np.arange(assessors) // reviews],
    }
    print(f"{proposals} proposals, {assessors} assessors, {reviews} each: {seconds:.1f} CPU s")
    for name, prior in PRIORS.items():
        for way, tables in each.items():
            found = pd.Series([variance(np.asarray(table, dtype=float), prior) for table in tables])
            print(f"  {name}, {way}: {found.mean():.5f} ± {np.nan_to_num(found.sem()):.5f}")


def costs(proposals, assessors):
    votes = er.simulate_call(proposals, assessors, 2).table
    ranking, fitting = timed(er.fit_panel, votes, best="high", quiet=True)
    fitting += timed(lambda: ranking.table)[1]
    seconds = timed(ranking.next_reviews, "20%", reviews=proposals)[1]
    print(f"{proposals} proposals: fit and table {fitting:.2f}, next_reviews {seconds:.2f} CPU s")


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    for size in (60, 20, 2), (200, 30, 3), (5000, 1000, 3):
        designs(*size, rng)
    fields = np.arange(5000)[:, None] % 20 == np.arange(1000) % 20
    conflicts = [(f"P{k + 1:04}", f"A{k % 1000 + 1:04}") for k in range(5000)]
    expertise = fields + 0.2 * rng.random(fields.shape)
    own, seconds = timed(er.assign, 5000, 1000, conflicts=conflicts, expertise=expertise)
    print(f"With conflicts and 20 fields: {seconds:.1f} CPU s.", *own.findings)
    for size in (40, 9), (40, 9), (200, 30), (5000, 1000):  # the first also loads the libraries
        costs(*size)
