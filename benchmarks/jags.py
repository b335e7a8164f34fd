"""The panel models in JAGS, the sampler behind ERforResearch: 4 chains, one process each.

Usage: python benchmarks/jags.py VOTES.csv normal|ordinal BURN_IN DRAWS

The file has the columns panel, proposal, assessor and grade (1-6, high is best). Only the spreads
are recorded, and nothing is ranked, which both flatter JAGS.
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats

CHAINS = 4
SPREADS = ["sigma", "tau_proposal", "tau_assessor"]
LIKELIHOODS = {
    "normal": "for (v in 1:votes) { grade[v] ~ dnorm(mu[v], 1 / sigma^2) }",
    "ordinal": """
        for (v in 1:votes) {
            latent[v] ~ dnorm(mu[v], 1 / sigma^2)
            grade[v] ~ dinterval(latent[v], cuts)
        }
        for (c in 1:5) { unsorted[c] ~ dnorm(average, 1.0E-4) }
        cuts <- sort(unsorted)""",
}
PANELS = """
    for (k in 1:panels) { gamma[k] ~ dnorm(0, 1 / tau_panel^2) }
    tau_panel ~ dunif(0, 2)"""
MODEL = """model {{
    {likelihood}
    for (v in 1:votes) {{
        mu[v] <- average + theta[proposal[v]] + lambda[v] {panel_term}
        lambda[v] ~ dnorm(nu[assessor[v]], 1 / tau_assessor^2)
    }}
    for (i in 1:proposals) {{ theta[i] ~ dnorm(0, 1 / tau_proposal^2) }}
    for (j in 1:assessors) {{ nu[j] ~ dnorm(0, 1 / 0.5^2) }}
    {panels}
    sigma ~ dunif(0, 2)
    tau_proposal ~ dunif(0, 2)
    tau_assessor ~ dunif(0, 2)
}}
"""


def r_dump(values):
    def written(value):
        if isinstance(value, str):
            return f'"{value}"'
        return f"c({','.join(map(str, np.ravel(value).tolist()))})"

    return "".join(f'"{name}" <- {written(value)}\n' for name, value in values.items())


def prepare(folder, votes, likelihood):
    """Write the model and the data, and return the starting values that all chains share."""
    pooled = votes["panel"].nunique() > 1
    data = {"votes": len(votes), "average": votes.groupby("proposal")["grade"].mean().mean()}
    for role in ["proposal", "assessor", *["panel"] * pooled]:
        codes, labels = pd.factorize(votes[role])
        data |= {role: codes + 1, f"{role}s": len(labels)}
    ordinal = likelihood == "ordinal"
    data["grade"] = votes["grade"] - ordinal  # dinterval counts from 0
    parts = {"panel_term": "+ gamma[panel[v]]" * pooled, "panels": PANELS * pooled}
    (folder / "model.bug").write_text(MODEL.format(likelihood=LIKELIHOODS[likelihood], **parts))
    (folder / "data.R").write_text(r_dump(data))
    return {"latent": votes["grade"], "unsorted": np.arange(1.5, 6)} if ordinal else {}


def run_chain(folder, chain, shared, burn_in, draws):
    spreads = dict(zip(SPREADS, np.random.default_rng(chain).uniform(0.1, 1.9, 3), strict=True))
    stream = {".RNG.name": "base::Mersenne-Twister", ".RNG.seed": chain + 1}
    (folder / f"start{chain}.R").write_text(r_dump(shared | spreads | stream))
    script = ["model in model.bug", "data in data.R", "compile, nchains(1)"]
    script += [f"parameters in start{chain}.R", "initialize", f"update {burn_in}"]
    script += [f"monitor {name}" for name in SPREADS]
    script += [f"update {draws}", f"coda *, stem(out{chain})", "exit"]
    (folder / f"run{chain}.txt").write_text("\n".join(script) + "\n")
    subprocess.run(["jags", f"run{chain}.txt"], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return np.loadtxt(folder / f"out{chain}chain1.txt")[:, 1].reshape(len(SPREADS), -1)


def main(path, likelihood, burn_in, draws):
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(os.cpu_count()) as pool:
        shared = prepare(Path(name), pd.read_csv(path), likelihood)
        chains = pool.map(lambda c: run_chain(Path(name), c, shared, burn_in, draws), range(CHAINS))
        print(f"R-hat {array_stats.rhat(np.stack(list(chains), axis=1)).max():.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
