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


def scores(uniform: Floats) -> Floats:
    """The standard normal values that have these chances below them."""
    scaled = uniform * LEVELS
    levels = scaled.astype(np.intp)
    scaled -= levels
    scaled *= JITTER
    scaled += _normal_quantiles().take(levels, mode="clip")
    return scaled


def _levels(shape: tuple[int, ...], rng: np.random.Generator) -> NDArray[np.uint16]:
    """A fixed hypercube with its columns shifted at random; the sum wraps around at LEVELS.

    Its draws are shuffled too, or the results of two calls would move in step.
    """
    repeats, rows, units = shape[0], int(np.prod(shape[1:-1])), shape[-1]
    levels = _hypercube(repeats, rows, units)[rng.permutation(repeats)]
    levels += rng.integers(LEVELS, size=units, dtype=np.uint16)
    return (levels[:, rng.permutation(rows)] if rows > 1 else levels).reshape(shape)


@lru_cache(maxsize=16)
def _hypercube(repeats: int, rows: int, units: int) -> NDArray[np.uint16]:
    """Each row's repeats are spread evenly too, since rows differ in their weight and their law."""
    rng, (coarse, fine) = np.random.default_rng(0), np.indices((repeats, rows, units))[:2]
    strata = rng.permuted(coarse, axis=0) * rows + rng.permuted(fine[0], axis=0)
    return np.asarray(strata * LEVELS // (repeats * rows), dtype=np.uint16)


@cache
def _normal_quantiles() -> Floats:
    return np.asarray(ndtri((np.arange(LEVELS) + 0.5) / LEVELS))
