"""A line, a quadratic, a tested choice or a mixture as a league's centre."""

import numpy as np

from ermodel.families.league.empirical import Empirical
from ermodel.families.league.hierarchy import MIXED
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


STUDY = Study(
    [Arm(centres, {"shape": shape}) for shape in ("straight", "flattening", "steepening")],
    replicates=4000,
)
