"""Which of two units is better, and `Ranking.compare`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ermodel.arrays import Ints
from ermodel.errors import InputError
from ermodel.ranks.pairs import compare_pairs
from ermodel.results.checks.base import Check
from ermodel.results.precision import in_points
from ermodel.tables.levels import checked_level
from ermodel.tables.values import texts_of
from ermodel.text.cells import number_format
from ermodel.text.terminal import paragraphs, table_lines
from ermodel.text.wording import counted, percent, quoted

if TYPE_CHECKING:
    from ermodel.results.ranking import Ranking

MOST_UNITS = 500  # whose pairs are all compared
CLEAR = 0.95


@dataclass(frozen=True, eq=False, repr=False)
class Differences(Check):
    """A row for each pair: the `chance` that `a` is the better, and a − b with its interval."""

    title, plot_kind = "Pairs compared", "pairs"

    level: float

    @property
    def chance(self) -> float:
        """For one pair: the chance that the first is truly better."""
        return self._only("chance")

    @property
    def difference(self) -> float:
        """For one pair: the first one's estimate less the second's."""
        return self._only("difference")

    @property
    def interval(self) -> tuple[float, float]:
        """For one pair: the ends of the difference's interval."""
        return self._only("difference_low"), self._only("difference_high")

    def section(self, rows: int | None = None) -> str:
        form = number_format(self._rows["difference_high"])
        forms = dict.fromkeys(self._rows.columns[3:6], form)
        return paragraphs([self.title], table_lines(self._rows, rows, forms, "no"), self.findings)

    def _only(self, column: str) -> float:
        if len(self._rows) > 1:
            raise InputError(f"There are {len(self._rows):,} pairs. Their figures are in `table`.")
        return float(self._rows[column].iloc[0])


def compare(
    ranking: "Ranking", a: Any = None, b: Any = None, *, level: float | None = None
) -> Differences:
    """The chance that `a` is truly better than `b`, and their difference with its interval.

    Either may be a label or several. One label alone is compared with every other unit, several
    alone with each other, and with none all pairs are compared, for up to 500 units. The
    difference is a − b on the scale of `estimate`, or for panels on that of `effect`. `level`
    is the fit's unless it is given.

    >>> ranking.compare("Leeds", "Bristol").chance
    >>> ranking.compare().plot()
    """
    level = checked_level(ranking.settings.level if level is None else level)
    first, second = _pairs(ranking, a, b)
    natural, columns = ranking.posterior.model.natural, ranking._columns
    chance, ends = compare_pairs(ranking.approximations, natural, first, second, level)
    names, values = np.array(ranking.data.units.names), columns.get("estimate", columns["effect"])
    table = pd.DataFrame(
        {
            **{"a": names[first], "b": names[second], "chance": chance.mean.clip(0, 1)},
            "difference": values[first] - values[second],
            **{"difference_low": ends[0], "difference_high": ends[1]},
        }
    )
    if not ranking.diagnostics.converged:
        table["converged"] = False
    scale = "effects, where higher is best"
    if "estimate" in columns:
        scale = f"estimates, where {ranking.spec.best(ranking.data)} is best"
    sentences = (
        _finding(table, level),
        f"A difference is a less b, on the scale of the {scale}.",
        f"The numerical standard error of a chance is at most {in_points(chance.error)}.",
    )
    return Differences(ranking, table, sentences, level)


def _pairs(ranking: "Ranking", a: Any, b: Any) -> tuple[Ints, Ints]:
    units, order = ranking.data.units, ranking._table.index.to_numpy()
    if a is None and b is not None:
        raise InputError("Name a as well as b, or neither.")
    first = order if a is None else units.find(a)
    among_themselves = b is None and (a is None or len(texts_of(a)) > 1)
    if among_themselves:
        second = first = order[np.isin(order, first)]
    else:
        second = order if b is None else units.find(b)
    if len(first) * len(second) > MOST_UNITS**2:
        raise InputError(
            f"That is too many pairs: the limit is those of {MOST_UNITS} {units.noun}s. Name the "
            "ones to compare, or one to compare with all."
        )
    wanted = first[:, None] != second
    rows, columns = np.nonzero(np.triu(wanted) if among_themselves else wanted)
    if not len(rows):
        given = quoted([*texts_of(a), *texts_of(b)]) or "none"
        raise InputError(f"Name two different {units.noun}s to compare, not {given}.")
    return first[rows], second[columns]


def _finding(table: pd.DataFrame, level: float) -> str:
    if len(table) == 1:
        a, b, chance, *figures = table.iloc[0, :6]
        middle, low, high = map(number_format(pd.Series(figures)).format, figures)
        return (
            f"The chance that {a} is better than {b} is {percent(chance)}. The difference "
            f"is {middle}, with a {100 * level:g}% interval of {low} to {high}."
        )
    doubt = np.minimum(table["chance"], 1 - table["chance"])
    clear = doubt[doubt < 1 - CLEAR]
    return (
        f"In {len(clear):,} of {counted(len(table), 'pair')}, one is better with a chance above "
        f"{CLEAR:.0%}. Expect {clear.sum():.1f} of those to be the wrong way round. Each "
        f"{100 * level:g}% interval holds for its own pair, and not for all at once."
    )
