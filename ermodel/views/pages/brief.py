"""The short report of a check, a plan or a study: sentences, a plot and a table."""

from contextlib import suppress
from dataclasses import replace

from ermodel.errors import InputError
from ermodel.results.plans.next import NextReviews
from ermodel.results.plans.triage import Triage
from ermodel.results.result import Result
from ermodel.results.table import split_info
from ermodel.tables.levels import USUAL
from ermodel.text.columns import MEASURED, PERCENT, Style
from ermodel.text.legend import legend
from ermodel.views.pages.grids import Grid, grid, in_words, with_joined, worded_grid
from ermodel.views.pages.pictures import picture
from ermodel.views.pages.sections import Block
from ermodel.views.pages.templating import render
from ermodel.views.plots.kinds import plot

MEANS = {"mean": "{:.4g}"}  # the format of a study's means
IN_PLANS = {
    "p_top": Style("Chance above the line", PERCENT, "the chance of truly deserving a place"),
    "raw": Style("Average grade", MEASURED),
}
IN_SURVEYS = {"raw": Style("Raw value", MEASURED), "reviews": Style("More visits", "{:,}")}


def brief(result: Result) -> str:
    table, plots = result.table, []
    plan = result if isinstance(result, Triage | NextReviews) else None
    with suppress(InputError):  # it has no plot
        plots = [picture("", plot(result, None, {}), of_rows=plan is not None)]
    sentences = [in_words(line, table) for line in result.findings]
    return render(
        "brief.html",
        title=result.title,
        warnings=result.warnings,
        opening=[Block(sentences=sentences, pictures=plots)],
        of_units=plan is not None,
        grid=worded_grid(table, MEANS) if plan is None else _of_units(plan),
        background=result.background,
    )


def _of_units(plan: Triage | NextReviews) -> Grid:
    units = plan.ranking.data.units
    own, info = split_info(plan.table, units)
    known = legend(USUAL) | IN_PLANS | (IN_SURVEYS if units.noun == "site" else {})
    known["group"] = Style("Group")
    styles = {name: known.get(name, Style(name.capitalize())) for name in map(str, own)}
    forms = {name: style.form for name, style in styles.items()}
    columns = [
        replace(column, heading=style.title, meaning=style.meaning)
        for column, style in zip(grid(own, forms, ["p_top"]).columns, styles.values(), strict=True)
    ]
    groups, panels = (list(own.get(name, [])) for name in ("group", "panel"))
    return with_joined(Grid(columns, groups, panels=panels), info)
