"""The figures behind a fit's verdict, computed by ArviZ."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from ermodel.arrays import Floats
from ermodel.errors import InputError
from ermodel.results.fit import Fit
from ermodel.tables import League

ELEMENTS = 6  # checked in each long vector; the verdict itself covers all that were sampled
WORKING_COPIES = ("_std", "_white")  # marks in the names of rescaled copies of other parameters
PREDICTIONS, PREDICTED = 50, 10_000_000  # the most draws in each chain, and values in all
MOST_LEVELS, BINS = 12, 15


def _parameters(fit: Fit) -> dict[str, xr.DataArray]:
    posterior = fit.idata["posterior"].to_dataset().drop_vars("rank")
    hidden = WORKING_COPIES if fit.diagnostics.converged else ()  # a failure may name one
    return {
        str(name): draws
        for name, draws in posterior.items()
        if draws.size and not any(mark in str(name) for mark in hidden)
    }


def series(fit: Fit) -> dict[str, Floats]:
    """Each parameter that varies, as (elements, chain, draw); of a vector, a few elements."""
    found: dict[str, Floats] = {}
    for name, draws in _parameters(fit).items():
        values = draws.to_numpy().reshape(*draws.shape[:2], -1)
        count = values.shape[2]
        picked = np.linspace(0, count - 1, min(count, ELEMENTS)).astype(int)
        own = np.moveaxis(values[:, :, picked], 2, 0).astype(float)
        if "term" in draws.dims:
            found |= {f"{name}[{term}]": own[[i]] for i, term in enumerate(draws["term"].values)}
        else:
            found[name] = own
    varying = {name: own[np.ptp(own, axis=(1, 2)) > 0] for name, own in found.items()}
    scalars_first = sorted(varying.items(), key=lambda item: len(item[1]) > 1)
    return {name: own for name, own in scalars_first if len(own)}


def worst_first(draws: dict[str, Floats]) -> dict[str, Floats]:
    """The `series`, and the elements of each, by falling R-hat."""
    from arviz_stats.base import array_stats

    with np.errstate(all="ignore"):
        rhats = {
            name: np.nan_to_num(array_stats.rhat(own), nan=np.inf) for name, own in draws.items()
        }
    names = sorted(draws, key=lambda name: -rhats[name].max())
    return {name: draws[name][np.argsort(-rhats[name])] for name in names}


def summarise(draws: dict[str, Floats]) -> pd.DataFrame:
    """A row for each of `series`. A vector shows its worst element on each measure."""
    from arviz_stats.base import array_stats

    def row(own: Floats) -> dict[str, float]:
        alone = len(own) == 1
        return {
            "elements": len(own),
            "mean": own.mean() if alone else np.nan,
            "sd": own.std() if alone else np.nan,
            "rhat": np.max(array_stats.rhat(own)) if own.shape[1] > 1 else np.nan,
            "ess_bulk": np.min(array_stats.ess(own, method="bulk")),
            "ess_tail": np.min(array_stats.ess(own, method="tail", prob=(0.05, 0.95))),
            "mcse": np.max(array_stats.mcse(own)),
        }

    with np.errstate(all="ignore"):
        return pd.DataFrame([row(own) for own in draws.values()], index=list(draws))


def chain_ranks(draws: Floats, bins: int) -> Floats:
    """The share of each chain, (chain, draw), in each equal slice of the pooled draws."""
    from arviz_stats.base import array_stats

    ranks = array_stats.compute_ranks(draws.ravel()).reshape(draws.shape)
    edges = np.linspace(0.5, draws.size + 0.5, bins + 1)
    return np.array([np.histogram(chain, edges)[0] / len(chain) for chain in ranks])


@dataclass(frozen=True)
class Replication:
    """How many observations lie nearest to each of `levels`, in the data and in predictions."""

    name: str
    levels: Floats
    binned: bool  # whether the levels are the middles of bins, and not values that occur
    observed: Floats
    predicted: Floats  # (draws, levels)


def replicate(fit: Fit) -> Replication:
    """The posterior predictive check, on the model's first observed variable."""
    tree, data = _predictive(fit), fit.data
    name = str(next(iter(tree["observed_data"].data_vars)))
    observed = tree["observed_data"][name].to_numpy().ravel()
    predicted = tree["posterior_predictive"][name].to_numpy().reshape(-1, observed.size)
    if isinstance(data, League) and data.likelihood != "normal":
        # Bare counts would mostly show how large the units are.
        out_of = data.size if data.expected is None else data.expected
        name, observed, predicted = "raw value", observed / out_of, predicted / out_of
    levels, binned = _levels(observed)
    cuts = (levels[1:] + levels[:-1]) / 2
    every = np.searchsorted(cuts, np.vstack([observed, predicted]))
    counts = np.array([np.bincount(row, minlength=len(levels)) for row in every], dtype=float)
    return Replication(name, levels, binned, counts[0], counts[1:])


def _predictive(fit: Fit) -> xr.DataTree:
    size = sum(values.size for values in fit.posterior.model.observed().values())
    draws = np.clip(PREDICTED // (size * fit.diagnostics.chains), 1, PREDICTIONS)
    try:
        return fit.predictive(int(draws))
    except NotImplementedError:  # as in a user's model with a density but no way to draw from it
        raise InputError("This model cannot simulate data, so there is no such check.") from None


def _levels(observed: Floats) -> tuple[Floats, bool]:
    whole = bool((observed == np.rint(observed)).all())
    if whole and np.ptp(observed) < MOST_LEVELS:
        return np.arange(observed.min(), observed.max() + 1.0), False
    values = np.unique(observed)
    if not whole and len(values) <= min(MOST_LEVELS, observed.size / 3):  # such as half grades
        return values, False
    low, high = np.quantile(observed, [0.01, 0.99])
    if whole:  # so that every bin holds as many whole numbers
        step = np.ceil((high - low + 1) / BINS)
        return np.arange(np.floor(low), high + 1, step) + (step - 1) / 2, True
    bins = int(np.clip(np.sqrt(observed.size) + 2, 4, BINS))
    return np.unique(np.linspace(low, high, bins)), True
