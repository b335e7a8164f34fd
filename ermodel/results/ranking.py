"""The result of every fit."""

from ermodel.results.centres import Centres
from ermodel.results.flags import Flags
from ermodel.results.funding import Funds
from ermodel.results.reviews import Reviews
from ermodel.results.saving import Saves


class Ranking(Funds, Flags, Reviews, Centres, Saves):
    """Units ranked with their uncertainty. Rank 1 is the best, whichever way the scores point."""
