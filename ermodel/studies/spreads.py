"""What a spread that changes with size does to small units, and whether a table can see one."""

from collections.abc import Sequence

import numpy as np

from ermodel.arrays import Bools
from ermodel.families.league.empirical import Empirical
from ermodel.families.league.hierarchy import MIXED, Hierarchy
from ermodel.families.league.spec import LeagueSpec
from ermodel.studies.league import Shape, simulate_league
from ermodel.studies.scoring import KnownLeague, draw_effects
from ermodel.studies.study import Arm, Scores, Study, beside

DRAWS = 500
SIGNIFICANT = 1.96**2 / 2  # the gain in log likelihood that a test at 5% asks of one parameter


def empirical(seed: np.random.SeedSequence, shape: Shape, widening: float) -> Scores:
    league = KnownLeague(simulate_league(shape=shape, widening=widening, seed=seed))
    models = [Empirical(league.unit_data(widens), ["quadratic"]) for widens in (False, True)]
    return _compare("empirical", league, models, beside(seed)) | _evidence(*models)


def default(seed: np.random.SeedSequence, shape: Shape, widening: float) -> Scores:
    league = KnownLeague(simulate_league(shape=shape, widening=widening, seed=seed))
    models = [spec.build(league.read) for spec in (LeagueSpec(), LeagueSpec(spread="size"))]
    return _compare("default", league, models, beside(seed), league.spared)


def _compare(
    method: str,
    league: KnownLeague,
    models: Sequence[Hierarchy],
    rng: np.random.Generator,
    spared: Bools | bool = False,
) -> Scores:
    """Each spread's scores, and their difference on the same table."""
    constant, size = (_score(league, model, rng, spared) for model in models)
    change = {measure: size[measure] - constant[measure] for measure in size}
    spreads = {"constant": constant, "size": size, "change": change}
    return {
        (f"{method}: {spread}", measure): figure
        for spread, scores in spreads.items()
        for measure, figure in scores.items()
    }


def _score(
    league: KnownLeague, model: Hierarchy, rng: np.random.Generator, spared: Bools | bool
) -> dict[str, float]:
    draws = draw_effects(model, DRAWS, rng)
    estimates = draws.mean(axis=0) if model.exact_effects is None else model.exact_effects
    below = (draws < league.truth).mean(axis=0)
    covered = (below > 0.05) & (below < 0.95)
    return league.score_flags(estimates, draws, spared) | {
        "90% intervals cover, small, %": 100 * covered[league.small].mean(),
        "90% intervals cover, others, %": 100 * covered[~league.small].mean(),
        "mean squared error": np.mean(np.square(estimates - league.truth)),
    }


def _evidence(constant: Empirical, size: Empirical) -> Scores:
    """What tests and AIC make of the table's centre and spread."""
    (plain, bent), (widening, both) = (map(m.best_likelihood, MIXED) for m in (constant, size))
    merits = {"neither": plain, "bend": bent - 1, "widening": widening - 1, "both": both - 2}
    chosen = max(merits, key=lambda name: merits[name])
    verdicts = {
        "test finds a bend": constant.fits["quadratic"].bends,
        "test finds a widening, about a line": widening - plain > SIGNIFICANT,
        "test finds a widening, about a quadratic": both - bent > SIGNIFICANT,
        "a widening fits better than a bend": widening > bent,
        **{f"AIC picks {name}": name == chosen for name in merits},
    }
    return {("evidence", f"{name}, %"): 100.0 * verdict for name, verdict in verdicts.items()}


SCENARIOS = (("level", 1), ("level", 2), ("straight", 1), ("straight", 2))
BENT = (("flattening", 1), ("steepening", 1))
STUDY = Study(
    [Arm(empirical, {"shape": shape, "widening": w}) for shape, w in (*SCENARIOS, *BENT)]
    + [Arm(default, {"shape": shape, "widening": w}, one_in=5) for shape, w in SCENARIOS],
    replicates=1000,
)
