"""The default model for one panel, adjusted for columns of the vote.

Name your columns in `COLUMNS`. They must be numbers, or yes and no. Each proposal's means of them
have coefficients of their own, whose effect is part of its merit (Mundlak, 1978).
"""

import numpy as np
import pymc as pm

COLUMNS = ("tie",)


def model(votes, columns=COLUMNS):
    used, counts = np.unique(votes["grade"], return_counts=True)
    gaps = np.repeat(np.diff(used), np.minimum(counts[1:], counts[:-1]))
    step = np.quantile(gaps, 0.5, method="lower")
    sd = max(votes["grade"].std(ddof=0), step)
    upper, floor = 2 * sd, max(sd / 10, step / np.sqrt(12))
    coords = {name: votes[name].cat.categories for name in ("proposal", "assessor")}
    i, j = (votes[name].cat.codes.to_numpy() for name in coords)
    averages = votes.groupby("proposal")["grade"].mean().to_numpy()
    x = votes[list(columns)].astype(float)
    means, wide = x.groupby(i).mean(), 25 / x.std(ddof=0).to_numpy()

    with pm.Model(coords=coords | {"term": columns}) as panel_model:
        sigma = pm.Uniform("sigma", floor, upper)
        tau_proposal = pm.Uniform("tau_proposal", 0, upper)
        tau_assessor = pm.Uniform("tau_assessor", 0, upper)
        coefficient = pm.Normal("coefficient", 0, wide * sigma, dims="term")
        between = pm.Normal("between", 0, wide * sigma, dims="term")
        centre = pm.math.dot(np.asarray(means - means.mean()), between)
        theta = pm.Normal("theta", centre, tau_proposal, dims="proposal")
        nu = pm.Normal("nu", 0, pm.math.sqrt(tau_assessor**2 + (sd / 10) ** 2), dims="assessor")
        mean = averages.mean() + theta[i] + nu[j]
        mean += pm.math.dot(np.asarray(x - x.mean()), coefficient)
        pm.Normal("grade", mean, sigma, observed=votes["grade"].to_numpy())
    return panel_model
