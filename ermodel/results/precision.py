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
    errors = f"{largest(ranks.error)} in an expected rank"
    if top is not None:
        chances = ranks.at_most(top, 1) - ranks.at_most(top)
    if chances is not None:
        errors += f" and {largest(chances)} in a chance"
    if closest.source.stream.seeded:
        source = "The figures come from a random simulation."
    else:
        source = "The result follows from the data alone, whatever the seed."
    return Note(f"{source} The numerical standard error is at most {errors}.", "precision")


def largest(errors: Floats) -> str:
    return np.format_float_positional(errors.max(initial=SMALLEST), 2, fractional=False, trim="-")
