"""A rule with few nodes for integrating over a model's spreads, since each costs a factorisation.

The nodes are the first points of a Sobol sequence. Their weights are adjusted until they have the
moments of a far finer lattice rule, which costs only evaluations of the density. Both are doubled
until that changes nothing that matters. The nodes are then thinned to a few that do as well.
"""

from dataclasses import dataclass
from itertools import combinations_with_replacement, islice
from math import comb

import numpy as np
from scipy.optimize import nnls
from scipy.special import ndtr

from ermodel.arrays import Floats
from ermodel.families.base import Model
from ermodel.families.joint import JointNormal
from ermodel.progress import Report
from ermodel.sampling.importance import Importance, Points, fixed_rng

FEWEST_NODES, MOST_NODES = 16, 1024
FEWEST_POINTS, MOST_POINTS = 2048, 262_144
NODES_PER_MOMENT, MOST_DEGREE = 3, 4
MOST_WORK = 1e11  # the cube of a factor's size, over all nodes; but two rules are always compared
WIDEN = 1.3  # the figures are least like polynomials in the tails, so more nodes go there
WATCHED = 32  # units on which two rules are compared


@dataclass(frozen=True, eq=False)
class Nodes:
    normals: list[JointNormal]
    weights: Floats
    rank_error: float  # of an expected rank, as a share of the number of units
    chance_error: float  # of a rank
    effect_error: float  # of the chance that an effect passes a value


def find_nodes(model: Model, importance: Importance, report: Report, sharper: int = 1) -> Nodes:
    """Expected ranks can be made several times `sharper`, on up to that many times the nodes."""
    size, lattices = len(model.classes), importance.lattices(FEWEST_POINTS)
    watched = np.unique(np.linspace(0, size - 1, WATCHED).astype(int))
    laxity = np.clip(size / 100, 1, 5)
    goals = np.array([max(1e-3 / size, 1e-5 * laxity), *[2e-4 * laxity**0.5] * 2, *[1e-3] * 4])
    goals[0], limit = goals[0] / sharper, MOST_NODES * sharper
    rows, weights = importance.even_points(limit, [fixed_rng()], widen=WIDEN)
    spreads = np.array(list(rows.values()))
    (first,) = model.joint({name: own[[weights.argmax()]] for name, own in rows.items()})
    most = np.clip(MOST_WORK / (len(first.root) ** 3 + 1), 2 * FEWEST_NODES, limit)
    count = FEWEST_NODES if size > 1000 or most < MOST_NODES else 4 * FEWEST_NODES
    marks, gaps, earlier = _marks(first.take(watched)), 0 * goals, np.array(np.inf)
    fine = list(islice(lattices, 3))
    moments, shifts = _moments(fine, spreads)
    figures: list[Floats] = []
    while True:
        new = {name: own[len(figures) : count] for name, own in rows.items()}
        for node in model.joint_of(watched, new):
            report(f"Integrating over the spreads at {count} nodes", len(figures) / count)
            figures.append(_figures(node, marks))
        terms = _terms(len(spreads), count)
        adjusted = _adjusted(weights[:count], moments[:terms, :count])
        found = np.tensordot(adjusted, figures, 1)
        # What the last doublings of the lattice did to the figures, by way of their moments.
        moved = adjusted * (shifts[:, :terms] @ moments[:terms, :count])
        doubts = np.abs(np.tensordot(moved, figures - found, 1)).max(axis=(0, 2))
        if (doubts > goals).any() and FEWEST_POINTS << len(fine) <= MOST_POINTS:
            fine.append(next(lattices))
            moments, shifts = _moments(fine, spreads)
            continue
        # Two rules can agree by luck, so a gap is not believed to shrink more than threefold.
        gaps = np.maximum(np.abs(found - earlier).max(axis=1), np.nan_to_num(gaps, posinf=0) / 3)
        if (gaps <= goals).all() or 2 * count > most:
            break
        count, earlier = 2 * count, found
    gaps = np.hypot(gaps, doubts)
    scaled = (np.array(figures) - found) / goals[:, None]
    thinned = _thinned(adjusted, scaled.reshape(count, -1), moments[: 1 + len(rows), :count])
    used = np.flatnonzero(thinned)
    normals = list(model.joint({name: own[used] for name, own in rows.items()}))
    # The finer rule's error is at most about its distance from the coarser: two standard errors.
    return Nodes(normals, thinned[used], gaps[0] / 2, gaps[1:3].max() / 2, gaps[3:].max() / 2)


