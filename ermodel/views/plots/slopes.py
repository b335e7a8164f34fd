"""How the order changes from raw values, through the model's means, to expected ranks."""

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import SubFigure

from ermodel.results.families import family_of
from ermodel.results.standings import Standings
from ermodel.views.plots import marks, names, spots
from ermodel.views.plots.choosing import NAMED
from ermodel.views.plots.rows import ROW

MOVERS = 15  # named in a long table


def slopes(sheet: SubFigure, standings: Standings, *, units: object = None) -> float:
    count, ax = len(standings), sheet.subplots()
    steps = np.column_stack([standings[name] for name in ("rank_raw", "rank_effect", "er")])
    named = standings.choose(units, NAMED)
    movers = units is None and count > NAMED
    if movers:
        named = np.sort(np.argsort(-abs(steps[:, 0] - steps[:, 1]), kind="stable")[:MOVERS])
    paths = np.stack([np.broadcast_to([0, 1, 2], steps.shape), steps], axis=-1)
    if len(named) < count:
        pale = marks.colours(standings.groups, 0.22)
        width = min(200 / count, 0.7)
        ax.add_collection(LineCollection(list(paths), colors=pale, lw=width, rasterized=True))
    groups = standings.groups[named]
    ax.add_collection(LineCollection(list(paths[named]), colors=marks.colours(groups), lw=1.3))
    marks.dots(ax, paths[named, :, 0].ravel(), steps[named].ravel(), np.repeat(groups, 3), 4.5)

    raw = family_of(standings.fit.data).raw or "raw value"
    ax.set_xticks([0, 1, 2], [f"Rank by\n{raw}", "Rank by\nposterior mean", "Expected\nrank"])
    ax.set(xlim=(-0.08, 2.04), ylim=(1.01 * count + 0.5, 0.5 - 0.01 * count))
    ax.set_ylabel("Rank (1 is best)")
    ax.spines["bottom"].set_visible(False)
    marks.whole_ticks(ax.yaxis, count)
    keys = [
        *marks.group_keys(standings.groups),
        *marks.cut(ax, standings.boundary(), upright=False),
    ]
    height = max(ROW * (len(named) + 1), 2.4 if count < 12 else 4.2)
    spots.note(ax, np.arange(count), *paths[:, 2].T)
    x, y = paths[named, 2].T
    names.in_margin(ax, x, y, marks.labels(standings.names, named), height)
    if movers:
        ax.set_title(f"The {MOVERS} of {count:,} that the model moves furthest are named")
    marks.title(sheet, f"From {raw} to expected rank", standings)
    return height + 0.9 + marks.legend(sheet, keys)
