"""Pairs of units: the chance that one is better, and the interval of their difference."""

from collections.abc import Callable

import numpy as np

from ermodel.arrays import Floats, Ints
from ermodel.ranks.approximations import Approximations
from ermodel.ranks.joint import even_draws, joint_rounds
from ermodel.ranks.rounds import Chunk, Estimate, Round
from ermodel.tables.levels import ends_of

CLOSELY = 100  # pairs, up to which chances come from conditional distributions
VALUES = 200_000_000  # differences in all, to which the draws are thinned
FEWEST_DRAWS, BLOCK = 2_000, 1_000_000


def compare_pairs(
    approximations: Approximations,
    natural: Callable[[Floats], Floats],
    a: Ints,
    b: Ints,
    level: float,
) -> tuple[Estimate, Floats]:
    """P(a is better), with a tie as a half, and the two ends of natural(a) − natural(b).

    Each pair of classes is computed once and one way round, so like pairs get like figures.
    """
    classes, rounds = approximations.classes, joint_rounds(approximations)
    turned, alike = classes[a] > classes[b], classes[a] == classes[b]
    keys = np.minimum(classes[a], classes[b]) * len(classes) + np.maximum(classes[a], classes[b])
    _, kept, back = np.unique(keys, return_index=True, return_inverse=True)
    one, other = np.where(turned, b, a)[kept], np.where(turned, a, b)[kept]
    chance, ends = _counted(rounds, natural, one, other, level)
    if len(kept) <= CLOSELY and next(iter(rounds[0].chunks(0))).given is not None:
        chance = _conditional(rounds, one, other)
    mean, ends = np.where(turned, 1 - chance.mean[back], chance.mean[back]), ends[:, back]
    mirrored = -ends[::-1]
    ends = np.where(alike, (ends + mirrored) / 2, np.where(turned, mirrored, ends))
    return Estimate(np.where(alike, 0.5, mean), chance.error[back] * ~alike), ends + 0.0


def _counted(
    rounds: list[Round], natural: Callable[[Floats], Floats], a: Ints, b: Ints, level: float
) -> tuple[Estimate, Floats]:
    units, places = np.unique([a, b], return_inverse=True)
    a, b = places.reshape(2, -1)
    effects = even_draws(rounds, lambda chunk: chunk.rows[:, units])
    draws = min(len(effects), max(VALUES // len(a), FEWEST_DRAWS))
    effects = effects[np.linspace(0, len(effects) - 1, draws).round().astype(int)].T.copy()
    values, step = natural(effects), max(BLOCK // draws, 1)
    at = np.rint(np.multiply(ends_of(level), draws - 1)).astype(int)
    chance, ends = np.empty(len(a)), np.empty((2, len(a)))
    for start in range(0, len(a), step):
        part = slice(start, start + step)
        chance[part] = (1 + np.sign(effects[a[part]] - effects[b[part]]).mean(axis=1)) / 2
        ends[:, part] = np.sort(values[a[part]] - values[b[part]])[:, at].T
    return Estimate(chance, np.sqrt(chance * (1 - chance) / draws)), ends


def _conditional(rounds: list[Round], a: Ints, b: Ints) -> Estimate:
    def better(chunk: Chunk) -> Floats:
        assert chunk.given is not None
        ahead = chunk.given.take(a).above(chunk.effects[..., b])
        return (ahead + 1 - chunk.given.take(b).above(chunk.effects[..., a])) / 2

    each = [own.means(better, len(a)) for own in rounds]
    return Estimate.combined(each, [own.draws for own in rounds])
