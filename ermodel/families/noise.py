"""Random numbers in randomly shifted Latin hypercubes.

Within a draw the values are independent, but each unit's values are spread evenly over the
draws. Rank probabilities then have several times less variance for the same work.
"""

from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from ermodel.arrays import Floats

LEVELS = 2**16  # a lookup is ten times as fast as the normal's inverse; no probability moves 1e-5
JITTER = 1e-8  # for each unit, so that two of them never tie by sharing a level


def uniform(shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
    """Uniform on (0, 1), stratified over all axes but the last."""
    return np.asarray((_levels(shape, rng) + rng.uniform(0.001, 0.999, shape[-1])) / LEVELS)


def normal(shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
    """Standard normal, stratified over all axes but the last."""
    values: Floats = _normal_quantiles().take(_levels(shape, rng))
    values += rng.uniform(-JITTER, JITTER, shape[-1])
    return values


def _levels(shape: tuple[int, ...], rng: np.random.Generator) -> NDArray[np.uint16]:
    """A fixed hypercube with its columns shifted at random; the sum wraps around at LEVELS.

    Its rows are shuffled too, or the results of two calls would move in step.
    """
    draws, units = int(np.prod(shape[:-1])), shape[-1]
    levels = _hypercube(draws, units)[rng.permutation(draws)]
    levels += rng.integers(LEVELS, size=units, dtype=np.uint16)
    return levels.reshape(shape)


@lru_cache(maxsize=16)
def _hypercube(draws: int, units: int) -> NDArray[np.uint16]:
    strata = (np.arange(draws) * LEVELS // draws).astype(np.uint16)
    return np.random.default_rng(0).permuted(np.tile(strata[:, None], units), axis=0)


@cache
def _normal_quantiles() -> Floats:
    return np.asarray(ndtri((np.arange(LEVELS) + 0.5) / LEVELS))
