"""The league models, in textbook form.

`table` has a row for each unit. `terms` is 1, 2 or 3 for a constant, a line or a quadratic in log
size, and `widening` lets the spread change with size. `theta` is in the direction of the data:
negate it where low is best.
"""

import numpy as np
import pymc as pm


def normal(table, terms=3, widening=False):
    """Columns `estimate`, `se` and `size`."""
    y, se = table["estimate"].to_numpy(), table["se"].to_numpy()
    with pm.Model() as model:
        theta = effects(table["size"], y.mean(), np.hypot(y.std(), np.median(se)), terms, widening)
        pm.Normal("estimate", theta, se, observed=y)
    return model


def binomial(table, terms=3, widening=False):
    """Columns `events` and `size`."""
    y, n = table["events"].to_numpy(), table["size"].to_numpy()
    overall = np.log((y.sum() + 0.5) / ((n - y).sum() + 0.5))
    scale = max(1, np.log((y + 0.5) / (n - y + 0.5)).std())
    with pm.Model() as model:
        theta = effects(n, overall, scale, terms, widening)
        pm.Binomial("events", n, logit_p=theta, observed=y)
    return model


def poisson(table, terms=3, widening=False):
    """Columns `events`, `expected` and `size`. With `terms=1` it is the model of survey totals."""
    y, expected = table["events"].to_numpy(), table["expected"].to_numpy()
    overall = np.log((y.sum() + 0.5) / expected.sum())
    scale = max(1, np.log((y + 0.5) / expected).std())
    with pm.Model() as model:
        theta = effects(table["size"], overall, scale, terms, widening)
        pm.Poisson("events", expected * pm.math.exp(theta), observed=y)
    return model


def effects(size, overall, scale, terms, widening):
    """θ ~ N(centre(z), τ·exp(δz)), written in standard scores, which NUTS explores more easily."""
    log_size = np.log(np.asarray(size, dtype=float))
    z = (log_size - log_size.mean()) / log_size.std(ddof=1)
    beta = pm.Normal("beta", [overall, 0, 0][:terms], scale * np.array([5, 2.5, 2.5][:terms]))
    centre = sum(beta[power] * z**power for power in range(terms))
    tau = pm.HalfNormal("tau", scale)
    if widening:
        tau = tau * pm.math.exp(pm.Normal("delta", 0, 0.5) * z)
    return pm.Deterministic("theta", centre + tau * pm.Normal("score_coordinates", shape=len(z)))
