"""Small league tables and surveys for the tests, with checks that share no code with the models."""

import runpy
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from ermodel.api.league import fit_league
from ermodel.studies.league import simulate_league


def league(**columns):
    """A table with these columns, whose units are labelled u00, u01..."""
    table = pd.DataFrame(columns)
    return table.assign(unit=[f"u{row:02}" for row in range(len(table))])


@cache
def schools(**options):
    """Forty estimates whose centre rises with size."""
    return fit_league(school_table(), best="high", **options)


def school_table():
    return simulate_league(40, sizes=(20, 400), seed=3).table


def patient_rows(sizes, *, spread, mean=-1.0, sd=1.0, seed=0):
    """Each patient's outcome and risk, whose log odds have this mean and SD."""
    rng = np.random.default_rng(seed)
    unit = np.repeat(np.arange(len(sizes)), sizes)
    offset = rng.normal(mean, sd, len(unit))
    died = rng.binomial(1, expit(offset + rng.normal(0, spread, len(sizes))[unit]))
    labels = [f"u{row:02}" for row in unit]
    return pd.DataFrame({"unit": labels, "events": died, "expected": expit(offset)})


def by_label(result):
    return result.table.set_index(result.table.columns[0]).sort_index()


def textbook(file):
    return runpy.run_path(str(Path(__file__).parents[1] / "models" / file))


def means_on_grid(log_likelihood, theta, mu, tau, log_prior):
    """Posterior means of τ and of each θ under a constant centre, by brute force.

    `log_likelihood` is (units, theta), and `log_prior` takes grids of μ and τ.
    """
    mu, tau = (grid.ravel() for grid in np.meshgrid(mu, tau))
    kernel = np.exp(-0.5 * ((theta[:, None] - mu) / tau) ** 2) / tau
    likelihood = np.exp(log_likelihood - log_likelihood.max(axis=1, keepdims=True))
    marginal = likelihood @ kernel + 1e-300
    log_weights = np.log(marginal).sum(axis=0) + log_prior(mu, tau)
    weights = np.exp(log_weights - log_weights.max())
    weights /= weights.sum()
    return tau @ weights, ((likelihood * theta) @ kernel / marginal) @ weights
