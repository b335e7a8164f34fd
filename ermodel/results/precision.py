"""How precise a result's figures are, in a sentence."""

import numpy as np

from ermodel.arrays import Floats
from ermodel.ranks.approximations import Approximation
from ermodel.text.notes import Note

SMALLEST = 0.001  # a smaller error is stated as this


def precision(
    closest: Approximation, top: int | None = None, chances: Floats | None = None
) -> Note:
    """Of the expected ranks and, for a decision, of the chances of being in the `top`.

    A decision that rests on other chances gives their errors as `chances`.
    """
    ranks = closest.ranks
    errors = f"{_largest(ranks.error)} in an expected rank"
    if top is not None:
        chances = ranks.at_most(top, 1) - ranks.at_most(top)
    if chances is not None:
        errors += f" and {in_points(chances)} in a chance"
    if closest.source.stream.seeded:
        source = "The figures come from a random simulation."
    else:
        source = "The result follows from the data alone, whatever the seed."
    return Note(f"{source} The numerical standard error is at most {errors}.", "precision")


def in_points(errors: Floats) -> str:
    """The largest of some chances' errors."""
    return f"{_largest(errors, 100)} percentage points"


def _largest(errors: Floats, scale: int = 1) -> str:
    largest = scale * errors.max(initial=SMALLEST)
    return np.format_float_positional(largest, 2, fractional=False, trim="-")
