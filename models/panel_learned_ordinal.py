"""Ordinal grades with the default priors and learned leniency."""

import numpy as np
import pymc as pm


def model(votes):
    used, counts = np.unique(votes["grade"], return_counts=True)
    gaps = np.repeat(np.diff(used), np.minimum(counts[1:], counts[:-1]))
    step = np.quantile(gaps, 0.5, method="lower")
    sd = max(votes["grade"].std(ddof=0), step)
    upper, floor = 2 * sd, sd / 10
    span = np.ptp(used)
    coords = {name: votes[name].cat.categories for name in ("proposal", "assessor", "panel")}
    i, j, k = (votes[name].cat.codes.to_numpy() for name in coords)
    averages = votes.groupby("proposal")["grade"].mean().to_numpy()
    level = np.searchsorted(used, votes["grade"])
    between = (used[1:] + used[:-1]) / 2

    with pm.Model(coords=coords) as panel_model:
        sigma = pm.Uniform("sigma", floor, upper)
        tau_proposal = pm.Uniform("tau_proposal", 0, upper)
        tau_assessor = pm.Uniform("tau_assessor", 0, upper)
        theta = pm.Normal("theta", 0, tau_proposal, dims="proposal")
        spread = pm.math.sqrt(tau_assessor**2 + (sd / 10) ** 2)
        nu = pm.Normal("nu", 0, spread, dims="assessor")
        mean = averages.mean() + theta[i] + nu[j]
        if len(coords["panel"]) > 1:
            tau_panel = pm.Uniform("tau_panel", 0, upper)
            mean += pm.Normal("gamma", 0, tau_panel, dims="panel")[k]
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
        below, above = (edges[level] - mean) / sigma, (edges[level + 1] - mean) / sigma
        # log(Φ(above) − Φ(below)), mirrored where need be into the left tail, where it is precise.
        near, far = pm.math.minimum(above, -below), pm.math.minimum(below, -above)
        standard = pm.Normal.dist(0, 1)
        log_near, log_far = pm.logcdf(standard, near), pm.logcdf(standard, far)
        pm.Potential("grade", log_near + pm.math.log1mexp(log_far - log_near))
    return panel_model
