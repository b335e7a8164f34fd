"""The likelihood of a whole table under one centre, with the units' effects integrated out."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ermodel.arrays import Floats, Ints
from ermodel.families.league.hierarchy import UnitData
from ermodel.families.league.likelihoods import Counts, Likelihood
from ermodel.families.league.population import Population
from ermodel.families.league.tails import Tails
from ermodel.families.matrix import DesignMatrix
from ermodel.families.search import maximise

PILOT_NODES = 9
IMPLAUSIBLE = 10  # a fall in log likelihood that the chains will hardly ever go beyond
LEAST_SD = 1e-3  # a floor under a prior's SD in the search, which would stall on a sharper prior
EXPANDED = 1.5  # the width up to which one node does for a component of little weight
GROUP_COST = 1000  # what a second group adds to the graph, in rows times nodes
# Of the search for the maximum, in the standardised terms of `Marginal.population`.
LIMITS = {"beta": (-15, 15), "log_tau": (-14, 2.5), "delta": (-3, 3), "log_scatter": (-7, 3)}


@dataclass(frozen=True, eq=False)
class DistinctRows:
    """Distinct rows of the table, each standing for `copies` units, under one quadrature rule."""

    likelihood: Likelihood
    matrix: DesignMatrix
    copies: Floats
    nodes: int

    def take(self, rows: Ints, nodes: int) -> "DistinctRows":
        return DistinctRows(
            self.likelihood.take(rows), self.matrix.take(rows), self.copies[rows], nodes
        )

    def by_component(self, population: Population, tails: Tails, xp: Any) -> Any:
        """Each row's log likelihood under each component of the tails, on the first axis.

        The wider ones would need more nodes for the same accuracy, but have far less weight.
        """
        prior = population.at(self.matrix, xp)
        each = prior.widened(tails.scales_before(prior.mean.ndim))  # at once, for a small graph
        return self.likelihood.log_marginal(each, self.nodes, xp)


class Marginal:
    def __init__(self, data: UnitData, centre: str) -> None:
        self.data, self.matrix = data, data.matrix(centre)
        self.terms = len(self.matrix)
        self.location, self.scale = data.likelihood.yardstick()
        _, rows, copies = np.unique(data.classes, return_index=True, return_counts=True)
        self._all = DistinctRows(
            data.likelihood.take(rows), self.matrix.take(rows), 1.0 * copies, PILOT_NODES
        )
        self._names = ["beta"] * self.terms + ["log_tau"] + ["delta"] * data.widening
        self._names += ["log_scatter"] * data.likelihood.scattered

    def population(self, beta: Any, tau: Any, delta: Any, scatter: Any) -> Population:
        """From `beta` and `tau` in standard units, which do not depend on those of the data."""
        level = self.location * (np.arange(self.terms) == 0)
        return Population(level + self.scale * beta, self.scale * tau, delta, scatter)

    def __call__(
        self, population: Population, xp: Any, groups: list[DistinctRows] | None = None
    ) -> Any:
        total = self.data.likelihood.log_within(population.scatter, xp)
        for group in groups or self._groups:
            each = self.data.tails.mixed(group.by_component(population, self.data.tails, xp), xp)
            total = total + (each * group.copies).sum(axis=-1)
        return total

    def regression(self, tau: Any, delta: Any, scatter: Any, xp: Any) -> tuple[Floats, Floats, Any]:
        """The table as a rough weighted regression in standard units: x, y and the weights."""
        rows = self._all
        spread = tau if delta is None else tau * xp.exp(delta * rows.matrix.z)
        noise = rows.likelihood.rough_variances(scatter) / self.scale**2
        y = (rows.likelihood.rough_effects() - self.location) / self.scale
        return rows.matrix.columns, y, rows.copies / (spread * spread * self._inflation + noise)

    @cached_property
    def _inflation(self) -> Floats:
        """Each row's variance in units of τ², roughly, so that an outlier has little weight."""
        tails = self.data.tails
        if not tails.heavy:
            return np.ones(1)
        shares = tails.shares(self._all.by_component(self.likeliest(), tails, np))
        return np.asarray(1 / (np.power(tails.scales, -2.0) @ shares[:, 0]))

    def likeliest(self) -> Population:
        return self._at(self._pilot[0][None])

    def maximum(self) -> float:
        return self._search(self._groups)[1]

    def rough(self, spread: str) -> tuple[float, float]:
        """The likeliest "tau" or "scatter" and a rough standard error, kept within the prior."""
        name = f"log_{spread}"
        index = self._names.index(name)
        likeliest, widest = np.exp([self._pilot[0][index], self._raised(name)[index]])
        error = (widest - likeliest) / np.sqrt(2 * IMPLAUSIBLE)
        return min(likeliest, 1.0), min(error, 0.5) or 0.5

    @cached_property
    def _groups(self) -> list[DistinctRows]:
        """The rows in one or two groups, with as few nodes as the widest likely prior allows."""
        rows = self._all
        if not isinstance(rows.likelihood, Counts):
            return [rows]
        prior = self._at(self._raised("log_tau")[None]).at(rows.matrix)
        widest = rows.likelihood.peak(prior.widened(max(self.data.tails.scales)), np)[0].width()
        nodes = np.maximum(rows.likelihood.nodes(prior), PILOT_NODES * (widest > EXPANDED))[0]
        most = int(nodes.max())
        savings = {int(few): (most - few) * np.sum(nodes <= few) for few in np.unique(nodes)}
        few = max(savings, key=lambda few: savings[few])
        if savings[few] < GROUP_COST:
            return [replace(rows, nodes=most)]
        easy = nodes <= few
        return [rows.take(np.flatnonzero(easy), few), rows.take(np.flatnonzero(~easy), most)]

    @cached_property
    def _pilot(self) -> tuple[Floats, float]:
        return self._search([self._all])

    def _raised(self, name: str) -> Floats:
        """The likeliest point, with one spread raised until it is implausible."""
        (point, height), index = self._pilot, self._names.index(name)
        point = point.copy()
        while point[index] < LIMITS[name][1]:
            point[index] += 0.2
            if self._height(point[None], [self._all])[0] < height - IMPLAUSIBLE:
                break
        return point

    def _search(self, groups: list[DistinctRows]) -> tuple[Floats, float]:
        starts = np.zeros((5, len(self._names)))
        starts[:, self.terms] = np.arange(-3, 2)
        cost = sum(group.likelihood.rows * group.nodes for group in groups)
        cost *= len(self.data.tails.scales)
        bounds = [LIMITS[name] for name in self._names]
        return maximise(lambda points: self._height(points, groups), starts, bounds, cost)

    def _height(self, points: Floats, groups: list[DistinctRows]) -> Floats:
        """The log likelihood, less the pull of any priors that are tight enough to matter."""
        beta, tau = points[:, : self.terms], np.exp(points[:, [self.terms]])
        pull = beta * self.matrix.in_tau / np.hypot(self.matrix.prior_sds(tau), LEAST_SD)
        return np.asarray(self(self._at(points), np, groups) - np.square(pull).sum(axis=1) / 2)

    def _at(self, points: Floats) -> Population:
        beta, log_tau, rest = np.split(points, [self.terms, self.terms + 1], axis=1)
        delta = rest[:, :1] if self.data.widening else None
        scatter = np.exp(rest[:, -1:]) if self.data.likelihood.scattered else None
        return self.population(beta, np.exp(log_tau), delta, scatter)
