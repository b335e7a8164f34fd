"""Where each unit's mark lies in a plot, so that a page can point at it."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ermodel.arrays import Floats, Ints


class Spots(Artist):
    """Draws nothing. It stays with its axes until the layout is final."""

    def __init__(self, places: Ints, points: Floats) -> None:
        super().__init__()
        self.places, self.points = places, points
        self.set(visible=False, in_layout=False)


def note(ax: Axes, places: Ints, x: Floats | Ints, y: Floats | Ints) -> None:
    """The units in these places have their marks at these points."""
    ax.add_artist(Spots(places, np.column_stack([x, y]).astype(float)))


def located(plot: Figure) -> tuple[Ints, Floats]:
    """The places, and their points as shares of a laid-out figure, from its top left."""
    places: list[Ints] = [np.zeros(0, dtype=np.int64)]
    points = [np.zeros((0, 2))]
    for ax in plot.axes:
        for own in (artist for artist in ax.artists if isinstance(artist, Spots)):
            shares = (ax.transData + plot.transFigure.inverted()).transform(own.points)
            drawn = np.isfinite(shares).all(axis=1)
            places.append(own.places[drawn])
            points.append((shares * [1, -1] + [0, 1])[drawn])
    return np.concatenate(places), np.concatenate(points)
