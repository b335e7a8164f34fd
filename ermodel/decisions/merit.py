"""MERIT: chances from intervals (Goldberg, Fanti and Shah, arXiv 2506.19083).

An interval dominates another when it is wholly better. Any k proposals that no outsider
dominates could be the true top k, and the chances fund as many as possible of the worst such
set. Intervals are given as positions, so smaller is better.
"""

import numpy as np
from scipy.optimize import linprog, nnls

from ermodel.arrays import Floats, Ints
from ermodel.decisions.chances import fill, summing_to

TOLERANCE = 1e-10  # of the guarantee, for each place
NOISE = 1e-6  # a chance this close to 0 or 1 is off only by the solvers' rounding
SETS_AT_ONCE = 4
PATIENCE = 5  # rounds for which a set that binds nothing is kept


def merit_chances(best_end: Floats | Ints, worst_end: Floats | Ints, places: int) -> Floats:
    """The most even of the optimal chances, with chance then moved to those who dominate."""
    if not 0 < places < len(best_end):
        return np.full(len(best_end), float(places > 0))
    field = Field(best_end, worst_end, places)
    chance = _moved_up(field, _most_even_optimum(field))
    chance = np.where(np.minimum(chance, 1 - chance) < NOISE, np.rint(chance), np.round(chance, 8))
    return np.array(summing_to(chance[field.position], places), dtype=float)


class Field:
    """Proposals by position. Those of one position dominate, and are dominated by, the same ones.

    Every possible top k has a threshold: it holds all intervals wholly before it, none wholly
    after it, and any of those that cover it. A position covers thresholds `first` to `past - 1`.
    """

    def __init__(self, best_end: Floats | Ints, worst_end: Floats | Ints, places: int) -> None:
        lowest, highest = np.sort(best_end)[places - 1], np.sort(worst_end)[places]
        thresholds = np.unique(best_end[(best_end >= lowest) & (best_end <= highest)])
        # A threshold after which no interval ends allows no set that the next one does not.
        ended = np.searchsorted(thresholds, worst_end, side="right")
        thresholds = thresholds[np.unique(ended[ended > 0]) - 1]
        ends = [np.searchsorted(thresholds, best_end), thresholds.searchsorted(worst_end, "right")]
        (self.first, self.past), self.position, self.sizes = np.unique(
            ends, axis=1, return_inverse=True, return_counts=True
        )
        self.places, self.thresholds = places, len(thresholds)

    def worst_sets(self, chance: Floats, most: int) -> Floats:
        """The share of each position in the sets of least chance, for thresholds far apart.

        Those with equal chances share evenly, which is an average of several such sets.
        """
        values, level = np.unique(np.round(chance, 12), return_inverse=True)
        begun, ended = (self._totals(ends, level) for ends in (self.first, self.past))
        taken = fill(begun - ended, self.places - ended.sum(axis=1, keepdims=True))
        funded = (ended + taken * (begun - ended)) @ values
        stretches = np.array_split(np.arange(self.thresholds), min(most, self.thresholds))
        worst = np.array([stretch[np.argmin(funded[stretch])] for stretch in stretches])[:, None]
        return np.where(self.past <= worst, 1.0, (self.first <= worst) * taken[worst, level])

    def _totals(self, ends: Ints, level: Ints) -> Floats:
        """How many proposals of each level have that end at or before each threshold."""
        counts = np.zeros((self.thresholds + 1, level.max() + 1))
        np.add.at(counts, (ends, level), self.sizes)
        return counts[:-1].cumsum(axis=0)


def _most_even_optimum(field: Field) -> Floats:
    """Add violated sets until there are none. Aiming at even chances keeps their number small."""
    chance: Floats = np.full(len(field.sizes), field.places / field.sizes.sum())
    sets, idle = np.empty((0, len(chance))), np.empty(0)
    while True:
        worst, held = field.worst_sets(chance, SETS_AT_ONCE), chance * field.sizes
        known = (sets @ held).min(initial=np.inf)
        violated = worst[worst @ held < known - TOLERANCE * field.places]
        if not len(violated):
            return chance
        sets = np.vstack([sets[idle < PATIENCE], violated])
        idle = np.append(idle[idle < PATIENCE], np.zeros(len(violated)))
        # Positions that no set tells apart get one variable.
        kind = np.unique([column.tobytes() for column in sets.T], return_inverse=True)[1]
        merged, sizes = (
            sets[:, np.unique(kind, return_index=True)[1]],
            np.bincount(kind, field.sizes),
        )
        guarantee = _best_guarantee(merged * sizes, sizes, field.places)
        chance = _most_even(merged, sizes, field.places, guarantee)[kind]
        binding = sets @ (chance * field.sizes) < guarantee + NOISE * field.places
        idle = np.where(binding, 0, idle + 1)


def _best_guarantee(members: Floats, sizes: Floats, places: int) -> float:
    """The largest v such that the chances in every set, a row of `members`, sum to v or more."""
    shortfalls = np.column_stack([-members, np.ones(len(members))])
    solved = linprog(
        np.append(np.zeros(len(sizes)), -1),
        A_ub=shortfalls,
        b_ub=np.zeros(len(members)),
        A_eq=np.append(sizes, 0)[None],
        b_eq=[places],
        bounds=[*[(0, 1)] * len(sizes), (0, places)],
    )
    assert solved.x is not None, solved.message
    chance = np.clip(solved.x[:-1], 0, 1)
    return float((members @ chance).min() * min(1, places / float(sizes @ chance)))


def _most_even(sets: Floats, sizes: Floats, places: int, guarantee: float) -> Floats:
    """The chances of least sum of squares that give the guarantee.

    It is a least-distance problem, which Lawson and Hanson reduce to non-negative least squares.
    """
    weights, unit = np.sqrt(sizes / places), np.eye(len(sizes))
    rows = np.vstack([sets * weights, -weights, unit, -unit])
    least = np.full(len(sets), guarantee / places - TOLERANCE / 10)
    bounds = np.concatenate([least, [-1], np.zeros(len(sizes)), -weights])
    system, target = np.vstack([rows.T, bounds]), np.append(np.zeros(len(sizes)), 1)
    residual = system @ nnls(system, target, maxiter=50 * len(rows))[0] - target
    chance: Floats = np.clip(-residual[:-1] / residual[-1] / weights, 0, 1)
    return chance


def _moved_up(field: Field, chance: Floats) -> Floats:
    """Move chance from the worst to the best until, wherever a dominates b, a has 1 or b has 0."""
    takers = np.lexsort((field.first, field.past)).tolist()[::-1]
    givers = np.lexsort((field.past, field.first)).tolist()
    held = chance * field.sizes
    while takers and givers and field.past[takers[-1]] <= field.first[givers[-1]]:
        taker, giver = takers[-1], givers[-1]
        moved = min(field.sizes[taker] - held[taker], held[giver])
        held[taker] += moved
        held[giver] -= moved
        (givers if held[giver] == 0 else takers).pop()
    return held / field.sizes
