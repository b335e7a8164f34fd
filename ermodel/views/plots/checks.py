"""Whether the chains mixed, and whether the model can reproduce the data."""

import numpy as np
from matplotlib.figure import SubFigure
from matplotlib.patches import Patch

from ermodel.results import evidence
from ermodel.tables import Votes
from ermodel.views.plots import marks
from ermodel.views.plots.canvas import INK
from ermodel.views.plots.marks import SERIES, SKY, key
from ermodel.views.plots.votes import grade_axis
from ermodel.views.subject import Subject

TRACES, POINTS, SLICES = 3, 400, 20


def trace(sheet: SubFigure, subject: Subject) -> float:
    series = evidence.series(subject.fit)
    series = series if subject.converged else evidence.worst_first(series)
    names = list(series)
    rows = sheet.subplots(len(names[:TRACES]), 2, squeeze=False, width_ratios=[3, 2])
    for name, (left, right) in zip(names, rows, strict=False):
        draws = series[name][0]
        kept = np.arange(0, draws.shape[1], -(-draws.shape[1] // POINTS))
        for chain, shares in enumerate(evidence.chain_ranks(draws, SLICES)):
            colour = SERIES[chain % len(SERIES)]
            left.plot(kept, draws[chain, kept], color=colour, lw=0.5, alpha=0.8)
            right.stairs(shares, np.linspace(0, 1, SLICES + 1), color=colour, baseline=None)
        right.axhline(1 / SLICES, color=INK, ls="--", lw=0.8)
        right.set(xticks=[], yticks=[], ylim=(0, max(2.2 / SLICES, right.get_ylim()[1])))
        left.set_title(marks.short(name) + (", one element" if len(series[name]) > 1 else ""))
        left.locator_params(nbins=4)
    rows[0, 1].set_title("Rank plots: should be flat")
    rows[-1, 0].set_xlabel("Draw")
    rows[-1, 1].set_xlabel("Rank among all chains' draws")
    marks.title(sheet, "Trace and rank plots", subject)
    keys = [key(f"chain {n + 1}", colour) for n, colour in enumerate(SERIES[: len(draws)])]
    return 1.2 * len(rows) + 0.6 + marks.legend(sheet, keys, 4)


def predictive(sheet: SubFigure, subject: Subject) -> float:
    check, data, ax = evidence.replicate(subject.fit), subject.fit.data, sheet.subplots()
    step = np.diff(check.levels).min() if len(check.levels) > 1 else 1
    low, middle, high = np.quantile(check.predicted, [0.05, 0.5, 0.95], axis=0)
    ax.bar(check.levels, check.observed, 0.85 * step, color=SKY)
    ax.vlines(check.levels, low, high, color=INK, lw=1.3)
    ax.plot(check.levels, middle, "o", color=INK, ms=4)
    what = {"observed": "raw value", "events": "count"}.get(check.name, check.name)
    note = "; the end bars include all beyond" if check.binned else ""
    ax.set(xlabel=marks.short(what).capitalize() + note, ylabel="Number of observations")
    ax.locator_params(axis="y", integer=True, nbins=5)
    ax.locator_params(axis="x", nbins=7)
    marks.plain_numbers(ax.xaxis)
    if isinstance(data, Votes) and data.scale.letters:
        grade_axis(ax, data.scale)
    elif not check.binned:
        ax.set_xticks(check.levels)
    marks.title(sheet, "Posterior predictive check", subject)
    predicted = key("predicted, with its 90% interval", marker="o", ms=4, lw=1.3)
    return 2.9 + marks.legend(sheet, [Patch(color=SKY, label="observed"), predicted])
