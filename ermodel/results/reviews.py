from ermodel.results.fit import Fit


class Reviews(Fit):
    """The part of a `Ranking` that answers a panel chair's questions."""
