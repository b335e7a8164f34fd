"""The one registry of table columns: what each is called, how it is written, and what it means."""

from dataclasses import dataclass, replace

PERCENT, WORDS = "{:.1%}", "{!s}"
MEASURED = ""  # values on the user's scale, whose decimals depend on their size


@dataclass(frozen=True)
class Style:
    title: str  # for readers who do not know the column's name
    form: str = WORDS
    meaning: str = ""  # for the glossary; {count} is how many the top or the bottom holds
    ends: tuple[str, ...] = ()  # the two columns that are shown together as this range


# The columns that are shown of a table of units, in the order of the report.
COLUMNS = {
    "panel": Style("Panel"),
    "outcome": Style("Outcome"),
    "draw_order": Style(
        "Order drawn", "{}", "its place in the lottery's draw; the lowest reserve is next in line"
    ),
    "group": Style("Group"),
    "chance": Style(
        "Chance of funding", PERCENT, "the chance that the decision gives, before any draw"
    ),
    "cost": Style("Cost", "{:,.15g}"),
    "p_top": Style("Chance in top", PERCENT, "the chance of truly being among the best {count}"),
    "p_bottom": Style(
        "Chance in bottom", PERCENT, "the chance of truly being among the worst {count}"
    ),
    "p_worse": Style("Chance worse", PERCENT, "the chance of truly being worse than the benchmark"),
    "p_better": Style(
        "Chance better", PERCENT, "the chance of truly being better than the benchmark"
    ),
    "er": Style(
        "Expected rank", "{:,.2f}", "the average of the ranks that the data allow; 1 is best"
    ),
    "50% ranks": Style(
        "Rank's 50% interval",
        "{}",
        "holds the true rank at least half the time",
        ("rank_q25", "rank_q75"),
    ),
    "90% ranks": Style(
        "Rank's 90% interval",
        "{}",
        "holds the true rank at least nine times in ten",
        ("rank_q05", "rank_q95"),
    ),
    "estimate": Style("Estimate", MEASURED, "the best guess at the true value, allowing for noise"),
    "90% interval": Style(
        "Estimate's 90% interval", MEASURED, "", ("estimate_low", "estimate_high")
    ),
    "raw": Style("Raw value", MEASURED, "what the data show, before any model"),
    "adjusted": Style("Adjusted value", MEASURED, "the raw value, net of the adjusted columns"),
    "rank_unadjusted": Style("Unadjusted rank", "{:,.8g}", "the rank of the raw value"),
    "votes": Style("Votes", "{:,}"),
    "size": Style("Size", "{:,.8g}"),
    "effort": Style("Effort", "{:,.8g}"),
    "reason": Style("What the policy did"),
}
# Those that the terminal and Jupyter show, which go from the data to the outcome.
PRINTED = (
    *("panel", "votes", "size", "effort", "raw", "rank_unadjusted", "estimate", "er"),
    *("50% ranks", "90% ranks"),
    *("p_top", "p_bottom", "p_worse", "p_better"),
    *("cost", "group", "chance", "outcome", "draw_order"),
)
TWO_DECIMALS = ("er", "pcer", "cost")  # in the workbook
# Yes-or-no columns, which are shown by name on the rows where they hold, with any meaning.
MARKS = {
    "flagged": "",
    "shortlisted": "",
    "borderline": "borderline means that the simulation could not settle it",
    "spared": "spared means not flagged, since its own result does not bear its chance out",
    "rests_on_size": "rests on size means that the chance depends on how units of like size did",
}
# The columns of the report's other tables.
FIGURES = {
    "mean": Style("Mean", "{:#.3g}"),
    "sd": Style("SD", "{:#.3g}"),
    "rhat": Style("R-hat", "{:.3f}"),
    "ess_bulk": Style("Bulk ESS", "{:,.0f}"),
    "ess_tail": Style("Tail ESS", "{:,.0f}"),
    "mcse": Style("MCSE", "{:.2g}"),
    "action": Style("Round"),
    "draws": Style("Length of each chain", "{:,}"),
    "value": Style("Median", "{:#.3g}"),
    "value_low": Style("From", "{:#.3g}"),
    "value_high": Style("To", "{:#.3g}"),
}


def at_level(text: str, level: float) -> str:
    return text.replace("90%", f"{100 * level:g}%")


def styles(level: float) -> dict[str, Style]:
    """`COLUMNS`, for a table whose wide intervals have that level."""
    named = {
        at_level(name, level): replace(style, title=at_level(style.title, level))
        for name, style in COLUMNS.items()
    }
    if (ranks := at_level("90% ranks", level)) not in COLUMNS:
        meaning = at_level("holds the true rank at least 90% of the time", level)
        named[ranks] = replace(named[ranks], meaning=meaning, ends=("rank_low", "rank_high"))
    return named
