"""A fit's draws as the DataTree that ArviZ reads."""

from numbers import Integral

import numpy as np
import xarray as xr

from ermodel.arrays import Arrays, Floats
from ermodel.errors import InputError
from ermodel.families.base import Model
from ermodel.ranks.spans import rank
from ermodel.sampling.posterior import PREDICTION_STREAM, Posterior
from ermodel.tables import Units

MAX_PREDICTED = 50_000_000  # draws times observations; 800 MB for both groups


def posterior_tree(posterior: Posterior, parameters: Arrays, units: Units) -> xr.DataTree:
    """The groups `posterior` and `sample_stats`, with the user's labels and direction."""
    groups = {
        "posterior": {**posterior.model.turned(parameters), "rank": _ranks(parameters["theta"])},
        "sample_stats": posterior.chains.run.stats,
    }
    return xr.DataTree.from_dict(
        {name: _dataset(group, posterior.model, units) for name, group in groups.items() if group}
    )


def predictive_tree(
    tree: xr.DataTree, posterior: Posterior, units: Units, draws: int | None
) -> xr.DataTree:
    """`tree`, thinned to about `draws` a chain, with the groups that model checks need."""
    model, (chains, stored) = posterior.model, posterior.chains.run.shape
    if model.observation is None:
        raise InputError("This fit has no likelihood at hand, so it has no predictive draws.")
    if draws is not None and not (isinstance(draws, Integral) and draws > 0):
        raise InputError(f"draws must be a positive whole number, not {draws!r}.")
    observed = model.observed()
    fitting = MAX_PREDICTED // (chains * sum(values.size for values in observed.values()))
    if draws is not None and min(draws, stored) > fitting:
        raise InputError(f"That many predictions will not fit: ask for at most {fitting} draws.")
    tree = tree.isel(draw=slice(None, None, -(-stored // (draws or max(fitting, 1)))))

    kept = tree["posterior"].to_dataset()
    each = [{str(k): v[chain].to_numpy() for k, v in kept.items()} for chain in range(chains)]
    each = [model.turned(chain) for chain in each]
    rng = posterior.settings.rng(PREDICTION_STREAM)
    groups = {
        "log_likelihood": [model.log_likelihood(chain) for chain in each],
        "posterior_predictive": [model.predict(chain, rng) for chain in each],
    }
    for group, parts in groups.items():
        arrays = {name: np.stack([part[name] for part in parts]) for name in observed}
        tree[group] = _dataset(arrays, model, units).assign_coords(draw=kept["draw"])
    first = {name: values[None, None] for name, values in observed.items()}
    tree["observed_data"] = _dataset(first, model, units).isel(chain=0, draw=0, drop=True)
    tree["log_likelihood"].attrs["observation"] = model.observation
    return tree


def _dataset(arrays: Arrays, model: Model, units: Units) -> xr.Dataset:
    dims = {**model.dims, "theta": ("unit",), "rank": ("unit",)}
    named = {}
    for name, values in arrays.items():
        own = dims.get(name) or [f"{name}_dim_{axis}" for axis in range(values.ndim - 2)]
        frozen = values.view()
        frozen.flags.writeable = False
        named[name] = (["chain", "draw", *(units.noun if d == "unit" else d for d in own)], frozen)
    dataset = xr.Dataset(named)
    labels = {**model.coords, units.noun: units.names}
    return dataset.assign_coords(
        {dim: np.array(labels.get(str(dim), range(size))) for dim, size in dataset.sizes.items()}
    )


def _ranks(theta: Floats) -> Floats:
    """Each draw's ranks, ties at their average; a block at a time, to spare memory."""
    flat = theta.reshape(-1, theta.shape[-1])
    ranks = np.empty(flat.shape, dtype=np.float32)
    step = max(1, 1_000_000 // flat.shape[1])
    for row in range(0, len(flat), step):
        ranks[row : row + step] = rank(flat[row : row + step]).middle
    return ranks.reshape(theta.shape)
