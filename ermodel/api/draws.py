"""Ranking anyone's posterior."""

from typing import Any

import numpy as np

from ermodel.arrays import Arrays, Floats
from ermodel.errors import InputError
from ermodel.families.given import GivenSpec
from ermodel.reading.beside import with_columns
from ermodel.results.ranking import Ranking
from ermodel.sampling.diagnostics import Diagnostics
from ermodel.sampling.extension import Chains
from ermodel.sampling.given import check_given
from ermodel.sampling.posterior import restore
from ermodel.sampling.sampler import Run
from ermodel.sampling.settings import Settings
from ermodel.tables import Best
from ermodel.tables.draws import read_draws

OPTIONS = ("level", "rhat_threshold", "min_ess", "allow_unconverged", "quiet", "seed")


def from_draws(
    draws: Any,
    *,
    best: Best | None = None,
    variable: str | None = None,
    labels: Any = None,
    reference: str | None = None,
    size: Any = None,
    info: Any = None,
    **options: Any,
) -> Ranking:
    """Rank units by joint draws of their values: a posterior from any tool, or a bootstrap.

    `draws` is an array shaped (draw, unit) or (chain, draw, unit), a DataFrame with a column for
    each unit, a DataArray, or a DataTree. `variable` picks among several; `labels` names the
    units. If the draws are contrasts, `reference` adds the arm that they are measured from.
    `info` is a table to join on its column `unit`. `size` gives the units' sizes, in their order
    or by label, or names a column of `info`.

    Every variable given is checked for convergence, also in chains that were flattened. No more
    draws can be made, so a decision marks what these cannot settle as borderline.

    Options: level, rhat_threshold, min_ess, allow_unconverged, quiet, seed.

    >>> from_draws(idata, variable="theta", best="high").shortlist(top=3)
    """
    if unknown := [name for name in options if name not in OPTIONS]:
        raise InputError(f"from_draws has no option {unknown[0]!r}. It has {', '.join(OPTIONS)}.")
    settings = Settings.split(options)[0]
    data, values, others = read_draws(draws, best, variable, labels, reference, settings.level)
    data = with_columns(data, size, info)
    theta = (values if data.best == "high" else -values).reshape(-1, *values.shape[-2:])
    run = Run({"theta": theta}, _divergences(draws, theta.shape[:2]), {})
    every = {name: _finite(own.reshape(*run.shape, -1)) for name, own in others.items()}
    every = {name: own for name, own in every.items() if own.size}
    every[variable or "the ranked values"] = theta
    checked = check_given(Run(every, run.stats, {}), values.ndim == 3, settings)
    chains = Chains(run, Diagnostics("given", len(theta), (checked,)))
    spec = GivenSpec()
    return Ranking(data, spec, restore(spec.build(data), settings, chains))


def _divergences(draws: Any, shape: tuple[int, ...]) -> Arrays:
    diverging = getattr(getattr(draws, "sample_stats", None), "diverging", None)
    if diverging is None or diverging.shape != shape:
        return {}
    return {"diverging": diverging.to_numpy().astype(bool)}


def _finite(values: Floats) -> Floats:
    """Without the elements that are ever missing or infinite, which have no R-hat."""
    return values[..., np.isfinite(values).all(axis=(0, 1))].astype(float, copy=False)
