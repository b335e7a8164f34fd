"""Ranking proposals from their votes."""

from typing import Any

from ermodel.api.fit import fit
from ermodel.models.panel.priors import Priors
from ermodel.models.panel.spec import Leniency, PanelSpec
from ermodel.results.panels import PanelRankings
from ermodel.results.ranking import Ranking
from ermodel.sampling.settings import Settings
from ermodel.tables import Best, Source, read_votes


def fit_panel(
    source: Source,
    *,
    best: Best | None = None,
    separate_panels: bool = False,
    leniency: Leniency = "fixed",
    priors: Priors | None = None,
    **options: Any,
) -> Ranking | PanelRankings:
    """Rank proposals by the panel model of Heyard, Ott, Salanti and Egger (2022).

    `source` is a CSV file, a workbook or a DataFrame. `best` says which end of numeric grades is
    best. Panels are pooled, unless `separate_panels` asks for a mapping from panel to `Ranking`.

    Options for reading: proposal, assessor, grade, panel, assessor_columns, assessor_labels,
    scale, no_vote, repeated_votes, criteria, sheet, where, drop, keep, info.
    Options for sampling: seed, sampler, chains, draws, tune, max_draws, rhat_threshold, min_ess,
    initial_values, allow_unconverged, quiet.

    >>> ranking = fit_panel("votes.csv", best="high")
    >>> ranking.fund("30%").table
    """
    settings, reading = Settings.split(options)
    spec = PanelSpec(leniency=leniency, priors=priors or Priors())
    votes = read_votes(source, best=best, separate_panels=separate_panels, **reading)
    if not separate_panels:
        return fit(votes, spec, settings)
    each = {panel: fit(own, spec, settings) for panel, own in votes.by_panel().items()}
    return PanelRankings(votes, each)
