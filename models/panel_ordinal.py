"""Ordinal grades: a latent normal, cut into the grades that were used."""

import numpy as np
import pymc as pm


def model(votes, low=1, high=6):
    span = high - low
    upper, leniency = (2, 0.5) if (low, high) == (1, 6) else (3 * span / 8, span / 8)
    coords = {name: votes[name].cat.categories for name in ("proposal", "assessor", "panel")}
    i, j, k = (votes[name].cat.codes.to_numpy() for name in coords)
    averages = votes.groupby("proposal")["grade"].mean().to_numpy()
    used, level = np.unique(votes["grade"], return_inverse=True)
    between = (used[1:] + used[:-1]) / 2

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
        ordered = pm.distributions.transforms.ordered
        cuts = pm.Normal(
            "cuts",
            averages.mean(),
            20 * span,
            shape=len(between),
            transform=ordered,
            initval=between,
        )
        edges = pm.math.concatenate([[-100 * span], cuts, [100 * span]])
        below, above = (edges[level] - mean) / noise, (edges[level + 1] - mean) / noise
        # log(Φ(above) − Φ(below)), mirrored where need be into the left tail, where it is precise.
        near, far = pm.math.minimum(above, -below), pm.math.minimum(below, -above)
        standard = pm.Normal.dist(0, 1)
        log_near, log_far = pm.logcdf(standard, near), pm.logcdf(standard, far)
        pm.Potential("grade", log_near + pm.math.log1mexp(log_far - log_near))
    return panel_model
