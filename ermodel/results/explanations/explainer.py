"""Explanations from a decision's records: they give what was published, and decide nothing."""

from collections.abc import Container, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

import pandas as pd

from ermodel.decisions.aside import full_names
from ermodel.decisions.contests import everyone
from ermodel.errors import InputError
from ermodel.results.explanations.funding import Case
from ermodel.results.explanations.grounds import Grounds
from ermodel.results.explanations.line import Line
from ermodel.results.explanations.measures import MeasureGrounds
from ermodel.results.explanations.screening import Screened
from ermodel.results.explanations.sheet import Explanation, Section
from ermodel.results.explanations.votes import VoteGrounds
from ermodel.storage.draws import Entry, lines_of
from ermodel.storage.records import Record
from ermodel.tables import Units, Votes
from ermodel.tables.people import People
from ermodel.tables.values import texts_of
from ermodel.text.wording import quote

if TYPE_CHECKING:
    from ermodel.results.families.separate import AnyRanking
    from ermodel.results.ranking import Ranking

UNCONVERGED = "NOT CONVERGED: the decision rests on a fit that did not converge."
NO_FIT = (
    "The saved fit is missing, damaged or another decision's, so its data and joined columns are "
    "not shown."
)
ASIDE = {
    "prefunded": "Funded beforehand, so it took no part in the ranking or in any lottery.",
    "withdrawn": "Withdrawn, so it took no part in the ranking or in any lottery.",
    "not ranked": "Not ranked, for lack of data.",
}


class Explainer:
    """Without the `ranking` that the record rests on, it can tell only what the record holds.

    `by_size` has the names of those marked `rests_on_size`, where that is known.
    """

    def __init__(
        self,
        record: Record,
        ranking: "AnyRanking | None",
        draw: Record | None = None,
        by_size: Container[str] | None = None,
    ) -> None:
        self.ranking, self.decision, self._by_size = ranking, record.content, by_size
        self.noun: str = self.decision["noun"]
        self.background = [f"SHA-256 of the decision record: {record.sha256}"]
        self.background += [NO_FIT] * (ranking is None)
        self.warnings = [] if self.decision["converged"] else [UNCONVERGED]
        self.units: dict[str, Entry] = {unit["name"]: unit for unit in self.decision["units"]}
        self.aside = set_aside(self.decision)
        self._drawn = _drawn(draw.content) if draw else {}
        self._grounds: dict[int, Grounds] = {}

    @property
    def names(self) -> list[str]:
        """Those in the table, in its order, and then those who are in no row of it."""
        return [*self.units, *self.aside]

    @property
    def fits(self) -> "list[Ranking]":
        if self.ranking is None:
            return []
        return list(self.ranking.values()) if isinstance(self.ranking, Mapping) else [self.ranking]

    def find(self, label: object) -> Explanation:
        """By any name that an option would take."""
        if len(labels := texts_of(label)) != 1:
            raise InputError(f"Name one {self.noun} to explain, not {label!r}.")
        known = Units(pd.DataFrame({self.noun: self.names}))
        if self.ranking is not None:
            known = everyone(self.ranking.data.units)
        name = known.names[known.find_each(labels)[0]]
        if name not in self.units and name not in self.aside:
            raise InputError(f"{quote(name)} is in another panel, and not in this decision.")
        return self.explain(name)

    def explain(self, name: str) -> Explanation:
        """By its name in the record."""
        verdict, sections, steps = *self._decided(name), {}
        if grounds := self._grounds_of(name):
            row = self._rows[name]
            sections, steps = [*grounds.sections(row), *sections], grounds.steps(row)
        title = f"{self.noun.capitalize()} {name}"
        return Explanation(title, verdict, sections, self.background, self.warnings, steps)

    def names_in(self, fit: "Ranking") -> list[str]:
        """The record's name for each of a fit's units."""
        return [self._by_full_name[name] for name in full_names(fit.data.units)]

    def _decided(self, name: str) -> tuple[str, list[Section]]:
        if name in self.aside:
            return ASIDE[self.aside[name]], []
        unit, drawn = self.units[name], self._drawn.get(name)
        if self.decision["kind"] != "funding":
            return self._screened.verdict(unit), self._screened.sections(unit)
        if people := self._named_by_policy:
            unit = unit | {"reason": people.withheld(unit["reason"])}
            drawn = drawn and drawn | {"moved": people.withheld(drawn["moved"])}
        if unit["group"] == "ineligible":
            why = f"It does not meet the funder's conditions: {unit['reason']}"
            rule = Section("The rule that decided", [why, "So its votes decided nothing."])
            return "Not funded: it is not eligible.", [rule]
        line = self._lines.get(None) or self._lines[unit["panel"]]
        case = Case(unit, line, self.noun, drawn)
        return case.verdict(), case.sections()

    def _grounds_of(self, name: str) -> Grounds | None:
        if (fit := self._fit_of.get(name)) is None:
            return None
        if id(fit) not in self._grounds:
            kind = VoteGrounds if isinstance(fit.data, Votes) else MeasureGrounds
            self._grounds[id(fit)] = kind(fit)
        return self._grounds[id(fit)]

    @cached_property
    def _named_by_policy(self) -> People | None:
        """The assessors, if the policy reads a column that names any, such as the lead reader."""
        if self.ranking is None or not isinstance(votes := self.ranking.data, Votes):
            return None
        people, read = People(votes), (own.get("values", {}) for own in self.units.values())
        return people if people.named_in(read) else None

    @cached_property
    def _by_full_name(self) -> dict[str, str]:
        assert self.ranking is not None
        applicants = everyone(self.ranking.data.units)
        return dict(zip(full_names(applicants), applicants.names, strict=True))

    @cached_property
    def _fit_of(self) -> "dict[str, Ranking]":
        return {name: fit for fit in self.fits for name in self.names_in(fit)}

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {name: row for fit in self.fits for row, name in enumerate(self.names_in(fit))}

    @cached_property
    def _screened(self) -> Screened:
        return Screened(self.decision, self._grounds_of(next(iter(self.units))), self._by_size)

    @cached_property
    def _lines(self) -> dict[str | None, Line]:
        terms = self.decision["terms"]
        return {
            line["panel"]: Line(line, units, terms, self._grounds_of(units[0]["name"]), self._rows)
            for line, units in lines_of(self.decision)
        }


def set_aside(decision: Entry) -> dict[str, str]:
    """Those who are in no row of a record's table, each with the reason."""
    lines = decision.get("lines", ())
    return {
        **dict.fromkeys(decision["not_ranked"], "not ranked"),
        **{unit["name"]: "prefunded" for line in lines for unit in line["prefunded"]},
        **{name: "withdrawn" for line in lines for name in line["withdrawn"]},
    }


def _drawn(draw: Entry) -> dict[str, Entry]:
    lines = draw["lines"]
    reserve = {name: n for line in lines for n, name in enumerate(line["reserve"], start=1)}
    moved = {own["name"]: own["reason"] for line in lines for own in line.get("moved", ())}
    return {
        unit["name"]: unit
        | {"in_reserve": reserve.get(unit["name"]), "moved": moved.get(unit["name"])}
        | {"seed": draw["public_seed"]}
        for unit in draw["units"]
    }
