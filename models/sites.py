"""The survey model for a row for each visit, in textbook form.

`visits` has the categorical column `site`, and `count` and `effort`. Copy this file, change it, and
give it to `fit_sites` as `model`. For one total a site, leave out the scatter: counts are Poisson.
"""

import numpy as np
import pymc as pm

# Heavy tails: the share of the sites in each component, and its SD in units of τ.
SHARES, WIDTHS = np.array([0.9, 0.09, 0.01]), np.array([1, 2.5, 10])


def model(visits, tails="heavy"):
    site = visits["site"].cat.codes.to_numpy()
    count, effort = visits["count"].to_numpy(), visits["effort"].to_numpy()
    total, spent = np.bincount(site, count), np.bincount(site, effort)
    scale = max(1, np.log((total + 0.5) / spent).std())
    # Each visit's share of its site's information about the scatter: 1 if their efforts are equal.
    share = effort * (spent / np.bincount(site, effort**2))[site]

    with pm.Model(coords={"site": visits["site"].cat.categories}) as survey_model:
        mu = pm.Normal("mu", np.log((total.sum() + 0.5) / spent.sum()), 5 * scale)
        scatter = pm.Exponential("scatter", 1)
        if tails == "heavy":
            tau = pm.Exponential("tau", scale=scale / 4)
            score = pm.NormalMixture("score", SHARES, 0 * WIDTHS, WIDTHS, dims="site")
        else:
            tau = pm.HalfNormal("tau", scale)
            score = pm.Normal("score", dims="site")
        theta = pm.Deterministic("theta", mu + tau * score, dims="site")
        mean = effort * pm.math.exp(theta[site])
        pm.NegativeBinomial("count", mu=mean, alpha=share / scatter**2, observed=count)
    return survey_model
