"""Who reads what, as a transport problem: the most expertise, with loads as even as allowed."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import linprog
from scipy.sparse.csgraph import breadth_first_order, maximum_flow

from ermodel.arrays import Bools, Floats, Ints

SPARE = 3  # candidates of each proposal and each assessor, beyond what they need
JITTER = 1e-3  # random merit, so that equal choices do not fall into fixed teams
PRICINGS = 6  # the most times that better candidates are looked for
MOST_WORK = 30_000  # reviews assigned, over all those times


@dataclass(frozen=True, eq=False)
class Task:
    needs: Ints  # reviews of each proposal
    loads: Ints  # the most for each assessor
    allowed: Bools  # (proposals, assessors)
    expertise: Floats | None = None  # the same shape, from 0 to 1
    even: bool = True  # whether even loads come before expertise


@dataclass(frozen=True, eq=False)
class Shortage:
    """Proposals that together need more reviews than those who may read them can give."""

    proposals: Ints
    assessors: Ints  # those who may read any of them
    needed: int
    available: int


def match(task: Task, rng: np.random.Generator) -> Bools | Shortage:
    """The pairs that are chosen, as (proposals, assessors), or why there can be none.

    The linear program runs on a few candidate pairs. Its prices then show which others would
    improve it.
    """
    share = -(-int(task.needs.sum()) // len(task.loads))
    level = replace(task, loads=task.loads.clip(max=share))  # a far smaller problem, if it will do
    if isinstance(candidates := _any_solution(level), Shortage):
        candidates = _any_solution(task)
    elif task.even or task.expertise is None:
        task = level
    if isinstance(candidates, Shortage):
        return candidates
    merit = JITTER * rng.random(task.allowed.shape, dtype=np.float32)
    merit += 0 if task.expertise is None else task.expertise
    merit[~task.allowed] = -np.inf
    profit = merit
    for _ in range(np.clip(MOST_WORK // task.needs.sum(), 1, PRICINGS)):
        best = _best(profit, int(task.needs.max()) + SPARE) | _best(profit.T, share + SPARE).T
        candidates |= best & (profit > 0 if profit is not merit else task.allowed)
        chosen, prices = _solve(task, merit, candidates)
        profit = np.where(candidates, -np.inf, merit + prices)
        if profit.max() < 2 * JITTER:
            break
    return chosen


def _any_solution(task: Task) -> Bools | Shortage:
    """By a maximum flow. If that falls short, its narrowest cut is the constraint that fails."""
    proposals, assessors = task.allowed.shape
    blocks: Any = [
        [sparse.csr_array((1, 1)), sparse.csr_array(task.needs[None]), None, None],
        [None, None, sparse.csr_array(task.allowed), None],
        [None, None, None, sparse.csr_array(task.loads[:, None])],
        [sparse.csr_array((1, 1)), None, None, None],
    ]
    network = sparse.block_array(blocks, format="csr", dtype=np.int32)
    found = maximum_flow(network, 0, proposals + assessors + 1)
    if found.flow_value == task.needs.sum():
        return np.asarray((found.flow[1 : proposals + 1, proposals + 1 : -1] > 0).toarray())
    room = ((network - found.flow) > 0).astype(float)
    reached = breadth_first_order(room, 0, return_predecessors=False)
    short = np.sort(reached[(reached > 0) & (reached <= proposals)]) - 1
    can_give = np.minimum(task.allowed[short].sum(axis=0), task.loads)
    readers = np.flatnonzero(task.allowed[short].any(axis=0))
    return Shortage(short, readers, int(task.needs[short].sum()), int(can_give.sum()))


def _best(merit: Floats, count: int) -> Bools:
    """The `count` largest in each row."""
    place = max(merit.shape[1] - count, 0)
    return np.asarray(merit >= np.partition(merit, place, axis=1)[:, [place]])


def _solve(task: Task, merit: Floats, candidates: Bools) -> tuple[Bools, Floats]:
    """The best of the candidates, and the price of adding each pair.

    Each assessor has a slot for every review, and each slot costs more than the one before.
    """
    (proposals, assessors), (proposal, assessor) = merit.shape, np.nonzero(candidates)
    slots = np.minimum(task.loads, candidates.sum(axis=0) + 1)
    owner = np.repeat(np.arange(assessors), slots)
    position = np.arange(len(owner)) - (np.cumsum(slots) - slots)[owner]
    cost = np.append(-merit[candidates], position * (3.0 if task.even else 3 * JITTER))
    pairs, size = np.arange(len(proposal)), len(cost)
    rows = np.concatenate([proposal, proposals + assessor, proposals + owner])
    columns = np.concatenate([pairs, np.arange(size)])
    signs = np.where(columns < len(pairs), 1.0, -1.0)
    matrix: Any = sparse.csr_array((signs, (rows, columns)), shape=(proposals + assessors, size))
    totals = np.append(task.needs, np.zeros(assessors)).astype(float)
    # The matrix is a network's, so every vertex, and hence the solution, is in whole numbers.
    # Where merits are nearly equal, the simplex method would take ten times as long.
    found: Any = linprog(cost, A_eq=matrix, b_eq=totals, bounds=(0, 1), method="highs-ipm")
    chosen = np.zeros_like(candidates)
    chosen[candidates] = found.x[pairs] > 0.5
    prices = found.eqlin.marginals.astype(np.float32)
    return chosen, prices[:proposals, None] + prices[proposals:]
