"""Tables as text cells for a page."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import pandas as pd

from ermodel.tables import Scale
from ermodel.text.cells import TextColumn, plain_columns, unit_columns
from ermodel.text.columns import COLUMNS, FIGURES, MARKS, PERCENT, Style, styles


@dataclass(frozen=True)
class Grid:
    columns: list[TextColumn]
    groups: list[str] = field(default_factory=list)  # what became of each row's unit
    skipped: Mapping[int, int] = field(default_factory=dict)  # rows left out before each of these

    def __len__(self) -> int:
        return len(self.columns[0].cells)

    def kinds(self) -> list[str]:
        """Each column's class in the style sheet. Long texts get room, or browsers squeeze them."""
        longest = (max(map(len, column.cells), default=0) for column in self.columns)
        widths = ("wide" if n > 40 else "medium" if n > 15 else "short" for n in longest)
        return ["n" if own.numeric else w for own, w in zip(self.columns, widths, strict=True)]

    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))


def plain_grid(
    table: pd.DataFrame, info: pd.DataFrame, count: str, scale: Scale | None, level: float
) -> Grid:
    """A table of units under plain headings. `count` is how many the top or bottom holds."""
    labels, *figures, marks = unit_columns(table, COLUMNS, level, chances=PERCENT)
    columns = [replace(labels, heading=labels.heading.capitalize())]
    for column in figures:
        style = styles(level)[column.heading]
        heading, meaning = style.title, style.meaning.format(count=count)
        if column.heading == "raw" and scale:
            heading, meaning = "Average grade", _counting(scale)
        dashed = [c.replace("-", "–") for c in column.cells] if style.ends and style.form else None
        columns.append(TextColumn(heading, dashed or column.cells, column.numeric, meaning))
    if any(marks.cells):
        words = ", ".join(set(marks.cells))
        shown = [text for name, text in MARKS.items() if text and name.replace("_", " ") in words]
        after = next((at for at, own in enumerate(columns) if own.numeric), len(columns))
        columns.insert(after, TextColumn("Mark", marks.cells, meaning="; ".join(shown)))
    columns += plain_columns(info, {}, "no")
    return Grid(columns, row_groups([*figures, marks]))


def row_groups(columns: list[TextColumn]) -> list[str]:
    """What became of each row's unit, by which the row is coloured."""
    found = {column.heading: column.cells for column in columns}
    return found.get("outcome") or found.get("group") or [m.partition(",")[0] for m in found[""]]


def titled_grid(table: pd.DataFrame) -> Grid:
    """A table of figures, under the titles that the registry has for them."""
    table = table.dropna(axis="columns", how="all")
    titles = {name: FIGURES.get(name, Style(name.capitalize())).title for name in table.columns}
    return grid(table.rename(columns=titles), {own.title: own.form for own in FIGURES.values()})


def grid(table: pd.DataFrame, formats: Mapping[str, str] = {}) -> Grid:
    """Any table, under its own column names."""
    return Grid(plain_columns(table, formats, "no"))


def _counting(scale: Scale) -> str:
    if scale.letters:
        return f"counts from {scale.letters[0]} = 1, the worst, up to {len(scale.letters)}"
    return f"on a scale of {scale.low:g} to {scale.high:g}, where {scale.best} is best"
