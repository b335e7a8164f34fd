"""The published panel model, with fixed leniency (Heyard, Ott, Salanti and Egger, 2022).

`votes` has a row for each vote, with the categorical columns `proposal`, `assessor` and `panel`,
and `grade`, on a scale from `low` to `high` on which higher is better. `theta` is what is ranked.
"""

import pymc as pm


def model(votes, low=1, high=6):
    span = high - low
    upper, leniency = (2, 0.5) if (low, high) == (1, 6) else (3 * span / 8, span / 8)
    coords = {name: votes[name].cat.categories for name in ("proposal", "assessor", "panel")}
    i, j, k = (votes[name].cat.codes.to_numpy() for name in coords)
    averages = votes.groupby("proposal")["grade"].mean().to_numpy()

    with pm.Model(coords=coords) as panel_model:
        sigma = pm.Uniform("sigma", 0, upper)
        tau_proposal = pm.Uniform("tau_proposal", 0, upper)
        tau_assessor = pm.Uniform("tau_assessor", 0, upper)
        theta = pm.Normal("theta", 0, tau_proposal, dims="proposal")
        nu = pm.Normal("nu", 0, leniency, dims="assessor")
        mean = averages.mean() + theta[i] + nu[j]
        if len(coords["panel"]) > 1:
            tau_panel = pm.Uniform("tau_panel", 0, upper)
            mean += pm.Normal("gamma", 0, tau_panel, dims="panel")[k]
        # With one vote a pair, λ ~ N(ν, τ_assessor) folds into the noise.
        noise = pm.math.sqrt(sigma**2 + tau_assessor**2)
        pm.Normal("grade", mean, noise, observed=votes["grade"].to_numpy())
    return panel_model
