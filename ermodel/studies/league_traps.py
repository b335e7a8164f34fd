"""League tables on which a model could accuse the innocent or miss the guilty."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from ermodel.api.league import fit_league
from ermodel.families.league.population import SizeScale
from ermodel.studies.league import Shape, simulate_league
from ermodel.studies.scoring import FLAGS, among_top
from ermodel.studies.simulated import numbered
from ermodel.studies.study import Arm, Scores

Rng = np.random.Generator
LEAST_SHOWN = 11  # the smallest count that official tables print


def common_events(rng: Rng, ratios: tuple[float, ...] = ()) -> pd.DataFrame:
    """Forty hospitals with 3 to 300 expected deaths. The largest have `ratios`, the others 1."""
    expected = np.geomspace(3, 300, 40)
    truth = np.r_[np.ones(40 - len(ratios)), ratios]
    return _table(events=rng.poisson(expected * truth), expected=expected)


def rare_events(rng: Rng) -> pd.DataFrame:
    size = np.linspace(20, 600, 32).round()
    return _table(events=rng.binomial(size.astype(int), 0.0005), size=size)


def withheld(rng: Rng) -> pd.DataFrame:
    size = np.geomspace(25, 850, 70).round()
    events = rng.binomial(size.astype(int), 0.2)
    return _table(events=np.where(events < LEAST_SHOWN, np.nan, events), size=size)


def deleted(rng: Rng) -> pd.DataFrame:
    """Nothing in the table says that some units are missing."""
    return withheld(rng).dropna()


def lone_tiny(rng: Rng) -> pd.DataFrame:
    size = np.r_[5, rng.integers(200, 2000, 39)]
    return _table(events=rng.binomial(size, 0.1), size=size)


def uneven_risks(rng: Rng) -> pd.DataFrame:
    """A row for each patient. The larger a hospital, the sicker its patients."""
    size = np.geomspace(15, 400, 30).astype(int)
    sickness = np.repeat(np.linspace(-2, 0, len(size)), size)
    risk = expit(rng.normal(sickness, 1))
    unit = np.repeat(numbered("H", len(size)), size)
    return pd.DataFrame({"unit": unit, "events": rng.binomial(1, risk), "expected": risk})


def small_classes(rng: Rng) -> pd.DataFrame:
    """Each mean comes with the SD of its own few pupils, which may be far too small."""
    size = np.geomspace(3, 100, 40).round()
    sd = np.sqrt(rng.chisquare(size - 1) / (size - 1))
    return _table(estimate=rng.normal(0, size**-0.5), sd=sd, size=size)


def gross_outlier(rng: Rng) -> pd.DataFrame:
    return _table(events=np.r_[rng.poisson(20, 149), 45], expected=np.full(150, 20))


EQUAL: dict[str, Callable[[Rng], pd.DataFrame]] = {
    "common events": common_events,
    "rare events": rare_events,
    "small counts withheld": withheld,
    "small counts deleted": deleted,
    "one tiny hospital": lone_tiny,
    "uneven risks": uneven_risks,
    "small classes": small_classes,
}
# Each with how many of its last units are bad, and the size of the end that is asked for.
UNEQUAL: dict[str, tuple[Callable[[Rng], pd.DataFrame], int, int | str]] = {
    "one large bad hospital": (lambda rng: common_events(rng, (1.5,)), 1, "10%"),
    "three large bad hospitals": (lambda rng: common_events(rng, (1.5,) * 3), 3, "10%"),
    "one gross outlier": (gross_outlier, 1, 5),
}


def equal(seed: np.random.SeedSequence, scenario: str) -> Scores:
    ranking = _fit(EQUAL[scenario](np.random.default_rng(seed)), "low")
    return {
        ("default", f"tables with a flag at the {end}, %"): 100.0 * any(_flag(ranking, end, "10%"))
        for end in ("bottom", "top")
    }


def unequal(seed: np.random.SeedSequence, scenario: str) -> Scores:
    simulate, count, places = UNEQUAL[scenario]
    table = simulate(np.random.default_rng(seed))
    bad, flagged = set(table["unit"][-count:]), _flag(_fit(table, "low"), "bottom", places)
    return {
        ("default", "bad hospitals found, %"): 100 * len(flagged & bad) / count,
        ("default", "tables with a wrong flag, %"): 100.0 * any(flagged - bad),
    }


def shaped(seed: np.random.SeedSequence, scenario: Shape) -> Scores:
    league, scores = simulate_league(shape=scenario, seed=seed), {}
    bad = set(league.truth.nsmallest(FLAGS).index)
    essay = {"centre": "quadratic", "tails": "normal"}
    for method, options in {"default": {}, "quadratic": essay}.items():
        flagged = _flag(_fit(league.table, "high", **options), "bottom", FLAGS)
        scores[method, "right flags"] = float(len(flagged & bad))
        scores[method, "wrong flags"] = float(len(flagged - bad))
    return scores


def calibrated(seed: np.random.SeedSequence, scenario: str) -> Scores:
    """On a table drawn from the default's own priors, each figure should be what it promises."""
    rng, expected = np.random.default_rng(seed), np.geomspace(10, 200, 30)
    z = SizeScale.of(expected)(expected)
    scores = rng.normal(0, rng.choice([1, 2.5, 10], len(z), p=[0.9, 0.09, 0.01]))
    truth = rng.exponential(0.25) * (rng.normal(0, [1, 0.3]) @ [z, z * z] + scores)
    events = rng.poisson(expected * np.exp(truth.clip(max=20)))  # NumPy's counts have a limit
    drawn = _fit(_table(events=events, exposure=expected), "low").idata["posterior"]
    theta = drawn["theta"].to_numpy().reshape(-1, len(z))
    outside = np.abs((theta < truth).mean(axis=0) - 0.5)
    chance, worst = among_top(theta, 3), among_top(truth, 3)
    return {
        ("default", "50% intervals cover, %"): 100 * np.mean(outside < 0.25),
        ("default", "90% intervals cover, %"): 100 * np.mean(outside < 0.45),
        ("default", "right flags less those promised"): (worst - chance)[chance > 0.5].sum(),
    }


def _table(**columns: Any) -> pd.DataFrame:
    table = pd.DataFrame(columns)
    return table.assign(unit=numbered("H", len(table)))


def _fit(table: pd.DataFrame, best: Any, **options: Any) -> Any:
    return fit_league(table, best=best, quiet=True, **options)


def _flag(ranking: Any, end: str, places: int | str) -> set[str]:
    return set(ranking.flag(**{end: places}, cap=1).names)


ARMS = [
    *(Arm(equal, {"scenario": name}) for name in EQUAL),
    *(Arm(unequal, {"scenario": name}) for name in UNEQUAL),
    *(Arm(shaped, {"scenario": name}) for name in ("straight", "flattening", "steepening")),
    Arm(calibrated, {"scenario": "the model's own priors"}),
]
