"""A fit's draws as the DataTree that ArviZ reads."""

from typing import Any

import numpy as np
import xarray as xr

from ermodel.arrays import Arrays, Floats
from ermodel.ranks.spans import rank
from ermodel.sampling.posterior import Posterior
from ermodel.tables import Units

SAMPLE_DIMS = ("chain", "draw")


def posterior_tree(posterior: Posterior, parameters: Arrays, units: Units) -> xr.DataTree:
    """The groups `posterior` and `sample_stats`, with the user's labels as coordinates."""
    model, run = posterior.model, posterior.chains.run
    variables = {**parameters, "rank": _ranks(parameters["theta"])}
    dims = {**model.dims, "theta": ("unit",), "rank": ("unit",)}
    labels = {**model.coords, units.noun: units.names}

    def dataset(arrays: Arrays) -> xr.Dataset:
        named = {}
        for name, values in arrays.items():
            own = dims.get(name) or [f"{name}_dim_{axis}" for axis in range(values.ndim - 2)]
            frozen = values.view()
            frozen.flags.writeable = False
            named[name] = ([*SAMPLE_DIMS, *(units.noun if d == "unit" else d for d in own)], frozen)
        used = {dim for own, _ in named.values() for dim in own}
        coords: dict[str, Any] = {dim: list(labels[dim]) for dim in labels if dim in used}
        counts = dict(zip(SAMPLE_DIMS, map(np.arange, run.shape), strict=True))
        return xr.Dataset(named, {**counts, **coords})

    groups = {"posterior": variables, "sample_stats": run.stats}
    return xr.DataTree.from_dict({name: dataset(group) for name, group in groups.items() if group})


def _ranks(theta: Floats) -> Floats:
    """Each draw's ranks, ties at their average; a block at a time, to spare memory."""
    flat = theta.reshape(-1, theta.shape[-1])
    ranks = np.empty(flat.shape, dtype=np.float32)
    step = max(1, 1_000_000 // flat.shape[1])
    for row in range(0, len(flat), step):
        ranks[row : row + step] = rank(flat[row : row + step]).middle
    return ranks.reshape(theta.shape)
