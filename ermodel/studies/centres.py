"""The default curve, a line, a quadratic, a tested choice or a mixture as a league's centre."""

import numpy as np

from ermodel.families.league.empirical import Empirical
from ermodel.families.league.hierarchy import MIXED
from ermodel.families.league.spec import LeagueSpec
from ermodel.studies.league import Shape, simulate_league
from ermodel.studies.scoring import KnownLeague, draw_effects
from ermodel.studies.study import Arm, Scores, Study, beside

DRAWS = 501  # odd, so that no chance is exactly a half


def centres(seed: np.random.SeedSequence, shape: Shape) -> Scores:
    league, rng = KnownLeague(simulate_league(shape=shape, seed=seed)), beside(seed)
    mixture = Empirical(league.unit_data(), MIXED)
    models = {centre: Empirical(mixture.data, [centre], mixture.fits) for centre in MIXED}
    models["mixture"] = mixture
    flags = {
        name: league.score_flags(model.exact_effects, draw_effects(model, DRAWS, rng))
        for name, model in models.items()
    }
    curve = mixture.fits["quadratic"]
    flags["chosen"] = flags["quadratic" if curve.bends else "line"]
    flags["told"] = flags["line" if shape == "straight" else "quadratic"]
    return {
        ("truth", "small units in the bottom ten"): np.sum(league.small & league.bottom),
        ("fit", "the test keeps the quadratic, %"): 100.0 * curve.bends,
        ("fit", "Akaike weight of the quadratic"): mixture.akaike[1],
        ("fit", "curvature"): curve.beta[2],
        ("fit", "curvature, where kept"): curve.beta[2] if curve.bends else np.nan,
        **{(name, measure): x for name, own in flags.items() for measure, x in own.items()},
    }


def default(seed: np.random.SeedSequence, shape: Shape) -> Scores:
    """The default model, and its difference from two empirical ones on the same table."""
    league, rivals = KnownLeague(simulate_league(shape=shape, seed=seed)), centres(seed, shape)
    draws = draw_effects(LeagueSpec().build(league.read), DRAWS, beside(seed))
    scores: Scores = {}
    for measure, own in league.score_flags(draws.mean(axis=0), draws, league.spared).items():
        scores["default", measure] = own
        scores |= {(f"default less {c}", measure): own - rivals[c, measure] for c in MIXED}
    return scores


STUDY = Study(
    [
        Arm(score, {"shape": shape}, one_in)
        for shape in ("straight", "flattening", "steepening")
        for score, one_in in ((centres, 1), (default, 10))
    ],
    replicates=4000,
)
