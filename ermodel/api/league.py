"""Ranking hospitals, schools and the like."""

from typing import Any, cast

from ermodel.api.fit import fit, read
from ermodel.families.league.adjustment import adjusted_league
from ermodel.families.league.spec import (
    Centre,
    LeagueSpec,
    Method,
    RiskChoice,
    Spread,
    TailChoice,
    usual_tails,
)
from ermodel.families.own import FunctionOrFile, OwnSpec
from ermodel.reading import FileOrFrame, read_league
from ermodel.results.families.league import LeagueRanking
from ermodel.sampling.settings import Settings
from ermodel.tables import Best


def fit_league(
    source: FileOrFrame,
    *,
    best: Best | None = None,
    centre: Centre = "auto",
    spread: Spread = "constant",
    method: Method = "bayes",
    tails: TailChoice | None = None,
    risks: RiskChoice = "binomial",
    model: FunctionOrFile | None = None,
    **options: Any,
) -> LeagueRanking:
    """Rank units by estimates or events, pooling each towards a centre for units of its size.

    `source` is a CSV file, a workbook or a DataFrame, and `best` says which end is best.
    By default the centre bends with size as far as the units really differ, if the table can carry
    a curve, and the effects have heavy `tails`, so that an outlier stands out. `spread="size"`
    lets the spread change with size too. `method="empirical"`, for estimates only, takes the
    spread at its maximum likelihood, with normal tails. `risks="poisson"` adds each case's risk
    into an expected number, where the default takes it as an offset in the log odds.
    `adjust` names columns of the patient or of the unit whose effect is taken out before ranking.
    `model` is one of your own instead: a function of the table, or a file that defines `model`.
    The result is then a plain `Ranking`, with no fitted centre.

    Options for reading: unit, estimate, se, lower, upper, confidence, sd, size, events, expected,
    expected_percent, exposure, add_rows, adjust, sheet, where, drop, keep, missing, encoding,
    info.
    `level` is that of each unit's intervals, 0.9 by default.
    Options for sampling: seed, sampler, chains, draws, tune, max_draws, rhat_threshold, min_ess,
    initial_values, allow_unconverged, quiet.

    >>> ranking = fit_league(df, unit="hospital", events="deaths", size="cases", best="low")
    >>> ranking.flag(bottom=10).table
    """
    settings, reading = Settings.split(options)
    tails = usual_tails(method) if tails is None else tails
    built_in = LeagueSpec(centre, spread, method, tails, risks)
    spec = built_in if model is None else OwnSpec.instead_of(built_in, model)
    league = read(read_league, source, {"best": best, **reading}, spec)
    return cast(LeagueRanking, fit(adjusted_league(league), spec, settings))
