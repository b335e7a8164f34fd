"""A survey that is adjusted for columns of the visit, in textbook form.

Copy this file, name your columns in `COLUMNS`, and give it to `fit_sites` as `model`. They must be
numbers, or yes and no. The tails are normal, and the visits to a site take equal effort.

Each site's means of the columns have coefficients of their own, as in `league_adjusted.py`.
"""

import numpy as np
import pymc as pm

COLUMNS = ("wind",)


def model(visits, columns=COLUMNS):
    site, x = visits["site"].cat.codes.to_numpy(), visits[list(columns)].astype(float)
    count, effort = visits["count"].to_numpy(), visits["effort"].to_numpy()
    sd = x.std(ddof=0).to_numpy()
    x = (x - x.mean()) / sd

    with pm.Model(coords={"site": visits["site"].cat.categories, "term": columns}) as survey_model:
        within, between = (pm.Normal(name, 0, 2.5, dims="term") for name in ("within", "between"))
        pm.Deterministic("coefficient", within / sd, dims="term")
        centre = pm.Normal("mu", np.log((count.sum() + 0.5) / effort.sum()), 5)
        centre += pm.math.dot(x.groupby(site).mean().to_numpy(), between)
        theta = pm.Normal("theta", centre, pm.HalfNormal("tau", 1), dims="site")
        mean = effort * pm.math.exp(theta[site] + pm.math.dot(np.asarray(x), within))
        alpha = pm.Exponential("scatter", 1) ** -2
        pm.NegativeBinomial("count", mu=mean, alpha=alpha, observed=count)
    return survey_model
