"""How often a survey's winner is the best site, and how well its rank intervals cover."""

import numpy as np

from ermodel.arrays import Floats
from ermodel.families.base import Model
from ermodel.families.draws import Draws
from ermodel.families.league.bayesian import Bayesian
from ermodel.families.league.hierarchy import UnitData
from ermodel.families.league.likelihoods import Poisson
from ermodel.families.league.tails import NORMAL, TAILS
from ermodel.families.sites.bootstrap import Bootstrap
from ermodel.families.sites.spec import SitesSpec
from ermodel.ranks.positions import Ranks
from ermodel.ranks.rounds import Round
from ermodel.ranks.spans import average_ranks
from ermodel.ranks.tally import Tally
from ermodel.studies.scoring import among_top, draw_effects
from ermodel.studies.study import Arm, Scores, Study, beside
from ermodel.studies.survey import simulate_survey

TOP, DRAWS = 5, 1000


def winners(seed: np.random.SeedSequence, sd: float) -> Scores:
    counts, truth = _survey(seed, sd)
    model = Bootstrap(counts)
    return {
        **_accuracy("raw", model.fit.raw, truth),
        **_accuracy("shrunk", model.exact_effects, truth),
        ("shrunk", "spread estimated as zero, %"): 100.0 * model.no_spread,
    }


def bootstrap(seed: np.random.SeedSequence, sd: float) -> Scores:
    counts, truth = _survey(seed, sd)
    model, rng = Bootstrap(counts), beside(seed)
    draws = draw_effects(model, DRAWS, rng)
    # The plain recipe resamples whatever the spread, and lets its sort break ties by row.
    order = np.argsort(-model.resample(DRAWS, rng), axis=1, kind="stable")
    by_row = -np.argsort(order, axis=1).astype(float)
    return {
        **_coverage("bootstrap", model, draws, truth),
        **_coverage("bootstrap, ties by row", None, by_row, truth),
    }


def posterior(seed: np.random.SeedSequence, sd: float) -> Scores:
    """The default model, the same with normal tails, and how it differs from its rivals."""
    (counts, truth), rng = _survey(seed, sd), beside(seed)
    scores: Scores = {}
    for method, tails in {"default": TAILS[SitesSpec().tails], "normal tails": NORMAL}.items():
        model = Bayesian(UnitData(counts, tails=tails), ["constant"])
        draws = draw_effects(model, DRAWS, rng)
        scores |= _accuracy(method, draws.mean(axis=0), truth)
        scores |= _coverage(method, model, draws, truth)
    return scores | {
        (f"default less {rival}", measure): scores["default", measure] - figure
        for (rival, measure), figure in (winners(seed, sd) | scores).items()
        if rival != "default" and ("default", measure) in scores
    }


def _survey(seed: np.random.SeedSequence, sd: float) -> tuple[Poisson, Floats]:
    survey = simulate_survey(sd=sd, seed=seed)
    total, visits = (survey.table[name].to_numpy(float) for name in ("total", "visits"))
    return Poisson(1, total, visits), survey.truth.to_numpy()


def _accuracy(method: str, estimates: Floats, truth: Floats) -> Scores:
    return {
        (method, "best site crowned, %"): 100 * among_top(estimates, 1)[truth.argmax()],
        (method, "of the true top five"): among_top(estimates, TOP) @ among_top(truth, TOP),
        (method, "mean squared error"): np.mean(np.square(estimates - truth)),
    }


def _coverage(method: str, model: Model | None, draws: Floats, truth: Floats) -> Scores:
    sites, true_rank = len(truth), average_ranks(truth)
    classes = np.arange(sites) if model is None else model.classes
    drawn = Round([lambda: [Draws(draws)]], len(draws), classes, kept=True)
    tally = Tally(Ranks(sites), [drawn], drawn)
    low, high = tally.quantile(0.05), tally.quantile(0.95)
    covered = (low <= true_rank) & (true_rank <= high)
    return {
        (method, "90% rank intervals cover, %"): 100 * covered.mean(),
        (method, "the same, true top five, %"): 100 * covered[true_rank <= TOP].mean(),
        (method, "ranks in an interval"): np.mean(high - low + 1),
    }


STUDY = Study(
    [
        Arm(score, {"sd": sd}, one_in)
        for sd in (0.05, 0.15, 0.3, 0.6)
        for score, one_in in ((winners, 1), (bootstrap, 10), (posterior, 25))
    ],
    replicates=4000,
)
