"""One pass of a textbook panel model under nutpie: the best hand-written alternative.

Usage: python benchmarks/textbook.py MODEL VOTES.csv [--rank]

MODEL names a file in models/. The votes have the columns panel, proposal, assessor and grade, with
high as best. R-hat is taken of the spreads alone. With --rank, every variable is diagnosed as
ermodel does, and is ranked.
"""

import runpy
import sys
from pathlib import Path

import numpy as np
import nutpie
import pandas as pd
from arviz_stats.base import array_stats

votes = pd.read_csv(sys.argv[2], dtype=dict.fromkeys(["panel", "proposal", "assessor"], "category"))
model = runpy.run_path(str(Path(__file__).parents[1] / "models" / f"{sys.argv[1]}.py"))["model"](
    votes
)
trace = nutpie.sample(
    nutpie.compile_pymc_model(model), chains=4, tune=400, draws=1000, seed=1, progress_bar=False
)
draws = {variable.name: trace["posterior"][variable.name].to_numpy() for variable in model.free_RVs}

if "--rank" in sys.argv:
    series = [np.moveaxis(values.reshape(4, 1000, -1), 2, 0) for values in draws.values()]
    bulk = min(array_stats.ess(values, method="bulk").min() for values in series)
    tail = min(array_stats.ess(values, method="tail", prob=(0.05, 0.95)).min() for values in series)
    ranks = (-draws["theta"].reshape(4000, -1)).argsort(axis=1).argsort(axis=1) + 1
    quantiles = np.quantile(ranks, [0.05, 0.25, 0.75, 0.95], axis=0, method="inverted_cdf")
    print(f"ESS {min(bulk, tail):.0f}, best expected rank {ranks.mean(axis=0).min():.2f}")
else:
    series = [values for values in draws.values() if values.ndim == 2]
print(f"R-hat {max(np.max(array_stats.rhat(values)) for values in series):.3f}")
print(f"{int(trace['sample_stats']['diverging'].sum())} divergences")
