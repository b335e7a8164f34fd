"""Ranking anyone's posterior."""

from dataclasses import replace
from typing import Any

import numpy as np

from ermodel.arrays import Arrays, Floats
from ermodel.errors import InputError
from ermodel.models.given import GivenSpec
from ermodel.results.ranking import Ranking
from ermodel.sampling.diagnostics import Diagnostics, Round, diagnose, independent
from ermodel.sampling.extension import Chains
from ermodel.sampling.posterior import Posterior
from ermodel.sampling.sampler import Run
from ermodel.sampling.settings import Settings
from ermodel.tables import Best
from ermodel.tables.draws import read_draws

OPTIONS = ("rhat_threshold", "min_ess", "allow_unconverged", "quiet", "seed")
SHORTEST_CHAIN = 8  # that can be diagnosed


def from_draws(
    draws: Any,
    *,
    best: Best | None = None,
    variable: str | None = None,
    labels: Any = None,
    **options: Any,
) -> Ranking:
    """Rank units by joint draws of their values: a posterior from any tool, or a bootstrap.

    `draws` is an array shaped (draw, unit) or (chain, draw, unit), a DataFrame with a column for
    each unit, a DataArray, or a DataTree. `variable` picks among several; `labels` names the
    units. Chains are checked for convergence. No more draws can be made, so a decision marks
    what these cannot settle as borderline.

    Options: rhat_threshold, min_ess, allow_unconverged, quiet, seed.

    >>> from_draws(idata, variable="theta", best="high").shortlist(top=3)
    """
    if unknown := [name for name in options if name not in OPTIONS]:
        raise InputError(f"from_draws has no option {unknown[0]!r}. It has {', '.join(OPTIONS)}.")
    settings = Settings.split(options)[0]
    data, values = read_draws(draws, best, variable, labels)
    theta = (values if data.best == "high" else -values).reshape(-1, *values.shape[-2:])
    run = Run({"theta": theta}, _divergences(draws, theta.shape[:2]), {})
    has_chains = values.ndim == 3 and np.ptp(theta, axis=(0, 1)).any()
    checked = _diagnose(run, settings) if has_chains else independent(run)
    chains = Chains(run, Diagnostics("given", len(theta), (checked,)))
    spec = GivenSpec()
    return Ranking(data, spec, Posterior(spec.build(data), settings, chains))


def _divergences(draws: Any, shape: tuple[int, ...]) -> Arrays:
    diverging = getattr(getattr(draws, "sample_stats", None), "diverging", None)
    if diverging is None or diverging.shape != shape:
        return {}
    return {"diverging": diverging.to_numpy().astype(bool)}


def _diagnose(run: Run, settings: Settings) -> Round:
    chains, draws = run.shape
    if draws < SHORTEST_CHAIN:
        problem = f"chains of {draws} draws are too short to check"
        return Round("start", draws, np.inf, 0.0, 0.0, problems=(problem,))
    if chains == 1:  # R-hat compares chains, so compare its halves

        def halves(arrays: Arrays) -> dict[str, Floats]:
            return {n: np.stack(np.split(v[0, draws % 2 :], 2)) for n, v in arrays.items()}

        run = Run(halves(run.values), halves(run.stats), {})
    return replace(diagnose(run, "start", settings), draws=draws)
