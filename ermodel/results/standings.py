"""What plots and reports are given: the ordered table of one ranking, or of one line."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

import numpy as np
import pandas as pd

from ermodel.arrays import Floats, Ints
from ermodel.errors import InputError
from ermodel.ranks.approximations import Approximation
from ermodel.ranks.curves import at_most
from ermodel.ranks.tally import Tally
from ermodel.tables import Units
from ermodel.tables.levels import USUAL
from ermodel.text.columns import at_level, styles

if TYPE_CHECKING:
    from ermodel.results.decisions.base import Decision
    from ermodel.results.ranking import Ranking

Fitted = TypeVar("Fitted", bound="Ranking")

UNDECIDED = ("lottery", "won", "reserve", "borderline")


@dataclass(frozen=True)
class Boundary:
    """Where a decision cuts the table, and what to call that."""

    value: float
    label: str


@dataclass(frozen=True, eq=False)
class Standings:
    """A "place" is a row of `table`, counted from 0. Each decision fills in what it decided."""

    table: pd.DataFrame  # best first, indexed by the rows of the fit's data
    groups: np.ndarray[tuple[int, ...], np.dtype[np.str_]]  # what became of each unit, or ""
    ranking: "Ranking | None" = None  # None for a draw made from a folder
    decision: "Decision | None" = None
    panel: str | None = None
    settled: Approximation | None = None  # behind the table, where that is not the ranking's own
    focus: int = 0  # how many places lie above the part of the table that matters most
    end: str = "top"  # the decision rests on the chance of being among `count` at this end
    count: int = 0
    event: tuple[str, str] | None = None  # or of another event: its column, and what it is to be
    # The decision's cut and the width of its intervals, on "rank", "effect" and so on.
    boundaries: Mapping[str, Boundary] = field(default_factory=dict)
    widths: Mapping[str, float] = field(default_factory=dict)
    draw_order: list[int] | None = None  # after a lottery: where each unit was drawn, or 0

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, column: str) -> Floats:
        return self.table[column].to_numpy(dtype=float)

    @property
    def noun(self) -> str:
        return str(self.table.columns[0])

    @cached_property
    def names(self) -> list[str]:
        return self._units.names

    @property
    def fit(self) -> "Ranking":
        assert self.ranking is not None
        return self.ranking

    def fit_as(self, family: type[Fitted]) -> Fitted:
        """The ranking, for a view that only one family has."""
        assert isinstance(self.ranking, family)
        return self.ranking

    @property
    def undecided(self) -> tuple[int, int]:
        """The first and last place that is left open; if none is, the two about the focus."""
        places = np.flatnonzero(np.isin(self.groups, UNDECIDED)).tolist()
        return (places[0], places[-1]) if places else (self.focus - 1, self.focus)

    def has(self, column: str) -> bool:
        """Whether the fit gives such a column. One of that name from `info` does not count."""
        return column in self.fit._columns

    @property
    def size(self) -> str | None:
        """The column of sizes or efforts, if the fit has them."""
        name = next(filter(self.has, ("size", "effort")), None)
        return name if name and np.isfinite(self[name]).all() else None

    @property
    def level(self) -> float:
        """Of the table's wide intervals. A table that was made from a record has the usual."""
        return self.fit.settings.level if self.ranking and "rank_low" in self.table else USUAL

    @property
    def rank_ends(self) -> list[Floats]:
        return [self[end] for end in styles(self.level)[at_level("90% ranks", self.level)].ends]

    @property
    def chance(self) -> tuple[str, str]:
        """The column that a decision rests on, and what it is the chance of being."""
        return self.event or (f"p_{self.end}", f"in the {self.end} {self.count:,}")

    @property
    def converged(self) -> bool:
        # `info` can have no column of this name, and only an unconverged fit adds one.
        return "converged" not in self.table or bool(self.table["converged"].all())

    @property
    def approximation(self) -> Approximation:
        return self.settled or self.fit.approximations.table

    @property
    def ranks(self) -> Tally:
        return self.approximation.ranks

    @cached_property
    def order(self) -> Ints:
        """Where the unit in each place is in the tallies."""
        return np.argsort(np.argsort(self.table.index))

    def at_most(self, places: Ints, grid: Ints) -> Floats:
        """P(rank <= r) as (places, grid)."""
        return at_most(self.approximation.source, self.order[places], grid)

    def boundary(self, on: str = "rank") -> Boundary | None:
        return self.boundaries.get(on)

    def choose(self, units: object, most: int) -> Ints:
        """The places of the labels in `units`, or else of up to `most` around the focus."""
        if units is None:
            return self._around_focus(most)
        places = np.sort(self._units.find(units))
        if not len(places):
            raise InputError("units must name at least one label.")
        return places

    def _around_focus(self, most: int) -> Ints:
        """Neighbouring places, or evenly spaced ones if too many are undecided to show all."""
        low, high = self.undecided
        step = 1 if len(self) <= most else -(-(high - low + 1) // (most - 2))
        reach = step * (most - 1)
        first = int(np.clip((low + high + 1 - reach) // 2, 0, max(len(self) - 1 - reach, 0)))
        return np.arange(first, min(first + reach + 1, len(self)), step)

    @property
    def _recorded_labels(self) -> list[str]:
        return [self.noun, *["panel"] * ("panel" in self.table)]

    @cached_property
    def _units(self) -> Units:
        parts = list(self.ranking.data.units.labels) if self.ranking else self._recorded_labels
        return Units(self.table[parts].reset_index(drop=True))


def level_of(parts: list[Standings]) -> float:
    """That of a result's table, which may have no standings."""
    return parts[0].level if parts else USUAL
