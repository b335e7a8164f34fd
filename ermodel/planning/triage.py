"""Which units can be decided early."""

import numpy as np

from ermodel.arrays import Bools, Floats


def decided_early(
    lines: list[tuple[Floats, Floats, float]], risk: float, allowed: Bools | bool = True
) -> tuple[Bools, Bools]:
    """Who is accepted and who rejected: the surest first, while the expected errors fit `risk`.

    Each line has its units' chances, their stakes, and the room that there is. Equal chances get
    equal answers. `allowed` has a row for who may be accepted, and one for who may be rejected.
    """
    above, below = np.hstack([_sides(*line) for line in lines]) & allowed
    error = _error(np.concatenate([chance for chance, _, _ in lines]))
    within = _running(error, error * (above | below)) <= risk
    return above & within, below & within


def _sides(chance: Floats, stake: Floats, room: float) -> Bools:
    """Who may be accepted, and who rejected: the former fit the room, and the rest can fill it."""
    error, above, below = _error(chance), chance > 0.5, chance < 0.5
    above &= _running(error, stake * above) <= room
    below &= _running(error, stake * below) <= max(float(stake.sum()) - room, 0)
    return np.array([above, below])


def _error(chance: Floats) -> Floats:
    return np.asarray(np.minimum(chance, 1 - chance).round(12))


def _running(error: Floats, values: Floats) -> Floats:
    """For each unit, the sum of the values of all who are at least as sure."""
    level = np.unique(error, return_inverse=True)[1]
    return np.asarray(np.bincount(level, values).cumsum()[level])
