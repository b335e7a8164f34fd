"""Coordinates for β in which it is close to standard normal, whatever the spread.

How well the data fix β depends on τ, by orders of magnitude when one unit is far more precise
than the rest. Sampling β's distance from its weighted least squares estimate removes that funnel.
"""

from typing import Any

from ermodel.arrays import Floats


def unwhiten(white: Any, x: Floats, y: Floats, weights: Any, sds: Any, xp: Any) -> tuple[Any, Any]:
    """β from its coordinates, and the log Jacobian, when y ~ β·x with priors N(0, `sds`) on β.

    The Cholesky factor is written out, because PyTensor would loop in Python over a batch of them.
    """
    terms, rows = len(x), [*x, y]
    factor: dict[tuple[int, int], Any] = {}
    for j in range(terms):
        for i in range(j, terms + 1):
            entry = (weights * (rows[i] * rows[j])).sum(axis=-1)
            for k in range(j):
                entry = entry - factor[i, k] * factor[j, k]
            factor[i, j] = xp.sqrt(entry + sds[..., j] ** -2) if i == j else entry / factor[j, j]

    beta: dict[int, Any] = {}
    for j in reversed(range(terms)):
        known = sum(factor[i, j] * beta[i] for i in beta)
        beta[j] = (factor[terms, j] + white[..., j] - known) / factor[j, j]
    columns = [xp.expand_dims(beta[j], -1) for j in range(terms)]
    return xp.concatenate(columns, axis=-1), -sum(xp.log(factor[j, j]) for j in range(terms))
