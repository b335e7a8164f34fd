"""A result as an office reads it: plain headings and a legend, with the full table behind."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ermodel.decisions.contests import everyone
from ermodel.results.result import Result
from ermodel.results.standings import Standings, level_of
from ermodel.results.table import split_info, without_costs
from ermodel.storage.spreadsheets import Sheet, Sheets
from ermodel.text.cells import marks_of, number_format
from ermodel.text.columns import MARKS, MEASURED, WORDS, Style, at_level
from ermodel.text.groups import shown_groups
from ermodel.text.legend import JOINED, OUTCOMES, TECHNICAL, legend

# After the label and any title: the outcome, and then its grounds.
LEADING = (
    *("panel", "outcome", "remark", "draw_order", "chance", "cost", "reason", "converged"),
    *("reviews", "suggested", "new", "gain", "p_top", "p_bottom", "p_worse", "p_better"),
    *("estimate", "estimate_low", "estimate_high", "raw", "adjusted", "votes", "size", "effort"),
    *("disagreement", "er", "rank_low", "rank_high", "rank_unadjusted"),
)
LEGEND = ["Name", "Where", "Meaning"]
NAMING = ("flagged", "shortlisted")


@dataclass(frozen=True, eq=False)
class Workbook:
    """`own` has the styles of columns that mean something else in this result than they usually do.

    `data` is None if the result is not about units, or if its fit is not at hand.
    """

    result: Result
    data: Any = None
    record: Mapping[str, Any] = field(default_factory=dict)  # of its decision
    own: Mapping[str, Style] = field(default_factory=dict)

    def sheets(self, notes: list[str]) -> Sheets:
        result = self.result
        told = [*result.cautions, *result.findings, *notes, *result.background]
        return {
            "Results": self._results,
            "Summary": [result.title, *dict.fromkeys(told)],
            "Legend": Sheet(pd.DataFrame(self._legend, columns=LEGEND), wrapped=True),
            "Table": Sheet(result.table),
        }

    @cached_property
    def _results(self) -> Sheet:
        figures, info = self._rows
        if self.data is not None:
            info = without_costs(info, self.data.units, self.record)
        measured = next((figures[name] for name in ("estimate", "raw") if name in figures), None)
        columns, forms = [], []
        for name, style in self._shown.items():
            columns.append(figures[name].rename(style.title))
            scaled = style.form == MEASURED and measured is not None
            forms.append(number_format(measured) if scaled else style.form)  # type: ignore[arg-type]
        # The text that best tells the units apart is their title.
        joined = [_typed(column) for _, column in info.items()]
        texts = [own for own in joined if own.dtype.kind == "O" and own.nunique() > len(own) / 2]
        title = sorted(texts, key=lambda own: -own.nunique())[:1]
        rest = [own for own in joined if not any(own is first for first in title)]
        table = pd.concat([columns[0], *title, *columns[1:], *rest], axis=1)
        return Sheet(table, [forms[0], *[WORDS] * len(title), *forms[1:]], wrapped=True)

    @property
    def _legend(self) -> list[tuple[str, str, str]]:
        (figures, info), table = self._rows, self._parts[0]
        headed = {name: own for name, own in self._shown.items() if own.meaning}
        remarks = ", ".join(set(figures.get("remark", pd.Series()).dropna()))
        outcomes, shown = set(figures.get("outcome", ())), self._results.table.columns
        technical = {name: at_level(told, self._level) for name, told in TECHNICAL.items()}
        technical |= {name: own.meaning for name, own in self._styles.items() if own.meaning}
        technical |= {name: f"“{own.title}” in Results" for name, own in headed.items()}
        return [
            *((own.title, "Results", own.meaning) for own in headed.values()),
            *((str(name), "Results, " * (name in shown) + "Table", JOINED) for name in info),
            *(
                (word, "an outcome", f"it {OUTCOMES[word]}")
                for word in OUTCOMES
                if word in outcomes
            ),
            *(
                (word, "a remark", told.removeprefix(f"{word} means ").removeprefix("that "))
                for name, told in MARKS.items()
                if told and (word := name.replace("_", " ")) in remarks
            ),
            *((name, "Table", technical[name]) for name in table.columns if name in technical),
        ]

    @cached_property
    def _shown(self) -> dict[str, Style]:
        """The columns of the first sheet that hold anything, in their order."""
        figures = self._rows[0]
        if (label := str(figures.columns[0])) in self.own:
            return dict(self.own)
        held = [name for name in LEADING if name in figures and _holds(figures[name])]
        return {label: Style(label.capitalize())} | {name: self._styles[name] for name in held}

    @cached_property
    def _styles(self) -> dict[str, Style]:
        lines, known = self._lines, legend(self._level)
        count = f"{lines[0].count:,}" if len(lines) == 1 and lines[0].count else "that have places"
        known = {n: replace(s, meaning=s.meaning.format(count=count)) for n, s in known.items()}
        if scale := getattr(self.data, "scale", None):
            told = f"the plain average. {scale.describe()}" + " The worst is 1." * bool(
                scale.letters
            )
            known["raw"] = Style("Average grade", MEASURED, told)
        return known | dict(self.own)

    @cached_property
    def _rows(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The figures and the joined columns of everyone, with those who matter most first."""
        own, info = self._parts
        figures = pd.concat([_with_outcome(own), *self._unranked], ignore_index=True)
        for end, usual in {"rank_low": "rank_q05", "rank_high": "rank_q95"}.items():
            if usual in figures and end not in figures:
                figures[end] = figures[usual]
        if self.data is not None and info.shape[1]:
            units = self.data.units
            keys = (
                pd.MultiIndex.from_frame(t[list(units.labels)]) for t in (units.labels, figures)
            )
            rows = next(keys).get_indexer(next(keys))
            info = units.info.reindex(rows).set_axis(info.columns, axis=1).reset_index(drop=True)
        order = self._order(figures)
        return figures.iloc[order], info.reindex(order)

    def _order(self, figures: pd.DataFrame) -> Any:
        """By line and by outcome; then from the end that the decision is about, or as drawn."""
        place = np.arange(len(figures))
        if "outcome" not in figures:
            return place
        keys: list[Any] = [-place if self._lines and self._lines[0].end == "bottom" else place]
        if "draw_order" in figures:
            keys.append(figures["draw_order"].fillna(0).to_numpy(dtype=float))
        keys.append(figures["outcome"].map(list(OUTCOMES).index, na_action="ignore").fillna(0))
        if len(self._lines) > 1:
            keys.append(pd.factorize(figures["panel"])[0])
        return np.lexsort(keys)

    @property
    def _unranked(self) -> list[pd.DataFrame]:
        """Those with no row in the table, whom an office must still answer."""
        if self.data is None or not self._lines:
            return []
        every, lines = everyone(self.data.units), self.record.get("lines", ())
        paid = {own["name"]: own["cost"] for line in lines for own in line["prefunded"]}
        fate = dict.fromkeys(every.names[len(self.data.units) :], "not ranked")
        fate |= {name: "withdrawn" for line in lines for name in line["withdrawn"]}
        fate |= dict.fromkeys(paid, "prefunded")
        rows = every.labels.iloc[pd.Index(every.names).get_indexer(pd.Index(list(fate)))]
        costs = np.array([paid.get(name) for name in fate], dtype=float)
        return [rows.assign(outcome=list(fate.values()), cost=costs)] if fate else []

    @cached_property
    def _parts(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        table = self.result.table
        return (table, table[[]]) if self.data is None else split_info(table, self.data.units)

    @cached_property
    def _lines(self) -> list[Standings]:
        return self.result.standings()

    @property
    def _level(self) -> float:
        return level_of(self._lines)


def _with_outcome(table: pd.DataFrame) -> pd.DataFrame:
    """One column for what became of each unit, whatever the decision, and one for its marks."""
    added: dict[str, Any] = {"remark": marks_of(table.drop(columns=list(NAMING), errors="ignore"))}
    for mark in filter(table.__contains__, NAMING):
        added["outcome"] = np.where(table[mark], mark, f"not {mark}")
    if "group" in table and "outcome" not in table:
        added["outcome"] = shown_groups(table)
    if "outcome" in table:  # once the lottery is drawn, a chance would only mislead
        table = table.drop(columns="chance")
    return table.assign(**added)


def _holds(column: "pd.Series[Any]") -> bool:
    return any(value != "" for value in column.dropna())


def _typed(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Joined text as numbers that can be added up, if that loses nothing, not even a zero."""
    if column.dtype.kind != "O":
        return column
    given = column.where(column != "")
    numbers = pd.to_numeric(given, errors="coerce").astype(float)
    same = numbers.map("{:.15g}".format).eq(given) & np.isfinite(numbers)
    return numbers if (same | given.isna()).all() else column
