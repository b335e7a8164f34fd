"""Any ranking or decision as the plots see it: one ordered table for each line."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ermodel.arrays import Floats, Ints
from ermodel.errors import InputError
from ermodel.ranks.approximations import Approximation
from ermodel.ranks.curves import at_most
from ermodel.ranks.tally import Tally
from ermodel.results.draw import Draw
from ermodel.results.fit import Fit
from ermodel.results.flags import Naming
from ermodel.results.funded import Funding
from ermodel.results.result import Result
from ermodel.tables import Units
from ermodel.text.wording import counted

UNDECIDED = ("lottery", "won", "reserve", "borderline")


@dataclass(frozen=True)
class Boundary:
    """Where a decision cuts the table, and what to call that."""

    value: float
    label: str


@dataclass(frozen=True, eq=False)
class Subject:
    """A "place" is a row of `table`, counted from 0."""

    table: pd.DataFrame  # best first, indexed by the rows of the fit's data
    fit: Any = None  # a `Ranking`; None for a draw made from a folder
    decision: Funding | Naming | None = None
    panel: str | None = None
    drawn: pd.DataFrame | None = None  # the same rows of a draw's table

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

    @cached_property
    def groups(self) -> np.ndarray[tuple[int, ...], np.dtype[np.str_]]:
        """What became of each unit; empty words without a decision."""
        if self.drawn is not None:
            return self.drawn["outcome"].to_numpy(dtype=str)
        if isinstance(self.decision, Naming):
            mark = self.decision.mark
            holds = [self.table[mark], self.table["borderline"]]
            return np.select(holds, [mark, "borderline"], f"not {mark}")
        return self.table["group"].to_numpy(dtype=str) if self.decision else np.full(len(self), "")

    @property
    def focus(self) -> int:
        """How many places lie above the part of the table that matters most."""
        if isinstance(self.decision, Naming):
            named = len(self.decision.names)
            return named if self.decision.end == "top" else len(self) - named
        if self.decision:
            return self.decision.places
        return int(np.isin(self.groups, ["funded", "won"]).sum())

    @property
    def undecided(self) -> tuple[int, int]:
        """The first and last place that is left open; if none is, the two about the focus."""
        places = np.flatnonzero(np.isin(self.groups, UNDECIDED)).tolist()
        return (places[0], places[-1]) if places else (self.focus - 1, self.focus)

    @property
    def size(self) -> str | None:
        """The column of sizes or efforts, if the fit has them."""
        if self.fit is None or not self.fit.has_centre:
            return None
        (name,) = {"size", "effort"} & set(self.fit.spec.columns(self.fit.data))
        return name if np.isfinite(self[name]).all() else None

    @property
    def converged(self) -> bool:
        if self.fit is not None:
            return bool(self.fit.diagnostics.converged)
        return "converged" not in self.table or self.table["converged"].tolist()[0] is not False

    @property
    def approximation(self) -> Approximation:
        """The draws behind the table."""
        funding = isinstance(self.decision, Funding) and self.decision
        return funding._settled.approximation if funding else self.fit.approximations.table

    @property
    def ranks(self) -> Tally:
        return (
            self.decision._ranks if isinstance(self.decision, Naming) else self.approximation.ranks
        )

    @cached_property
    def order(self) -> Ints:
        """Where the unit in each place is in the tallies."""
        return np.argsort(np.argsort(self.table.index))

    def at_most(self, places: Ints, grid: Ints) -> Floats:
        """P(rank <= r) as (places, grid)."""
        return at_most(self.approximation.source, self.order[places], grid)

    def boundary(self, on: str = "rank") -> Boundary | None:
        """The decision's cut, on the ranks or on the effects."""
        decision = self.decision
        if isinstance(decision, Naming):
            above = decision.count if decision.end == "top" else len(self) - decision.count
            label = f"edge of the {decision.end} {decision.count:,}"
            return Boundary(above + 0.5, label) if on == "rank" else None
        if decision is None or not decision.places:
            return None
        if (decision.terms["rule"], decision.terms["on"]) == ("interval", on):
            return Boundary(decision.line, "funding line")
        places = decision.places
        if on == "rank":
            return Boundary(places + 0.5, f"edge of {counted(places, 'place')}")
        return Boundary(np.sort(self["effect"])[-places], f"effect in place {places:,}")

    def choose(self, units: object, most: int) -> Ints:
        """The places of the labels in `units`, or else of up to `most` around the focus."""
        if units is None:
            return self._around_focus(most)
        places = np.sort(self._units.find(units))
        if not len(places):
            raise InputError("units must name at least one label.")
        return places

    def _around_focus(self, most: int) -> Ints:
        """Neighbours; or, where those would all be undecided, even steps across the undecided."""
        low, high = self.undecided
        step = 1 if len(self) <= most else -(-(high - low + 1) // (most - 2))
        reach = step * (most - 1)
        first = int(np.clip((low + high + 1 - reach) // 2, 0, max(len(self) - 1 - reach, 0)))
        return np.arange(first, min(first + reach + 1, len(self)), step)

    @cached_property
    def _units(self) -> Units:
        known = self.fit.data.units.labels if self.fit else []
        parts = [self.noun, *(["panel"] if "panel" in known else [])]
        return Units(self.table[parts].reset_index(drop=True))


def subjects(result: Result, panel: str | None = None) -> list[Subject]:
    """One for each line or panel of the result; none if it is not a table of units."""
    if isinstance(result, Mapping):
        return [own for name, part in result.items() for own in subjects(part, name)]
    if isinstance(result, Funding):
        return [Subject(result._table, result.ranking, result, result.panel)]
    if isinstance(result, Naming):
        return [Subject(result._table, result.ranking, result)]
    if isinstance(result, Fit):
        return [Subject(result._table, result, panel=panel)]
    return _drawn(result) if isinstance(result, Draw) else []


def _drawn(draw: Draw) -> list[Subject]:
    table, panels = draw.table, [line["panel"] for line in draw.decision_record.content["lines"]]
    parts = [table[table["panel"] == panel] if panel else table for panel in panels]
    before = [Subject(part, panel=panel) for part, panel in zip(parts, panels, strict=True)]
    if draw.decision is not None:
        before = subjects(draw.decision)
    return [replace(own, drawn=part) for own, part in zip(before, parts, strict=True)]
