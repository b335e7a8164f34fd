"""Methods side by side: funding rules on one call, and the studies' main figures."""

from matplotlib.figure import SubFigure

from ermodel.results.comparison import Comparison
from ermodel.views.plots import marks
from ermodel.views.plots.rows import name_rows


def rules(sheet: SubFigure, comparison: Comparison) -> float:
    table, (left, right) = comparison.table, sheet.subplots(1, 2, sharey=True, width_ratios=[3, 2])
    rows, start, keys = range(len(table)), 0 * table["funded"], []
    for group in ("funded", "lottery", "rejected"):
        colour = marks.GROUPS[group][0]
        keys.append(left.barh(rows, table[group], left=start, color=colour, label=group))
        left.bar_label(keys[-1], [f"{n:,}" if n else "" for n in table[group]], label_type="center")
        start = start + table[group]
    bars = right.barh(rows, table["expected_top"], color=marks.SKY)
    right.bar_label(bars, fmt="{:,.2f}", label_type="center")
    left.invert_yaxis()
    left.set_xlabel("Size of each group")
    right.set_xlabel(f"Expected to be funded,\nof the true top {comparison.places:,}")
    name_rows(left, table["rule"].tolist())
    warning = "\nNOT CONVERGED: do not rely on this" if "converged" in table else ""
    marks.title(sheet, f"The rules compared{warning}")
    return 2.9 + marks.legend(sheet, keys)
