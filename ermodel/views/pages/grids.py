"""Tables as text cells for a page."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from math import isnan

import pandas as pd

from ermodel.decisions.policy.columns import numbers
from ermodel.reading.cells import is_missing
from ermodel.tables import Scale
from ermodel.text.cells import TextColumn, chances_in, plain_columns, unit_columns
from ermodel.text.columns import COLUMNS, FIGURES, MARKS, Style, styles

HEADINGS = {"er": "Expected rank", "mcse": "Numerical error"}


@dataclass(frozen=True)
class Grid:
    columns: list[TextColumn]
    groups: list[str] = field(default_factory=list)  # what became of each row's unit
    skipped: Mapping[int, int] = field(default_factory=dict)  # rows left out before each of these
    panels: list[str] = field(default_factory=list)  # each row's
    keys: Mapping[int, list[str]] = field(default_factory=dict)  # what these columns are sorted by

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
    labels, *figures, marks = unit_columns(table, COLUMNS, level)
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
    groups = row_groups([*figures, marks])
    for mark in {"flagged", "shortlisted"} & set(table):
        groups = [own if own in (mark, "borderline") else f"not {mark}" for own in groups]
    return with_joined(Grid(columns, groups, panels=list(table.get("panel", []))), info)


def with_joined(own: Grid, info: pd.DataFrame) -> Grid:
    """Joined columns are shown as typed, and those that hold numbers are sorted as numbers."""
    columns, keys = list(own.columns), {}
    for column in plain_columns(info, {}, "no"):
        if not column.numeric and (values := _as_numbers(column.cells)):
            keys[len(columns)], column = values, replace(column, numeric=True)
        columns.append(column)
    return replace(own, columns=columns, keys=keys)


def row_groups(columns: list[TextColumn]) -> list[str]:
    """What became of each row's unit, by which the row is coloured."""
    found = {column.heading: column.cells for column in columns}
    return found.get("outcome") or found.get("group") or [m.partition(",")[0] for m in found[""]]


def titled_grid(table: pd.DataFrame) -> Grid:
    """A table of figures, under the titles that the registry has for them."""
    table = table.dropna(axis="columns", how="all")
    titles = {name: FIGURES.get(name, Style(name.capitalize())).title for name in table.columns}
    return grid(table.rename(columns=titles), {own.title: own.form for own in FIGURES.values()})


def worded_grid(table: pd.DataFrame, formats: Mapping[str, str]) -> Grid:
    """Any table, for a reader who is not a programmer."""
    columns = grid(table, formats, chances_in(table)).columns
    return Grid([replace(own, heading=_heading(own.heading)) for own in columns])


def in_words(sentence: str, table: pd.DataFrame) -> str:
    """The sentence, with the table's columns named as `worded_grid` heads them."""

    def reworded(word: re.Match[str]) -> str:
        opens = not word.start() or sentence[: word.start()].endswith(". ")
        if word[0] not in table:
            return word[0]
        return _heading(word[0]) if opens else word[0].replace("_", " ")

    return re.sub(r"\w+", reworded, sentence)


def grid(
    table: pd.DataFrame, formats: Mapping[str, str] = {}, chances: Collection[str] = ()
) -> Grid:
    """Any table, under its own column names."""
    return Grid(plain_columns(table, formats, "no", chances))


def _heading(name: str) -> str:
    return HEADINGS.get(name) or name[:1].upper() + name[1:].replace("_", " ")


def _as_numbers(texts: list[str]) -> list[str] | None:
    """The values of a joined column as a script reads them, if it holds nothing but numbers."""
    values = numbers([text.removesuffix("%") for text in texts])
    keys = ["" if isnan(value) else repr(value) for value in values]
    whole = all(key or is_missing(text) for key, text in zip(keys, texts, strict=True))
    return keys if whole and any(keys) else None


def _counting(scale: Scale) -> str:
    if scale.letters:
        return f"counts from {scale.letters[0]} = 1, the worst, up to {len(scale.letters)}"
    return f"on a scale of {scale.low:g} to {scale.high:g}, where {scale.best} is best"
