"""A funding decision."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ermodel.arrays import Arrays, Ints
from ermodel.decisions.chances import by_order
from ermodel.decisions.contests import Contest, everyone
from ermodel.decisions.policy.applied import Applied, apply_policy
from ermodel.decisions.policy.reasons import Reason, reasons
from ermodel.decisions.rules import Rule, Settled, fund_budget, fund_places
from ermodel.errors import InputError
from ermodel.results.anonymity import Twins
from ermodel.results.by_panel import ByPanel
from ermodel.results.decisions.base import Decision
from ermodel.results.decisions.draw import Draw
from ermodel.results.decisions.policy import policy_columns, policy_notes, walk_record
from ermodel.results.decisions.sentences import funding_notes, yield_notes
from ermodel.results.doubts import Moves
from ermodel.results.precision import precision
from ermodel.results.record import significant
from ermodel.results.result import Result
from ermodel.results.standings import Boundary, Standings
from ermodel.results.table import with_unranked
from ermodel.storage.draws import draw_record
from ermodel.tables import Units, Votes
from ermodel.tables.people import People
from ermodel.text.groups import shown_groups
from ermodel.text.notes import Note
from ermodel.text.wording import counted, option, quote

if TYPE_CHECKING:
    from ermodel.results.families.separate import AnyRanking
    from ermodel.results.ranking import Ranking


class Allocation(Decision):
    """A decision that may leave some places to a lottery."""

    kind, title = "funding", "Funding decision"

    def draw(self, public_seed: str) -> Draw:
        """Hold the lottery. The record's hash and the seed fix the winners and the reserve list.

        Publish `record.sha256` first, and take a seed that nobody could know at that time.
        """
        return Draw(draw_record(self.record, public_seed), self.record, self)


@dataclass(frozen=True, eq=False, repr=False)
class Funding(Allocation):
    """Each unit's group and chance of funding.

    The rank measures in the table are those that settled the decision, so they agree with its
    groups. They may differ from the ranking's within the numerical error.
    """

    ranking: "Ranking"
    _rows: Ints
    _contest: Contest
    _rule: Rule
    _cost: object  # the option `cost`, which a panel with places gets too if another has a budget
    _settled: Settled
    _applied: Applied | None = None  # unless the policy is at most one of eligibility
    _without_reversed: Moves | None = None

    @property
    def terms(self) -> dict[str, Any]:
        cap, cost = self._rule.cap, self._cost if isinstance(self._cost, str) else None
        terms = {**asdict(self._rule), "cap": cap and float(cap), "cost": cost}
        if policy := self._contest.policy.plain():
            terms["policy"] = policy
        if file := self._contest.terms:
            terms["file"] = {"sha256": file.sha256, "text": file.text}
        return terms

    @property
    def interval(self) -> float:
        return self._rule.interval

    @property
    def panel(self) -> str | None:
        """The panel, if it has a line of its own."""
        return self._contest.panel

    @property
    def places(self) -> int:
        """The places that the table competes for; under a budget, how many fit in order."""
        return self._settled.places

    @property
    def budget(self) -> float | None:
        return None if self._contest.budget is None else float(self._contest.budget)

    @property
    def withdrawn(self) -> tuple[str, ...]:
        return self._contest.withdrawn

    @property
    def prefunded(self) -> tuple[str, ...]:
        return tuple(self._contest.prefunded)

    @property
    def ineligible(self) -> dict[str, str]:
        """Those who fail a condition, each with the reason."""
        return dict(self._contest.ineligible)

    @property
    def unmet(self) -> list[str]:
        """A sentence for each part of the policy that cannot be met, saying by how much."""
        return [str(note) for note in self._policy_notes if note.kind == "unmet"]

    @property
    def expected_top(self) -> tuple[float, float]:
        """How many of the true top it expects to fund; and the same, straight down the list."""
        ranks = self._settled.approximation.ranks
        chances = np.array([self._settled.groups.chance, by_order(ranks.mean, self.places)])
        own, straight = (chances @ ranks.at_most(self.places)).tolist()
        return own, straight

    @property
    def line(self) -> float:
        """The expected rank, or mean effect, of the last unit that fits. NaN with no places."""
        line = self._settled.groups.line
        if self._rule.on == "rank":
            return line
        return float(self._settled.approximation.lattice.effect(np.array(line)))

    @property
    def draws(self) -> int:
        """How many sets of effects were simulated to settle it."""
        return self._settled.approximation.ranks.draws

    @property
    def chance_error(self) -> float:
        """The largest standard error of chances that had to be simulated; otherwise 0."""
        return self._settled.chance_error

    @property
    def notes(self) -> list[Note]:
        noun = self.ranking.data.units.noun
        return [
            *funding_notes(self._contest, self._rule, self._settled, self.line, noun),
            *self._policy_notes,
            *yield_notes(self.places, len(self._rows), *self.expected_top),
            precision(self._settled.approximation, self.places),
            *(Note(line, "doubt") for line in self.ranking._doubts(self._without_reversed)),
            *(Note(line, "unconverged") for line in self.warnings),
        ]

    def standings(self) -> list[Standings]:
        table, rule, places = self._ranked, self._rule, self.places
        boundaries = {
            "rank": Boundary(places + 0.5, f"edge of {counted(places, 'place')}"),
            "effect": Boundary(np.sort(table["effect"])[-places], f"effect in place {places:,}"),
        }
        if rule.rule == "interval":
            boundaries[rule.on] = Boundary(self.line, "funding line")
        groups, cuts = shown_groups(table).to_numpy(dtype=str), boundaries if places else {}
        own = Standings(table, groups, self.ranking, self, self.panel, self._settled.approximation)
        widths = {str(rule.on): rule.interval}
        return [replace(own, focus=places, count=places, boundaries=cuts, widths=widths)]

    @cached_property
    def _reasons(self) -> list[Reason]:
        rule = self._rule.rule
        return reasons(self._applied, rule) if self._applied else [Reason(rule)] * len(self._rows)

    @property
    def _policy_notes(self) -> list[Note]:
        noun = self.ranking.data.units.noun
        return policy_notes(self._contest, self._applied, self._reasons, noun)

    @cached_property
    def _table(self) -> pd.DataFrame:
        """The ineligible come last, and have no ranks."""
        if not (out := self._contest.ineligible):
            return self._ranked
        rows = self.ranking.data.units.find(list(out))
        outcome = {"group": "ineligible", "chance": 0.0, "borderline": False}
        why = {"decided_by": "eligible", "reason": list(out.values())}
        before = {"group_before": "ineligible", "chance_before": 0.0} if self._applied else {}
        known = self.ranking._table.loc[rows]
        units, kept = self.ranking.data.units, self.ranking._columns
        return with_unranked(self._ranked, known, units, kept, outcome | why | before)

    @cached_property
    def _ranked(self) -> pd.DataFrame:
        ranks, groups = self._settled.approximation.ranks, self._settled.groups
        costs = np.full(len(self._rows), self._contest.costs or np.nan, dtype=float)
        outcome: Arrays = {
            "p_top": ranks.at_most(self.places),
            **({} if self.budget is None and self._cost is None else {"cost": costs}),
            "group": groups.names,
            "chance": groups.chance,
            "borderline": groups.borderline,
        }
        if self._contest.policy.plain():
            outcome = {**outcome, **policy_columns(self._applied, self._reasons)}
        table = self.ranking.tabulate(self._rows, ranks, outcome)
        # A panel with places has no costs. It held the name until now, so that a column "cost" of
        # `info` is renamed in the same way as in the panels with a budget.
        return table.drop(columns="cost") if "cost" in outcome and self.budget is None else table

    def _twin(self, twins: Twins) -> Result:
        votes = self.ranking.data
        if isinstance(votes, Votes) and (
            column := People(votes).named_in(self._contest.values.values())
        ):
            raise InputError(
                f"The policy reads the column {quote(column)}, which names an assessor, and so "
                f"would the record. Recode it, or leave out {option('anonymise')}."
            )
        return super()._twin(twins)

    def _particulars(self) -> dict[str, Any]:
        return {"lines": [self._line_record(self.ranking.data.units)]}

    def _line_record(self, units: Units) -> dict[str, Any]:
        known = set(everyone(units).names)

        def name(in_call: str) -> str:
            """The record of a separate panel, on its own, has no panel in its names."""
            return in_call if in_call in known else in_call.removeprefix(f"{self.panel}/")

        def prefunded(own: str, cost: Fraction | None) -> dict[str, Any]:
            counted = {"values": self._contest.values[own]} if self._applied else {}
            return {"name": name(own), "cost": None if cost is None else float(cost), **counted}

        return {
            "panel": self.panel,
            "places": self._contest.places,
            "budget": self.budget,
            "line": significant(self.line),
            "draws": self.draws,
            "chance_error": round(self.chance_error, 6),
            "withdrawn": list(map(name, self.withdrawn)),
            "reinstated": list(map(name, self._contest.reinstated)),
            "prefunded": [prefunded(*own) for own in self._contest.prefunded.items()],
            **({"walk": walk_record(self._applied)} if self._applied else {}),
        }


class PanelFunding(Allocation, ByPanel[Funding]):
    """A `Funding` for each panel, with one record and one draw for all of them."""

    def __init__(self, ranking: "AnyRanking", decisions: list[Funding]) -> None:
        super().__init__({str(decision.panel): decision for decision in decisions})
        self.ranking = ranking

    @property
    def terms(self) -> dict[str, Any]:
        return next(iter(self.values())).terms

    @property
    def line(self) -> dict[str, float]:
        return {panel: decision.line for panel, decision in self.items()}

    @property
    def background(self) -> list[str]:
        own = ["Each panel has its own line, and ranks are within the panel."]
        return [*self.ranking.background, *([] if isinstance(self.ranking, Mapping) else own)]

    def _particulars(self) -> dict[str, Any]:
        return {"lines": [part._line_record(self.ranking.data.units) for part in self.values()]}

    def _twin(self, twins: Twins) -> "PanelFunding":
        return PanelFunding(twins.of(self.ranking), list(map(twins.of, self.values())))


def decide(contest: Contest, fit: "Ranking", rows: Ints, rule: Rule, cost: object) -> Funding:
    approximations = fit.approximations.among(rows)
    if contest.budget is None:
        settled = fund_places(approximations, contest.places_left, rule)
    else:
        settled = fund_budget(approximations, contest.costs, contest.money_left, rule)
    if not contest.policy.walks:
        return Funding(fit, rows, contest, rule, cost, settled)
    applied = apply_policy(contest.policy, contest.quotas(), rule, settled, contest.applicants)
    return Funding(fit, rows, contest, rule, cost, applied.settled, applied)
