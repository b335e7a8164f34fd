"""Heterogeneous residuals: assessors agree more on some proposals than on others."""

import numpy as np
import pymc as pm


def model(votes, low=1, high=6):
    span = high - low
    upper, leniency = (2, 0.5) if (low, high) == (1, 6) else (3 * span / 8, span / 8)
    coords = {name: votes[name].cat.categories for name in ("proposal", "assessor", "panel")}
    i, j, k = (votes[name].cat.codes.to_numpy() for name in coords)
    averages = votes.groupby("proposal")["grade"].mean().to_numpy()
    from_worst = 1 + 5 * (averages - low) / span  # the priors are for a scale of 1 to 6

    with pm.Model(coords=coords) as panel_model:
        tau_proposal = pm.Uniform("tau_proposal", 0, upper)
        tau_assessor = pm.Uniform("tau_assessor", 0, upper, initval=upper / 50)
        theta = pm.Normal("theta", 0, tau_proposal, dims="proposal")
        nu = pm.Normal("nu", 0, leniency, dims="assessor")
        mean = averages.mean() + theta[i] + nu[j]
        if len(coords["panel"]) > 1:
            tau_panel = pm.Uniform("tau_panel", 0, upper)
            mean += pm.Normal("gamma", 0, tau_panel, dims="panel")[k]
        alpha, beta = pm.Normal("alpha", 0, 10), pm.Normal("beta", 0, 10)
        tau_omega = pm.Uniform("tau_omega", 0, 10, initval=1)
        omega = tau_omega * pm.Normal("omega_standard", 0, 1, dims="proposal")
        sigma = span / 5 * pm.math.exp((alpha + beta * np.log(from_worst) + omega) / 2)
        # λ folds into the noise, which has a floor for proposals on which all assessors agree.
        noise = pm.math.sqrt(sigma[i] ** 2 + tau_assessor**2 + (span / 1000) ** 2)
        pm.Normal("grade", mean, noise, observed=votes["grade"].to_numpy())
    return panel_model
