"""A simulated league table."""

from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import expit

from ermodel.arrays import Arrays, Floats
from ermodel.errors import InputError, check_choice
from ermodel.families.league.population import SizeScale
from ermodel.studies.simulated import Simulated, numbered
from ermodel.tables.league import Likelihood

Shape = Literal["level", "straight", "flattening", "steepening"]

SLOPE, NOISE = 0.6, 5
BASELINE, LINK = 0.1, 0.4  # for events: their chance at an effect of 0, and its log for each 1


def simulate_league(
    units: int = 100,
    *,
    shape: Shape = "straight",
    widening: float = 1,
    sizes: tuple[float, float] = (4, 400),
    likelihood: Likelihood = "normal",
    seed: int | np.random.SeedSequence = 0,
) -> Simulated:
    """Units with sizes evenly spread on a log scale, whose true effects have variance 1.

    The centre rises with size: along a line, or only among large units (flattening), or twice as
    fast among small ones (steepening), or not at all (level). The spread about it is `widening`
    times as large at the smallest size as at the median one.

    Estimates have a standard error of 5/√size, and high is best. Events are the bad outcome, so
    low is best; there the effects are scaled by 0.4, as log odds or log ratios.
    """
    check_choice("shape", shape, Shape)
    check_choice("likelihood", likelihood, Likelihood)
    if not (units >= 3 and 1 <= sizes[0] <= sizes[1] - 1 and 0 < widening < np.inf):
        raise InputError("A league needs 3 units, rising sizes from 1 up, and widening above 0.")
    rng = np.random.default_rng(seed)
    size = np.rint(np.geomspace(*sizes, units))
    truth = rng.normal(*_population(SizeScale.of(size)(size), shape, widening))
    if likelihood != "normal":
        truth *= LINK
    labels = numbered("U", units)
    table = {"unit": labels, "size": size.astype(int), **_observe(truth, size, likelihood, rng)}
    index = pd.Index(labels, name="unit")
    return Simulated(pd.DataFrame(table), pd.Series(truth, index=index, name="truth"))


def _population(z: Floats, shape: Shape, widening: float) -> tuple[Floats, Floats]:
    small = np.minimum(z, 0)
    bends = {"level": 0 * z, "straight": z, "flattening": z - small, "steepening": z + small}
    centre = SLOPE * bends[shape]
    spread = widening ** ((z - np.median(z)) / (z[0] - np.median(z) or 1))
    left = 1 - centre.var(ddof=1)
    if left <= 0:
        raise InputError("With these sizes the centre alone varies more than 1. Use more units.")
    return centre, spread * np.sqrt(left / np.mean(spread**2))


def _observe(truth: Floats, size: Floats, kind: Likelihood, rng: np.random.Generator) -> Arrays:
    if kind == "normal":
        se = NOISE / np.sqrt(size)
        return {"estimate": rng.normal(truth, se), "se": se}
    if kind == "binomial":
        chance = expit(np.log(BASELINE / (1 - BASELINE)) - truth)
        return {"events": rng.binomial(size.astype(int), chance)}
    expected = BASELINE * size
    return {"events": rng.poisson(expected * np.exp(-truth)), "expected": expected}
