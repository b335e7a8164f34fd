from ermodel.results.fit import Fit


class Centres(Fit):
    """The part of a `Ranking` that shows a league's fitted centre and spread."""
