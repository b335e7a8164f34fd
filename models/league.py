"""The league models, in textbook form.

Copy this file, change it, and give it to `fit_league` as `model`. `table` has a row for each unit.
`centre` and `tails` are as in `fit_league`, where "auto" is for a table that can carry a curve, and
`widening` lets the spread change with size. `theta` is in the direction of the data.
"""

import numpy as np
import pymc as pm

# Heavy tails: the share of the units in each component, and its SD in units of τ.
SHARES, WIDTHS = np.array([0.9, 0.09, 0.01]), np.array([1, 2.5, 10])
TERMS = {"constant": 1, "line": 2, "quadratic": 3}


def model(table):
    """The form that suits the table. For known risks, take `rows` too and give it to `at_risk`."""
    form = normal if "se" in table else poisson if "expected" in table else binomial
    curved = len(table) >= 30 and table["size"].nunique() >= 5
    return form(table, centre="auto" if curved else "constant")


def normal(table, **choices):
    """Columns `estimate`, `se` and `size`."""
    y, se = table["estimate"].to_numpy(), table["se"].to_numpy()
    with pm.Model() as model:
        theta = effects(table["size"], y.mean(), np.hypot(y.std(), np.median(se)), **choices)
        pm.Normal("estimate", theta, se, observed=y)
    return model


def binomial(table, **choices):
    """Columns `events` and `size`."""
    y, n = table["events"].to_numpy(), table["size"].to_numpy()
    with pm.Model() as model:
        theta = effects(n, log_odds(y.sum(), n.sum()), max(1, log_odds(y, n).std()), **choices)
        pm.Binomial("events", n, logit_p=theta, observed=y)
    return model


def poisson(table, **choices):
    """Columns `events`, `expected` and `size`. With a constant centre it is for survey totals."""
    y, expected = table["events"].to_numpy(), table["expected"].to_numpy()
    overall = np.log((y.sum() + 0.5) / expected.sum())
    scale = max(1, np.log((y + 0.5) / expected).std())
    with pm.Model() as model:
        theta = effects(table["size"], overall, scale, **choices)
        pm.Poisson("events", expected * pm.math.exp(theta), observed=y)
    return model


def at_risk(patients, **choices):
    """A row for each patient: `unit`, `events` of 0 or 1, and the risk in `expected`."""
    unit = patients["unit"].astype("category").cat.codes.to_numpy()
    died, risk = patients["events"].to_numpy(), patients["expected"].to_numpy()
    y, expected, n = np.bincount(unit, died), np.bincount(unit, risk), np.bincount(unit)
    overall = log_odds(y.sum(), n.sum()) - np.log(expected.sum() / (n - expected).sum())
    scale = max(1, (log_odds(y, n) - np.log(expected / (n - expected))).std())
    with pm.Model() as model:
        theta = effects(expected, overall, scale, **choices)
        pm.Bernoulli("events", logit_p=np.log(risk / (1 - risk)) + theta[unit], observed=died)
    return model


def effects(size, overall, scale, centre="auto", tails="heavy", widening=False):
    """θ = centre(z) + τ·exp(δz)·η, written in the scores η, which NUTS explores more easily."""
    log_size = np.log(np.asarray(size, dtype=float))
    z = (log_size - log_size.mean()) / (log_size.std(ddof=1) or 1)
    if tails == "heavy":
        tau = pm.Exponential("tau", scale=scale / 4)
        score = pm.NormalMixture("score", SHARES, 0 * WIDTHS, WIDTHS, shape=len(z))
    else:
        tau = pm.HalfNormal("tau", scale)
        score = pm.Normal("score", shape=len(z))
    if centre == "auto":
        b, x = pm.Normal("b", 0, [1, 0.3]), z.clip(-np.sqrt(3), np.sqrt(3))
        mean = pm.Normal("level", overall, 5 * scale) + tau * (b[0] * x + b[1] * x**2)
    else:
        terms = TERMS[centre]
        beta = pm.Normal("beta", [overall, 0, 0][:terms], scale * np.array([5, 2.5, 2.5][:terms]))
        mean = sum(beta[power] * z**power for power in range(terms))
    spread = tau * pm.math.exp(pm.Normal("delta", 0, 0.5) * z) if widening else tau
    return pm.Deterministic("theta", mean + spread * score)


def log_odds(events, size):
    return np.log((events + 0.5) / (size - events + 0.5))
