"""The figures behind a fit's verdict, computed by ArviZ."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ermodel.arrays import Floats
from ermodel.errors import InputError
from ermodel.results.ranking import Ranking
from ermodel.tables import League

ELEMENTS = 6  # checked in each long vector; the verdict itself covers all that were sampled
PREDICTIONS, PREDICTED = 50, 10_000_000  # the most draws in each chain, and values in all


def series(fit: Ranking) -> dict[str, Floats]:
    """Each parameter that varies, as (elements, chain, draw); of a vector, a few elements."""
    hidden = fit.posterior.model.rescaled if fit.diagnostics.converged else ()  # a problem names it
    found: dict[str, Floats] = {}
    for name, draws in fit.idata["posterior"].data_vars.items():
        if name == "rank" or name in hidden or not draws.size:
            continue
        values = draws.to_numpy().reshape(*draws.shape[:2], -1)
        count = values.shape[2]
        picked = np.linspace(0, count - 1, min(count, ELEMENTS)).astype(int)
        own = np.moveaxis(values[:, :, picked], 2, 0).astype(float)
        if draws.dims[2:] == ("term",):
            terms = enumerate(draws["term"].values)
            found |= {f"{name}[{term}]": values[None, :, :, i] for i, term in terms}
        else:
            found[str(name)] = own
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


@dataclass(frozen=True)
class Replication:
    """A model's first observed variable, beside what the fitted model predicts for it."""

    name: str
    observed: Floats
    predicted: Floats  # (chain, draw, observations)


def replicate(fit: Ranking) -> Replication:
    size = sum(values.size for values in fit.posterior.model.observed().values())
    draws = np.clip(PREDICTED // (size * fit.diagnostics.chains), 1, PREDICTIONS)
    try:
        tree, data = fit.predictive(int(draws)), fit.data
    except NotImplementedError:  # as in a user's model with a density but no way to draw from it
        raise InputError("This model cannot simulate data, so there is no such check.") from None
    name = str(next(iter(tree["observed_data"].data_vars)))
    observed = tree["observed_data"][name].to_numpy().ravel()
    predicted = tree["posterior_predictive"][name].to_numpy()
    predicted = predicted.reshape(*predicted.shape[:2], -1)
    if isinstance(data, League) and name == "events" and observed.size == len(data.units):
        # Bare counts would mostly show how large the units are.
        out_of = data.size if data.expected is None else data.expected
        return Replication("raw value", observed / out_of, predicted / out_of)
    name = {"observed": "raw value", "events": "count"}.get(name, name)
    return Replication(name, observed, predicted)
