"""A league that is adjusted for columns of the patient, in textbook form.

Copy this file, name your columns in `COLUMNS`, and give it to `fit_league` as `model`. They must be
numbers, or yes and no. `rows` has a row for each patient. The centre is constant and tails normal.

Each unit's means of the columns have coefficients of their own, which leaves the patients' to the
contrasts within units (Mundlak, 1978). Their effect is part of `theta`, so a unit is pooled towards
others with patients like its own. With `adjust`, it is pooled towards them all.
"""

import numpy as np
import pymc as pm

COLUMNS = ("severity", "age", "male")


def model(table, rows, columns=COLUMNS):
    unit, x = rows["unit"].cat.codes.to_numpy(), rows[list(columns)].astype(float)
    sd = x.std(ddof=0).to_numpy()
    x = (x - x.mean()) / sd
    means = x.groupby(unit).mean().to_numpy()
    y = rows["events" if "events" in rows else "estimate"].to_numpy()
    level, scale = (0, 1) if "events" in rows else (y.mean(), y.std())

    with pm.Model(coords={"unit": table["unit"].cat.categories, "term": columns}) as league_model:
        within = pm.Normal("within", 0, 2.5 * scale, dims="term")
        between = pm.Normal("between", 0, 2.5 * scale, dims="term")
        pm.Deterministic("coefficient", within / sd, dims="term")
        centre = pm.Normal("level", level, 5 * scale) + pm.math.dot(means, between)
        theta = pm.Normal("theta", centre, pm.HalfNormal("tau", scale), dims="unit")
        mean = theta[unit] + pm.math.dot(np.asarray(x), within)
        if "events" in rows:
            pm.Bernoulli("events", logit_p=mean, observed=y)
        else:
            pm.Normal("estimate", mean, pm.HalfNormal("sigma", scale), observed=y)
    return league_model
