"""The answers to a panel chair's questions."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from ermodel.arrays import Ints
from ermodel.results.checks.changes import Changes
from ermodel.results.checks.comparison import Comparison
from ermodel.results.families.panel import PanelRanking
from ermodel.results.standings import Standings
from ermodel.views.plots import marks
from ermodel.views.plots.canvas import FAINT
from ermodel.views.plots.choosing import NAMED
from ermodel.views.plots.rows import in_rows, name_rows


def design(sheet: SubFigure, standings: Standings) -> float:
    table = standings.fit_as(PanelRanking).design().table
    readers, counts = np.unique(table["assessors"], return_counts=True)
    ax = sheet.subplots()
    ax.bar_label(ax.bar(readers, counts, color=marks.SKY), fmt="{:,.0f}", size=8)
    ax.set(xlabel="Assessors who read a proposal", ylabel="Proposals")
    ax.set_xlim(0.3, readers.max() + 0.7)
    ax.locator_params(integer=True, min_n_ticks=1)
    marks.title(sheet, "How many read each proposal", standings)
    return 3


def reliability(sheet: SubFigure, standings: Standings) -> float:
    table, ax = standings.fit.reliability().table, sheet.subplots()
    bars = ax.barh(range(len(table)), table["value"].fillna(0), color=marks.SKY)
    ax.bar_label(bars, [f"{v:.2f}" if v == v else "none" for v in table["value"]], padding=3)
    ax.set(xlim=(0, 1.06), ylim=(len(table) - 0.5, -0.5), xlabel="0 is all noise, 1 is all signal")
    name_rows(ax, table["measure"].tolist())
    marks.title(sheet, "Reliability", standings)
    return 1 + 0.35 * len(table)


def rules(sheet: SubFigure, comparison: Comparison) -> float:
    table, (left, right) = comparison.table, sheet.subplots(1, 2, sharey=True, width_ratios=[3, 2])
    rows, start, keys = range(len(table)), 0 * table["funded"], []
    for group in ("funded", "lottery", "rejected"):
        (tint,) = marks.colours([group], 0.6)
        keys.append(left.barh(rows, table[group], left=start, color=tint, label=group))
        left.bar_label(keys[-1], [f"{n:,}" if n else "" for n in table[group]], label_type="center")
        start = start + table[group]
    bars = right.barh(rows, table["expected_top"], color=marks.SKY)
    right.bar_label(bars, fmt="{:,.2f}", label_type="center")
    left.invert_yaxis()
    left.set_xlabel("Size of each group")
    right.set_xlabel(f"Expected to be funded,\nof the true top {comparison.places:,}")
    name_rows(left, table["rule"].tolist())
    marks.title(sheet, comparison.title, sound=not comparison.warnings)
    return 2.9 + marks.legend(sheet, keys)


def changes(sheet: SubFigure, result: Changes) -> float:
    table = result.refits.sort_values("changed", ascending=False, kind="stable")
    names = table.iloc[:, 0] + (" (" + table["panel"] + ")" if "panel" in table else "")
    firm, unsure = (table[n].fillna(0).to_numpy(dtype=int) for n in ("changed", "borderline"))
    skipped = table["changed"].isna().to_numpy()

    def paint(ax: Axes, places: Ints, at: Ints, crowded: bool) -> None:
        ax.barh(at, firm[places], color=marks.RED, label="changed")
        ax.barh(at, unsure[places], left=firm[places], color=FAINT, label="too close to call")
        for row in at[skipped[places] & (not crowded)]:
            ax.text(0, row, " not compared", va="center", size=8, color=marks.GREY)
        ax.set(xlabel="Proposals", xlim=(0, (firm + unsure).max() + 1))
        ax.locator_params(axis="x", integer=True)

    varied = str(table.columns[0])
    heading = f"{result.title}: outcomes that change, by {varied}"
    marks.title(sheet, heading, sound=not result.warnings)
    height = in_rows(sheet, names.tolist(), np.arange(min(len(table), NAMED)), varied, paint)
    return height + marks.legend(sheet, sheet.axes[0].containers)
