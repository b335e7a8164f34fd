"""The funnel plot: each unit's own result between the limits that chance would keep it in."""

import numpy as np
from matplotlib.figure import SubFigure

from ermodel.results.outcomes import own_results
from ermodel.results.standings import Standings
from ermodel.views.plots import marks
from ermodel.views.plots.canvas import INK
from ermodel.views.plots.choosing import FEW, for_points, picked
from ermodel.views.plots.intervals import direction
from ermodel.views.plots.marks import GREEN, key
from ermodel.views.plots.sizes import name_points

LEVELS = {0.95: (0, (4, 2)), 0.998: "-"}  # with their dashes
POINTS = 70


def has_funnel(standings: Standings) -> bool:
    own = own_results(standings.fit)
    return own is not None and own.has_limits and bool(np.ptp(own.precision) > 0)


def funnel(sheet: SubFigure, standings: Standings, *, units: object = None) -> float:
    ax, own, rows = sheet.subplots(), own_results(standings.fit), standings.table.index.to_numpy()
    assert own is not None
    x, y = own.precision[rows], own.values[rows]
    margin = (x.max() / x.min()) ** 0.03
    grid = np.geomspace(x.min() / margin, x.max() * margin, POINTS)
    ax.axhline(own.average, color=INK, lw=1.3, zorder=6)
    keys, shown = [key(f"average, {own.average:,.4g}", lw=1.3)], [y]
    for widened in (False, True)[: 1 + (own.spread > 0)]:
        colour, ending = (GREEN, ", widened") if widened else ("#555555", "")
        for level, dashes in LEVELS.items():
            limits = own.limits(grid, level, widened)
            label = f"{100 * level:g}% limits{ending}"
            keys += ax.plot(grid, limits.T, c=colour, ls=dashes, lw=1, zorder=6, label=label)[:1]
            shown.append(limits[:, POINTS // 2 :].ravel())
    marks.dots(ax, x, y, standings.groups, marks.dot_size(len(x)))
    if (target := standings.boundary("estimate")) and not target.label.startswith("average"):
        ax.axhline(target.value, color=marks.RED, lw=1.3, ls=":", zorder=6)
        keys.append(key(target.label, marks.RED, lw=1.3, ls=":"))
        shown.append(np.array([target.value]))
    # The limits flare where there is little data, and would flatten everything else.
    low, high = np.quantile(np.concatenate(shown), [0, 1])
    ax.set(xlim=grid[[0, -1]], ylim=(low - 0.06 * (high - low), high + 0.06 * (high - low)))
    ax.set_ylabel(f"{own.quantity.capitalize()} ({direction(standings)})")
    marks.plain_numbers(ax.yaxis)
    marks.size_axis(ax, x, own.axis)

    beyond, named = own.outside(0.998)[rows], for_points(standings, units)
    verdict = f"{beyond.sum():,} of {len(x):,} outside the 99.8% limits"
    if own.spread:
        beyond = own.outside(0.998, widened=True)[rows]
        verdict += (
            f", and {beyond.sum():,} once those are widened for a spread of {own.spread:,.3g}"
        )
    else:
        verdict += "; there is no spread beyond chance to widen them for"
    if units is None and not len(picked(standings)) and beyond.sum() <= FEW:
        named = np.union1d(named, np.flatnonzero(beyond))
    height = name_points(ax, standings, x, y, named)
    ax.set_title(verdict)
    marks.title(sheet, "Funnel plot", standings)
    return height + 1 + marks.legend(sheet, [*keys, *marks.group_keys(standings.groups)], 4)
