"""The survey model for a row for each visit, in textbook form.

`visits` has the categorical column `site`, and `count` and `effort`. For one total a site, use
`poisson` in league.py with `terms=1`.
"""

import numpy as np
import pymc as pm


def model(visits):
    site = visits["site"].cat.codes.to_numpy()
    count, effort = visits["count"].to_numpy(), visits["effort"].to_numpy()
    total, spent = np.bincount(site, count), np.bincount(site, effort)
    scale = max(1, np.log((total + 0.5) / spent).std())
    # Each visit's share of its site's information about the scatter: 1 if their efforts are equal.
    share = effort * (spent / np.bincount(site, effort**2))[site]

    with pm.Model(coords={"site": visits["site"].cat.categories}) as survey_model:
        mu = pm.Normal("mu", np.log((total.sum() + 0.5) / spent.sum()), 5 * scale)
        tau = pm.HalfNormal("tau", scale)
        scatter = pm.Exponential("scatter", 1)
        score = pm.Normal("score_coordinates", dims="site")
        theta = pm.Deterministic("theta", mu + tau * score, dims="site")
        mean = effort * pm.math.exp(theta[site])
        pm.NegativeBinomial("count", mu=mean, alpha=share / scatter**2, observed=count)
    return survey_model
