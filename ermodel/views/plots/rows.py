"""The layout with a row for each unit. A long table gets an overview, and a zoom with names."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from ermodel.arrays import Ints
from ermodel.views.plots.marks import GREY, labels, whole_ticks

ROW, OVERVIEW = 0.155, 2.0  # inches

# Draws the units in these places at these heights; the flag is set in an overview.
Painter = Callable[[Axes, Ints, Ints, bool], None]


def in_rows(
    sheet: SubFigure, names: Sequence[str], shown: Ints, noun: str, paint: Painter
) -> float:
    count, height = len(names), max(ROW * (len(shown) + 1), min(0.32 * len(shown) + 0.2, 2.4))
    if len(shown) == count:
        _named(sheet.subplots(), names, shown, paint)
        return height + 0.85
    whole, zoom = sheet.subplots(2, 1, height_ratios=[OVERVIEW, height])
    paint(whole, np.arange(count), np.arange(1, count + 1), True)
    whole.set(ylim=(1.02 * count + 0.5, 0.5 - 0.02 * count), ylabel="Place in the table")
    whole.set_title(f"All {count:,} {noun}s")
    whole_ticks(whole.yaxis, count, 5)
    _named(zoom, names, shown, paint)
    steps = np.diff(shown)
    step = int(steps[0]) if len(steps) > 2 and np.ptp(steps) == 0 else 1
    breaks = np.flatnonzero(steps > step) + 1
    stretches = np.split(shown + 1, breaks)
    for stretch in stretches:
        whole.axhspan(stretch[0] - 0.5, stretch[-1] + 0.5, fc="#00000012", ec="#00000055", lw=0.5)
    if len(stretches) > 2 or min(map(len, stretches)) == 1:
        zoom.set_title("Those shaded above")
    else:
        where = " and ".join(f"{part[0]:,} to {part[-1]:,}" for part in stretches)
        some = f"One in {step:,} of the places" if step > 1 else "Places"
        zoom.set_title(f"{some} {where}, shaded above")
        for row in breaks:
            zoom.axhline(row - 0.5, color=GREY, lw=0.6)
    return OVERVIEW + height + 1.75


def _named(ax: Axes, names: Sequence[str], shown: Ints, paint: Painter) -> None:
    rows = np.arange(len(shown))
    ax.hlines(rows, 0, 1, transform=ax.get_yaxis_transform(), color="#f0f0f0", lw=0.6, zorder=0)
    paint(ax, shown, rows, False)
    ax.set_ylim(len(shown) - 0.3, -0.7)
    name_rows(ax, labels(names, shown))


def name_rows(ax: Axes, texts: list[str]) -> None:
    """Labels at heights 0, 1, 2... They are plain texts, as ticks take several times as long."""
    ax.set_yticks([])
    for row, text in enumerate(texts):
        ax.text(
            -0.012, row, text, transform=ax.get_yaxis_transform(), size=8, ha="right", va="center"
        )
