"""The stream of a model whose effects are jointly normal once a few spreads are given."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ermodel.arrays import Floats, Ints
from ermodel.families import noise
from ermodel.families.base import Model
from ermodel.families.draws import Draws, Normals
from ermodel.families.joint import JointNormal
from ermodel.parallel import serial_blas, thread_map
from ermodel.progress import progress
from ermodel.sampling.importance import Importance, fixed_rng
from ermodel.sampling.nodes import Nodes, find_nodes
from ermodel.sampling.stream import BATCHES, CHUNK, CHUNK_DRAWS, Batch, Stream

CLOSED_FORM_UNITS = 4_000  # beyond, N² normal probabilities at each node cost more than draws
SHARPER, SHARP_UNITS = 8, 500  # among more units, one rank moves a chance too little to matter


class Quadrature(Stream):
    def __init__(self, model: Model, importance: Importance, quiet: bool) -> None:
        super().__init__(model)
        self._importance, self._quiet = importance, quiet
        self._taken: tuple[bytes, list[JointNormal]] = b"", []
        self.can_sharpen = len(self.classes) <= SHARP_UNITS

    @property
    def floor(self) -> float:
        return self.nodes.chance_error

    @property
    def marginal_error(self) -> float:
        return self.nodes.effect_error

    @cached_property
    def nodes(self) -> Nodes:
        return self._find_nodes(1)

    @cached_property
    def _sharp_nodes(self) -> Nodes:
        return self._find_nodes(SHARPER)

    def _find_nodes(self, sharper: int) -> Nodes:
        with progress(not self._quiet) as report, serial_blas():
            return find_nodes(self.model, self._importance, report, sharper)

    def batches(self, number: int, units: Ints) -> list[Batch]:
        self._normals(units)  # before the threads begin
        return super().batches(number, units)

    def marginals(self, units: Ints) -> Draws:
        nodes = self.nodes.normals
        each = thread_map(lambda node: (node.mean, node.variance), nodes)
        mean, variance = np.array(list(each)).swapaxes(0, 1)
        return Draws(mean, Normals(mean, np.sqrt(variance)), self.nodes.weights).take(units)

    def expected_ranks(self, units: Ints, sharp: bool = False) -> tuple[Floats, float] | None:
        if len(units) > CLOSED_FORM_UNITS:
            return None
        nodes, total = self._sharp_nodes if sharp else self.nodes, np.zeros(len(units))
        normals = [node.take(units) for node in nodes.normals] if sharp else self._normals(units)
        with progress(not self._quiet) as report:
            for done, ranks in enumerate(thread_map(JointNormal.expected_ranks, normals)):
                report("Summing the expected ranks", done / len(normals))
                total += nodes.weights[done] * ranks
        return total, nodes.rank_error * len(units)

    def _normals(self, units: Ints) -> list[JointNormal]:
        name, nodes = self._taken
        if name != units.tobytes():
            nodes = [node.take(units) for node in self.nodes.normals]
            self._taken = units.tobytes(), nodes
        return nodes

    def _batch(self, number: int, batch: int, units: Ints) -> Iterator[Draws]:
        """Draws in mirrored pairs, shared out among the nodes in proportion to their weights."""
        rng, pairs = fixed_rng(number, batch), self.draws(number) // BATCHES // 2
        nodes, ends = self._normals(units), self.nodes.weights.cumsum()
        picked = np.searchsorted(ends, ends[-1] * (np.arange(pairs) + rng.uniform()) / pairs)
        step = 2 ** int(np.log2(max(CHUNK / len(units) / 2, CHUNK_DRAWS)))
        for own in np.split(picked, range(step, pairs, step)):
            shared = noise.normal((len(own), nodes[0].shared), rng)
            mean, sd, shift = np.empty((3, len(own), len(units)))
            for k, start, count in zip(*np.unique(own, True, return_counts=True), strict=True):
                node, rows = nodes[k], slice(start, start + count)
                mean[rows], sd[rows], shift[rows] = node.mean, node.sd, node.shift(shared[rows])
            centres, spread = (
                np.array([mean + shift, mean - shift]),
                sd * noise.normal(sd.shape, rng),
            )
            yield Draws(centres + np.array([spread, -spread]), Normals(centres, sd))
