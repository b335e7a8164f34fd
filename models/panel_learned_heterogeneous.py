"""The default panel model with heterogeneous residuals, none smaller than the grades' rounding."""

import numpy as np
import pymc as pm


def model(votes):
    used, counts = np.unique(votes["grade"], return_counts=True)
    gaps = np.repeat(np.diff(used), np.minimum(counts[1:], counts[:-1]))
    step = np.quantile(gaps, 0.5, method="lower")
    sd = max(votes["grade"].std(ddof=0), step)
    upper, floor = 2 * sd, max(sd / 10, step / np.sqrt(12))
    coords = {name: votes[name].cat.categories for name in ("proposal", "assessor", "panel")}
    i, j, k = (votes[name].cat.codes.to_numpy() for name in coords)
    averages = votes.groupby("proposal")["grade"].mean().to_numpy()
    span = np.ptp(used)
    from_worst = 1 + 5 * (averages - used[0]) / span  # the priors are for grades of 1 to 6

    with pm.Model(coords=coords) as panel_model:
        tau_proposal = pm.Uniform("tau_proposal", 0, upper)
        tau_assessor = pm.Uniform("tau_assessor", 0, upper)
        theta = pm.Normal("theta", 0, tau_proposal, dims="proposal")
        spread = pm.math.sqrt(tau_assessor**2 + (sd / 10) ** 2)
        nu = pm.Normal("nu", 0, spread, dims="assessor")
        mean = averages.mean() + theta[i] + nu[j]
        if len(coords["panel"]) > 1:
            tau_panel = pm.Uniform("tau_panel", 0, upper)
            mean += pm.Normal("gamma", 0, tau_panel, dims="panel")[k]
        alpha, beta = pm.Normal("alpha", 0, 2), pm.Normal("beta", 0, 2)
        tau_omega = pm.Uniform("tau_omega", 0, 2)
        omega = tau_omega * pm.Normal("omega_standard", 0, 1, dims="proposal")
        variance = (span / 5) ** 2 * pm.math.exp(alpha + beta * np.log(from_worst) + omega)
        pm.Normal(
            "grade", mean, pm.math.sqrt(variance + floor**2)[i], observed=votes["grade"].to_numpy()
        )
    return panel_model
