"""Ranking proposals from their votes."""

import runpy
from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from ermodel.api.fit import fit
from ermodel.errors import InputError
from ermodel.models.panel.own import OwnSpec
from ermodel.models.panel.priors import Priors
from ermodel.models.panel.spec import Leniency, Likelihood, PanelSpec, Residuals
from ermodel.results.panels import PanelRankings
from ermodel.results.ranking import Ranking
from ermodel.sampling.settings import Settings
from ermodel.tables import Best, Source, read_votes


def fit_panel(
    source: Source,
    *,
    best: Best | None = None,
    separate_panels: bool = False,
    likelihood: Likelihood = "normal",
    residuals: Residuals = "constant",
    leniency: Leniency = "fixed",
    priors: Priors | Mapping[str, float] | str | None = None,
    model: Callable[..., Any] | str | PathLike[str] | None = None,
    **options: Any,
) -> Ranking | PanelRankings:
    """Rank proposals by the panel model of Heyard, Ott, Salanti and Egger (2022).

    `source` is a CSV file, a workbook or a DataFrame. `best` says which end of numeric grades is
    best. Panels are pooled, unless `separate_panels` asks for a mapping from panel to `Ranking`.

    `likelihood`, `residuals`, `leniency` and `priors` choose a variant of the model. `model` is
    one of your own instead: a function of the votes, or a Python file that defines `model`.

    Options for reading: proposal, assessor, grade, panel, assessor_columns, assessor_labels,
    scale, no_vote, repeated_votes, criteria, sheet, where, drop, keep, info.
    Options for sampling: seed, sampler, chains, draws, tune, max_draws, rhat_threshold, min_ess,
    initial_values, allow_unconverged, quiet.

    >>> ranking = fit_panel("votes.csv", best="high")
    >>> ranking.fund("30%").table
    """
    settings, reading = Settings.split(options)
    built_in = PanelSpec(likelihood, residuals, leniency, Priors.of(priors))
    if model is not None and built_in != PanelSpec():
        raise InputError(
            "A model of your own states its own likelihood, residuals, leniency and priors. "
            "Leave out those options, or model (--model)."
        )
    spec = built_in if model is None else _own(model)
    votes = read_votes(source, best=best, separate_panels=separate_panels, **reading)
    if not separate_panels:
        return fit(votes, spec, settings)
    each = {panel: fit(own, spec, settings) for panel, own in votes.by_panel().items()}
    return PanelRankings(votes, each)


def _own(model: Callable[..., Any] | str | PathLike[str]) -> OwnSpec:
    if callable(model):
        return OwnSpec(getattr(model, "__name__", type(model).__name__), model)
    import ermodel.models.imports  # noqa: F401  # before the file imports PyMC, to keep it quiet

    try:
        function = runpy.run_path(str(model)).get("model")
    except Exception as error:
        raise InputError(f"Cannot run {model}: {type(error).__name__}: {error}") from error
    if not callable(function):
        raise InputError(
            f"{model} must define a function `model(votes)` that returns a pymc.Model."
        )
    return OwnSpec(Path(model).name, function)
