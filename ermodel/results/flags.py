from ermodel.results.fit import Fit


class Flags(Fit):
    """The part of a `Ranking` that flags and shortlists."""
