"""The draw. All of its randomness is SHA-256 of the record's hash and a public seed."""

import hashlib
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate, pairwise
from math import ceil
from numbers import Integral

from ermodel.decisions.budget import in_coins
from ermodel.decisions.chances import summing_to
from ermodel.decisions.spending import spend
from ermodel.errors import InputError

# Each draw takes the entrants in the order of their tickets. It returns their positions in that
# order: the winners, and the reserve list.
Drawn = tuple[list[int], list[int]]


def checked_seed(public_seed: object) -> str:
    """The seed as text that anyone can type again."""
    seed = str(public_seed) if isinstance(public_seed, Integral) else public_seed
    if not (isinstance(seed, str) and seed and seed.isprintable() and seed == seed.strip()):
        raise InputError(
            "public_seed (--public-seed) must be one line of text with no space at either end, "
            f"not {public_seed!r}. Use a value that nobody knew when the record's hash was "
            "published, such as the numbers of a later national lottery."
        )
    return seed


def digest(*lines: str) -> str:
    """What `printf '%s\\n' LINES... | sha256sum` prints."""
    return hashlib.sha256("".join(f"{line}\n" for line in lines).encode()).hexdigest()


def draw_places(chances: Sequence[float], places: int, start: str) -> Drawn:
    """With equal chances, the first tickets win. Unequal ones are sampled systematically.

    The chances are laid end to end, and those win that hold one of the points u, u + 1, ...
    where u is the hash `start` as a fraction. The likeliest of the others head the reserve list.
    """
    entrants = range(len(chances))
    if len(set(chances)) <= 1:
        return list(entrants[:places]), list(entrants[places:])
    point = Fraction(int(start, 16), 2**256)
    ends = accumulate(summing_to(chances, places), initial=Fraction(0))
    won = [after > before for before, after in pairwise(ceil(end - point) for end in ends)]
    losers = sorted((i for i in entrants if not won[i]), key=lambda i: -chances[i])
    return [i for i in entrants if won[i]], losers


def draw_money(costs: Sequence[Fraction], money: Fraction, skip: bool) -> Drawn:
    """Spend in the order of the tickets. Those dearer than all the money end the reserve list."""
    entrants = [i for i, cost in enumerate(costs) if cost <= money]
    coins, purse = in_coins([costs[i] for i in entrants], money)
    paid = dict(zip(entrants, spend(coins[None], purse, skip)[0], strict=True))
    too_dear = [i for i in range(len(costs)) if i not in paid]
    return [i for i in paid if paid[i]], [i for i in paid if not paid[i]] + too_dear
