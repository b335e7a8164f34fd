"""The likelihood of a whole table under one centre, with the units' effects integrated out."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ermodel.arrays import Floats, Ints
from ermodel.models.league.hierarchy import Design
from ermodel.models.league.likelihoods import Counts, Likelihood
from ermodel.models.league.population import Population
from ermodel.models.league.search import maximise

PILOT_NODES = 9
IMPLAUSIBLE = 10  # a fall in log likelihood that the chains will hardly ever go beyond
GROUP_COST = 3000  # what a second group adds to the graph, in rows times nodes
# Of the search for the maximum, in the standardised terms of `Marginal.population`.
LIMITS = {"beta": (-15, 15), "log_tau": (-14, 2.5), "delta": (-3, 3), "log_scatter": (-7, 3)}


@dataclass(frozen=True, eq=False)
class Group:
    """Distinct rows of the table, each standing for `copies` units, under one quadrature rule."""

    likelihood: Likelihood
    z: Floats
    copies: Floats
    nodes: int

    def take(self, rows: Ints, nodes: int) -> "Group":
        return Group(self.likelihood.take(rows), self.z[rows], self.copies[rows], nodes)


class Marginal:
    def __init__(self, design: Design, terms: int) -> None:
        self.design, self.terms = design, terms
        self.location, self.scale = design.likelihood.yardstick()
        _, rows, copies = np.unique(design.classes, return_index=True, return_counts=True)
        self._all = Group(design.likelihood.take(rows), design.z[rows], 1.0 * copies, PILOT_NODES)

    def population(self, beta: Any, tau: Any, delta: Any, scatter: Any) -> Population:
        """From `beta` and `tau` in standard units, which do not depend on those of the data."""
        level = self.location * (np.arange(self.terms) == 0)
        return Population(level + self.scale * beta, self.scale * tau, delta, scatter)

    def __call__(self, population: Population, xp: Any, groups: list[Group] | None = None) -> Any:
        total = self.design.likelihood.log_within(population.scatter, xp)
        for group in groups or self._groups:
            prior = population.at(group.z, self.terms, xp)
            each = group.likelihood.log_marginal(prior, group.nodes, xp)
            total = total + (each * group.copies).sum(axis=-1)
        return total

    def maximum(self) -> float:
        return self._search(self._groups)[1]

    @cached_property
    def _groups(self) -> list[Group]:
        """The rows in one or two groups, with as few nodes as the widest likely prior allows."""
        rows = self._all
        if not isinstance(rows.likelihood, Counts):
            return [rows]
        nodes = rows.likelihood.nodes(self._widest().at(rows.z, self.terms))
        most = int(nodes.max())
        savings = {int(few): (most - few) * np.sum(nodes <= few) for few in np.unique(nodes)}
        few = max(savings, key=lambda few: savings[few])
        if savings[few] < GROUP_COST:
            return [replace(rows, nodes=most)]
        easy = nodes <= few
        return [rows.take(np.flatnonzero(easy), few), rows.take(np.flatnonzero(~easy), most)]

    def _widest(self) -> Population:
        """The likeliest population, with τ raised until it is implausible."""
        point, height = self._search([self._all])
        while point[self.terms] < LIMITS["log_tau"][1]:
            point[self.terms] += 0.2
            if self(self._at(point[None]), np, [self._all])[0] < height - IMPLAUSIBLE:
                break
        return self._at(point[None])

    def _search(self, groups: list[Group]) -> tuple[Floats, float]:
        names = ["beta"] * self.terms + ["log_tau"]
        names += ["delta"] * self.design.widening
        names += ["log_scatter"] * self.design.likelihood.scattered
        starts = np.zeros((5, len(names)))
        starts[:, self.terms] = np.arange(-3, 2)
        cost = sum(len(group.z) * group.nodes for group in groups)
        bounds = [LIMITS[name] for name in names]
        return maximise(lambda points: self(self._at(points), np, groups), starts, bounds, cost)

    def _at(self, points: Floats) -> Population:
        beta, log_tau, rest = np.split(points, [self.terms, self.terms + 1], axis=1)
        delta = rest[:, :1] if self.design.widening else None
        scatter = np.exp(rest[:, -1:]) if self.design.likelihood.scattered else None
        return self.population(beta, np.exp(log_tau), delta, scatter)
