"""Ranking survey sites by their counts."""

from typing import Any, cast

from ermodel.api.fit import fit, read
from ermodel.families.league.spec import Method, TailChoice, usual_tails
from ermodel.families.own import FunctionOrFile, OwnSpec
from ermodel.families.sites.spec import SitesSpec
from ermodel.reading import Sources, read_survey
from ermodel.results.families.centred import SitesRanking
from ermodel.sampling.settings import Settings


def fit_sites(
    source: Sources,
    *,
    method: Method = "bayes",
    tails: TailChoice | None = None,
    model: FunctionOrFile | None = None,
    **options: Any,
) -> SitesRanking:
    """Rank sites by their count for each unit of effort. High is best.

    `source` is a CSV file, a workbook or a DataFrame, with a total for each site, or a row or a
    column for each visit; or a list of them with the same columns, one for each round of visits.
    `method="empirical"` shrinks log rates and bootstraps their ranks.
    The default method gives the effects heavy `tails`, so that an exceptional site stands out.
    `adjust` names columns of the visit or of the site whose effect is taken out before ranking.
    `model` is one of your own instead: a function of the table, or a file that defines `model`.
    The result is then a plain `Ranking`, with no fitted centre.

    Options for reading: site, count, effort, effort_per, absent, visit, adjust, sheet, where,
    drop, keep, missing, encoding, info.
    `level` is that of each unit's intervals, 0.9 by default.
    Options for sampling: seed, sampler, chains, draws, tune, max_draws, rhat_threshold, min_ess,
    initial_values, allow_unconverged, quiet.

    >>> fit_sites(df, site="site", count="total", effort="visits").shortlist(top=5).table
    """
    settings, reading = Settings.split(options)
    built_in = SitesSpec(method, usual_tails(method) if tails is None else tails)
    spec = built_in if model is None else OwnSpec.instead_of(built_in, model)
    return cast(SitesRanking, fit(read(read_survey, source, reading, spec), spec, settings))
