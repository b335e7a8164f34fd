"""NumPy in place of the two operations that PyTensor's interpreter loops over in Python."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ermodel.arrays import Floats
from ermodel.families.imports import Mode, pytensor


class Whole(pytensor.graph.Op):  # type: ignore[misc]
    """A function of a whole batch, whose result has the batch's shape."""

    __props__ = ("function",)

    def __init__(self, function: Callable[[Floats], Floats]) -> None:
        self.function = function

    def make_node(self, batch: Any) -> Any:
        return pytensor.graph.Apply(self, [batch], [batch.type()])

    def perform(self, node: Any, inputs: list[Floats], outputs: list[list[Any]]) -> None:
        outputs[0][0] = self.function(inputs[0])


def _softplus(values: Floats) -> Floats:
    return np.asarray(np.logaddexp(0, values))


def _cholesky(matrices: Floats) -> Floats:
    """NaN for a matrix that has no factor, which halving the batch finds."""
    try:
        return np.linalg.cholesky(matrices)
    except np.linalg.LinAlgError:
        if len(matrices) == 1:
            return np.full_like(matrices, np.nan)
        return np.concatenate([_cholesky(half) for half in np.array_split(matrices, 2)])


def _rewrite(graph: Any, node: Any) -> list[Any] | None:
    inner = getattr(node.op, "core_op", None) or getattr(node.op, "scalar_op", None)
    function = {"Cholesky": _cholesky, "Softplus": _softplus}.get(type(inner).__name__)
    return [Whole(function)(node.inputs[0])] if function else None


_rewriting = pytensor.graph.rewriting.basic
# Plain Python with no other rewriting: ready in a moment, and NumPy does the work.
INTERPRETED = Mode("py", _rewriting.in2out(_rewriting.node_rewriter(None)(_rewrite)))
