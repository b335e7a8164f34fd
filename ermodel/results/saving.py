from ermodel.results.fit import Fit


class Saves(Fit):
    """The part of a `Ranking` that saves it."""
