"""Random numbers in Latin hypercubes.

Every draw is an exact, independent-across-units draw, but each unit's values are spread evenly
over the draws. Rank probabilities then have several times less variance for the same work.
"""

import numpy as np
from scipy.special import ndtri

from ermodel.arrays import Floats


def uniform(shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
    """Uniform on (0, 1), stratified over all axes but the last."""
    draws = int(np.prod(shape[:-1]))
    strata = np.broadcast_to(np.arange(draws, dtype=float)[:, None], (draws, shape[-1]))
    values = rng.permuted(strata, axis=0, out=np.empty(strata.shape))
    values += rng.uniform(1e-9, 1 - 1e-9, values.shape)
    values /= draws
    return values.reshape(shape)


def normal(shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
    """Standard normal, stratified over all axes but the last."""
    values = uniform(shape, rng)
    ndtri(values, out=values)
    return values
