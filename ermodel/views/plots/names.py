"""Names for single points, placed so that none hides another. The axes' limits must be final."""

import numpy as np
from matplotlib.axes import Axes

from ermodel.arrays import Floats, Ints
from ermodel.views.plots.canvas import WIDTH
from ermodel.views.plots.marks import breadth

# In points: the height of a line of text, the width of a letter, and the distances to try.
LINE, LETTER = 11, 5.2
REACHES = np.geomspace(6, 220, 14)
DIRECTIONS = np.exp(2j * np.pi * np.arange(16) / 16)
LEADER = {"arrowstyle": "-", "color": "#00000070", "lw": 0.5, "shrinkA": 1, "shrinkB": 3}


def beside(ax: Axes, x: Floats, y: Floats, named: Ints, texts: list[str], inches: float) -> None:
    """Put each name as near to its point as it can go, in axes about `inches` high."""
    room = 72 * np.array([WIDTH - 1.1, inches - 0.1])
    points = _shares(ax, x, y) * room
    offsets = np.outer(REACHES, DIRECTIONS).ravel()
    steps = np.column_stack([offsets.real, offsets.imag])
    away = np.sign(steps.round(6))
    # What must stay clear, as the centres and half sizes of boxes.
    taken, halves = points[named], np.full((len(named), 2), 4.0)
    for place, text in zip(named, texts, strict=True):
        half = np.array([LETTER * breadth(text) + 4, LINE]) / 2
        centres = points[place] + steps + away * half
        outside = ((centres < half) | (centres > room - half)).any(axis=1)
        clashes = (abs(centres[:, None] - taken) < half + halves).all(axis=2).sum(axis=1)
        covered = (abs(centres[:, None] - points) < half + 2).all(axis=2).sum(axis=1)
        best = np.argmin(1e4 * (clashes + 2 * outside) + abs(offsets) + 30 * np.sqrt(covered))
        taken, halves = np.vstack([taken, centres[best]]), np.vstack([halves, half])
        across, up = away[best].astype(int) + 1
        ax.annotate(
            text,
            (x[place], y[place]),
            (points[place] + steps[best]) / room,
            textcoords="axes fraction",
            ha=("right", "center", "left")[across],
            va=("top", "center", "bottom")[up],
            size=8,
            zorder=6,
            bbox={"fc": "#ffffffcc", "lw": 0, "pad": 0.5},
            arrowprops={**LEADER, "relpos": (1 - across / 2, 1 - up / 2)},
        )


def in_margin(ax: Axes, x: Floats, y: Floats, texts: list[str], inches: float) -> None:
    """Put the names in the right margin, in the order of their heights."""
    heights = _shares(ax, x, y)[:, 1]
    order = np.argsort(-heights, kind="stable")[::-1]
    gap = min(LINE / 72 / inches, 1 / len(order))
    for point, height in zip(order, _spread(heights[order], gap), strict=True):
        ax.annotate(
            texts[point],
            (x[point], y[point]),
            (1.03, height),
            textcoords="axes fraction",
            va="center",
            size=8,
            arrowprops={**LEADER, "relpos": (0, 0.5), "patchA": None},
        )


def _shares(ax: Axes, x: Floats, y: Floats) -> Floats:
    """The points as shares of the axes' width and height."""
    return np.asarray((ax.transScale + ax.transLimits).transform(np.column_stack([x, y])))


def _spread(rising: Floats, gap: float) -> Floats:
    """The positions in 0..1 nearest to these that are at least `gap` apart."""
    from scipy.optimize import isotonic_regression

    steps = gap * np.arange(len(rising))
    packed = isotonic_regression(rising - steps).x
    return np.asarray(np.clip(packed, gap / 2, 1 + gap / 2 - gap * len(rising)) + steps)
