"""Whether the chains mixed, and whether the model can reproduce the data. ArviZ draws both."""

import warnings
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.figure import SubFigure
from matplotlib.ticker import MaxNLocator

from ermodel.arrays import Floats
from ermodel.results import evidence
from ermodel.results.standings import Standings
from ermodel.tables import Votes
from ermodel.views.plots import marks
from ermodel.views.plots.canvas import INK
from ermodel.views.plots.marks import SERIES, SKY, key

TRACES, POINTS = 3, 400  # parameters, and draws of each chain
MOST_LEVELS, MOST_TICKS = 12, 8
BAR = {"width": 7, "solid_capstyle": "butt"}
UNLABELLED = {"title": False, "xlabel": False}  # the labels hold users' text, so we set them


def trace(sheet: SubFigure, standings: Standings) -> float:
    import arviz_plots

    series = evidence.series(standings.fit)
    series = series if standings.converged else evidence.worst_first(series)
    names = list(series)[:TRACES]
    draws = xr.DataArray([series[name][0] for name in names], dims=["row", "chain", "draw"])
    draws = draws.assign_coords({dim: range(size) for dim, size in draws.sizes.items()})
    shown = xr.Dataset({"value": draws[..., :: -(-draws.sizes["draw"] // POINTS)]})
    tree, colours = xr.DataTree.from_dict({"posterior": shown}), SERIES[: draws.sizes["chain"]]
    axes = sheet.subplots(len(names), 2, squeeze=False, width_ratios=[3, 2])
    traces, ranks = (
        _on_axes(shown, draws["row"].copy(data=column), aes={"color": ["chain"]}, color=colours)
        for column in axes.T
    )
    thin = {"trace": {"width": 0.5, "alpha": 0.8}, "ticklabels": False}
    arviz_plots.plot_trace(tree, plot_collection=traces, visuals=UNLABELLED | thin)
    # Its band would take seconds to simulate, and holds only for independent draws.
    bare = {"credible_interval": False, "remove_axis": False}
    arviz_plots.plot_rank(
        tree,
        plot_collection=ranks,
        visuals=UNLABELLED | bare | {"ecdf_lines": {"width": 0.9, "rasterized": True}},
        method="envelope",
        thin=False,
        stats={"ecdf_pit": {"n_simulations": 1, "n_chains": 1}},
    )
    for name, (left, right) in zip(names, axes, strict=True):
        left.set_title(marks.short(name) + (", one element" if len(series[name]) > 1 else ""))
        left.locator_params(nbins=4)
        reach = max(0.2, 1.1 * np.abs(right.dataLim.intervaly).max())
        right.set(xticks=[0, 0.5, 1], ylim=(-reach, reach))
        right.locator_params(axis="y", nbins=3)
    axes[0, 1].set_title("Rank plots: should stay near zero")
    axes[-1, 0].set_xlabel("Step of the chain")
    axes[-1, 1].set_xlabel("Fractional rank among all chains")
    marks.title(sheet, "Trace and rank plots", standings)
    keys = [key(f"chain {n + 1}", colour) for n, colour in enumerate(colours)]
    return 1.2 * len(axes) + 0.6 + marks.legend(sheet, keys, 4)


def predictive(sheet: SubFigure, standings: Standings) -> float:
    import arviz_plots

    check, data, ax = evidence.replicate(standings.fit), standings.fit.data, sheet.subplots()
    levels, binned = _levels(check.observed)
    # A rootogram takes whole numbers, so each value becomes the number of its nearest level.
    cuts = (levels[1:] + levels[:-1]) / 2
    observed = xr.Dataset({"level": ("row", cuts.searchsorted(check.observed))})
    nearest = cuts.searchsorted(check.predicted).astype(np.int8)
    predicted = xr.Dataset({"level": (["chain", "draw", "row"], nearest)})
    with warnings.catch_warnings():
        # With only two levels, ArviZ advises another plot and doubts its own dimensions.
        warnings.filterwarnings("ignore", ".*binary|Found chain dimension")
        arviz_plots.plot_ppc_rootogram(
            xr.DataTree.from_dict({"observed_data": observed, "posterior_predictive": predicted}),
            plot_collection=_on_axes(observed, xr.DataArray(np.array(ax))),
            ci_prob=0.9,
            yscale="linear",
            visuals={
                **UNLABELLED,
                "ylabel": {"text": "Number of observations"},
                "credible_interval": {"color": SKY, "alpha": 1, **BAR},
                "predictive_markers": False,
                "observed_markers": {"color": INK, "marker": "o", "size": 20, "zorder": 3},
                "grid": False,
            },
        )
    unseen = np.setdiff1d(range(len(levels)), observed["level"])  # which ArviZ leaves unmarked
    ax.scatter(unseen, 0 * unseen, 20, INK, zorder=3)
    letters = data.scale.letters if isinstance(data, Votes) and check.name == "grade" else ()
    labels = [letters[int(v) - 1] if v in range(1, len(letters) + 1) else f"{v:,g}" for v in levels]
    every = -(-len(levels) // MOST_TICKS) if binned else 1
    ax.set_xticks(range(0, len(levels), every), [marks.short(t, 12) for t in labels[::every]])
    note = "; the two ends include all beyond" if binned else ""
    ax.set(xlabel=marks.short(check.name).capitalize() + note, xlim=(-0.5, len(levels) - 0.5))
    ax.locator_params(axis="y", integer=True, nbins=5)
    ax.set_ylim(bottom=-0.03 * ax.get_ylim()[1])
    marks.title(sheet, "Posterior predictive check", standings)
    keys = [key("observed", marker="o", ms=4, ls=""), key("predicted, 90% interval", SKY, lw=7)]
    return 2.9 + marks.legend(sheet, keys)


def _on_axes(data: xr.Dataset, axes: xr.DataArray, **aesthetics: Any) -> Any:
    """A collection that makes ArviZ draw on our axes, and not in a figure of pyplot's."""
    from arviz_plots import PlotCollection

    targets = xr.DataTree(xr.Dataset({"plot": axes}))
    return PlotCollection(data, targets, backend="matplotlib", **aesthetics)


def _levels(observed: Floats) -> tuple[Floats, bool]:
    """The values at which observations are counted, and whether they are the middles of bins."""
    values, whole = np.unique(observed), bool((observed == np.rint(observed)).all())
    if whole and np.ptp(values) < MOST_LEVELS:
        return np.arange(values[0], values[-1] + 1.0), False
    if len(values) <= min(MOST_LEVELS, observed.size / 3):  # such as half grades
        return values, False
    bins = MaxNLocator(int(np.clip(np.sqrt(observed.size) + 2, 4, 15)), integer=whole)
    return np.asarray(bins.tick_values(*np.quantile(observed, [0.01, 0.99]))), True
