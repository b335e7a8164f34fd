"""Tables as text cells for a page."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import pandas as pd

from ermodel.tables import Scale
from ermodel.views.text import MEASURED, WORDS, cells, number_format, unit_columns

PERCENT = "{:.1%}"
# For readers who do not know the column names: each column's format, heading and meaning.
PLAIN = {
    "panel": ("{}", "Panel", ""),
    "outcome": ("{}", "Outcome", ""),
    "draw_order": ("{}", "Order drawn", ""),
    "group": ("{}", "Group", ""),
    "chance": (PERCENT, "Chance of funding", "the chance that the decision gives, before any draw"),
    "cost": ("{:,.15g}", "Cost", ""),
    "p_top": (PERCENT, "Chance in top", "the chance of truly being among the best {count}"),
    "p_bottom": (PERCENT, "Chance in bottom", "the chance of truly being among the worst {count}"),
    "er": ("{:,.2f}", "Expected rank", "the average of the ranks that the data allow; 1 is best"),
    "50% ranks": ("{}", "50% interval", "holds the true rank at least half the time"),
    "90% ranks": ("{}", "90% interval", "holds the true rank at least nine times in ten"),
    "estimate": (MEASURED, "Estimate", "the best guess at the true value, allowing for noise"),
    "90% interval": (MEASURED, "Estimate's 90% interval", ""),
    "raw": (MEASURED, "Raw value", "what the data show, before any model"),
    "votes": ("{:,}", "Votes", ""),
    "size": ("{:,.8g}", "Size", ""),
    "effort": ("{:,.8g}", "Effort", ""),
}
MARKED = {
    "borderline": "borderline means that the simulation could not settle it",
    "rests on size": "rests on size means that the flag depends on how units of like size did",
}


@dataclass(frozen=True)
class Column:
    heading: str
    cells: list[str]
    numeric: bool = False
    meaning: str = ""

    @property
    def kind(self) -> str:
        """Its class in the style sheet. Long texts get room, where a browser would squeeze them."""
        longest = max(map(len, self.cells), default=0)
        width = "wide" if longest > 40 else "medium" if longest > 15 else "short"
        return "n" if self.numeric else width


@dataclass(frozen=True)
class Grid:
    columns: list[Column]
    groups: list[str] = field(default_factory=list)  # what became of each row's unit
    skipped: Mapping[int, int] = field(default_factory=dict)  # rows left out before each of these

    def __len__(self) -> int:
        return len(self.columns[0].cells)

    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))


def plain_grid(table: pd.DataFrame, info: pd.DataFrame, count: str, scale: Scale | None) -> Grid:
    """A table of units under plain headings. `count` is how many the top or bottom holds."""
    texts = unit_columns(table, {name: form for name, (form, *_) in PLAIN.items()})
    marks, noun = texts.pop(""), str(table.columns[0])
    columns = [Column(noun.capitalize(), texts.pop(noun))]
    for name, own in texts.items():
        _, heading, meaning = PLAIN[name]
        if name == "raw" and scale:
            heading, meaning = "Average grade", _counting(scale)
        own = [text.replace("-", "–") for text in own] if "ranks" in name else own
        columns.append(Column(heading, own, name not in WORDS, meaning.format(count=count)))
    if any(marks):
        meaning = "; ".join(text for word, text in MARKED.items() if any(word in m for m in marks))
        after = 1 + sum(name in WORDS for name in texts)
        columns.insert(after, Column("Mark", marks, meaning=meaning))
    columns += [Column(str(name), cells(own, "{}")) for name, own in info.items()]
    firsts = [mark.partition(",")[0] for mark in marks]
    return Grid(columns, texts.get("outcome") or texts.get("group") or firsts)


def grid(table: pd.DataFrame, formats: Mapping[str, str] = {}) -> Grid:
    """Any table, under its own column names."""
    return Grid([_column(str(name), own, formats.get(str(name))) for name, own in table.items()])


def first_rows(whole: Grid, most: int) -> Grid:
    columns = [replace(column, cells=column.cells[:most]) for column in whole.columns]
    return Grid(columns, skipped={most: len(whole) - most} if len(whole) > most else {})


def _counting(scale: Scale) -> str:
    if scale.letters:
        return f"counts from {scale.letters[0]} = 1, the worst, up to {len(scale.letters)}"
    return f"on a scale of {scale.low:g} to {scale.high:g}, where {scale.best} is best"


def _column(name: str, values: "pd.Series[float]", form: str | None) -> Column:
    if values.dtype == bool:
        return Column(name, ["yes" if value else "no" for value in values])
    usual = {"f": number_format(values), "i": "{:,}"}.get(values.dtype.kind, "{}")
    return Column(name, cells(values, form or usual), values.dtype.kind in "if")
