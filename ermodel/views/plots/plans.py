"""Plans for a call's reviews."""

import numpy as np
from matplotlib.figure import SubFigure

from ermodel.results.plans.forecast import CallPlan
from ermodel.results.plans.next import NextReviews
from ermodel.results.plans.triage import GROUPS, Triage
from ermodel.views.plots import marks, spots

PLANS = {"even": ("spread evenly", "o"), "rounds": ("planned in rounds", "s")}
FORECASTS = {"wrong_awards": "Wrong awards", "lottery": "Proposals in the lottery"}
CHANCE = "Chance of belonging above the line"


def forecast(sheet: SubFigure, plan: CallPlan) -> float:
    for ax, (column, title) in zip(sheet.subplots(1, 2), FORECASTS.items(), strict=True):
        for colour, (name, (label, shape)) in zip(marks.SERIES, PLANS.items(), strict=False):
            own = plan.table[plan.table["plan"] == name]
            ax.plot(own["reviews"], own[column], marker=shape, color=colour, label=label)
        ax.set(xlabel="Reviews a proposal, on average", title=title)
        ax.set_ylim(0, 1.08 * plan.table[column].max() or 1)
        ax.locator_params(axis="x", integer=True, min_n_ticks=1)
        ax.grid(axis="y")
    marks.title(sheet, f"What to expect if one review has a reliability of {plan.reliability:.2f}")
    return 3.2 + marks.legend(sheet, sheet.axes[0].lines)


def reviews(sheet: SubFigure, plan: NextReviews) -> float:
    table, ax = plan.table, sheet.subplots()
    ax.vlines(table["er"], 0, table["reviews"], color=marks.SKY, lw=1)
    ax.plot(table["er"], table["reviews"], "o", color=marks.SERIES[0], ms=3)
    spots.note(ax, np.arange(len(table)), table["er"].to_numpy(), table["reviews"].to_numpy())
    what = "visits" if "site" in table else "reviews"
    ax.set(xlabel="Expected rank", ylabel=f"More {what}")
    ax.locator_params(axis="y", integer=True)
    marks.title(
        sheet, f"Where the next {table['reviews'].sum():,} {what} go", sound=not plan.warnings
    )
    return 3.2


def triage(sheet: SubFigure, result: Triage) -> float:
    table, ax = result.table, sheet.subplots()
    colours = marks.colours(["funded", "lottery", "rejected"])
    for name, colour, shape in zip(GROUPS, colours, "^ov", strict=True):
        own = table[table["group"] == name]
        ax.plot(own["er"], own["p_top"], shape, color=colour, ms=4, label=f"{name} ({len(own):,})")
    spots.note(ax, np.arange(len(table)), table["er"].to_numpy(), table["p_top"].to_numpy())
    marks.percentages(ax.yaxis)
    ax.set(xlabel="Expected rank", ylabel=CHANCE, ylim=(-0.03, 1.03))
    marks.title(sheet, f"Triage at a risk of {result.risk:g}", sound=not result.warnings)
    return 3.2 + marks.legend(sheet, ax.lines)