def _marks(node: JointNormal) -> Floats:
    """Each effect's quartiles among the others', then its own quartiles and 90% interval."""
    mean, sd = _standardised(node)
    own = node.mean + np.outer([-1.6, -0.7, 0.7, 1.6], np.sqrt(node.variance))
    return np.vstack([mean + np.outer([-0.7, 0.7], sd), own])


def _figures(some: JointNormal, marks: Floats) -> Floats:
    """Expected ranks as shares, and the chances of passing the marks."""
    mean, sd = _standardised(some)
    scores = np.vstack([(mean - marks[:2]) / sd, (some.mean - marks[2:]) / np.sqrt(some.variance)])
    return np.vstack([some.expected_ranks() / len(mean), ndtr(scores)])


def _standardised(node: JointNormal) -> tuple[Floats, Floats]:
    """Each effect's mean and SD in units of the spread of all, since ranks have no unit."""
    gaps = node.mean - node.mean.mean()
    spread = np.sqrt((gaps @ gaps + node.variance.sum()) / len(gaps))
    return gaps / spread, np.sqrt(node.variance) / spread


def _terms(spreads: int, nodes: int) -> int:
    """How many polynomials so many nodes can be made to integrate: all up to some degree."""
    counts = [comb(spreads + degree, degree) for degree in range(1, MOST_DEGREE + 1)]
    return max(own for own in counts if own == counts[0] or NODES_PER_MOMENT * own <= nodes)


def _moments(fine: list[Points], nodes: Floats) -> tuple[Floats, Floats]:
    """Polynomials of rising degree that are orthonormal under the fine rule.

    It gives their values at the nodes, and what each of the last two doublings did to their means.
    A doubling leaves an error as it was half of the time, so the one before counts too, by half.
    """
    spreads = np.hstack([*(list(rows.values()) for rows, _ in fine), nodes])
    weights = np.concatenate([*(own for _, own in fine), 0 * nodes[0]])
    weights /= weights.sum()
    # Bounded, and straight near zero, where a weak signal's ranks are in proportion to the spread.
    x = spreads / np.hypot(spreads, 2 * (spreads @ weights)[:, None])
    x -= (x @ weights)[:, None]
    x = np.linalg.inv(np.linalg.cholesky((x * weights) @ x.T)) @ x
    powers: dict[tuple[int, ...], Floats] = {(): np.ones(len(weights))}
    for degree in range(1, MOST_DEGREE + 1):
        for term in combinations_with_replacement(range(len(x)), degree):
            powers[term] = powers[term[:-1]] * x[term[-1]]
    values, last = np.array(list(powers.values())), len(fine[-1][1])
    whitening = np.linalg.inv(np.linalg.cholesky((values * weights) @ values.T))
    quarter, half, whole = (
        values[:, :end] @ weights[:end] / weights[:end].sum() for end in (last // 2, last, 2 * last)
    )
    shifts = np.array([half - whole, (quarter - half) / 2]) @ whitening.T
    return whitening @ values[:, -nodes.shape[1] :], shifts


def _adjusted(weights: Floats, moments: Floats) -> Floats:
    """Weights near these, and none negative, under which all but the first polynomial average 0."""
    weights, unit = weights / weights.sum(), np.eye(len(moments))
    for _ in range(4):
        products = (moments * weights) @ moments.T + 1e-4 * unit
        step = np.linalg.solve(products, unit[0] - moments @ weights)
        weights = (weights * (1 + step @ moments)).clip(0)
    return np.asarray(weights / weights.sum())


def _thinned(weights: Floats, figures: Floats, moments: Floats) -> Floats:
    """Weights, most of them 0, that keep the moments and each way in which the figures vary."""
    _, strengths, ways = np.linalg.svd(figures * weights[:, None] ** 0.5, full_matrices=False)
    strong = strengths > 0.1
    kept = np.vstack([moments, ways[strong] @ figures.T / strengths[strong, None]])
    found = weights * nnls(kept * weights, kept @ weights, maxiter=100 * len(kept))[0]
    return np.asarray(found / found.sum())
