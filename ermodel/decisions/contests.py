"""What is on offer at each funding line, and who competes for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

from ermodel.arrays import Bools, Ints
from ermodel.decisions.aside import SetAside, full_names
from ermodel.decisions.chances import exact
from ermodel.decisions.places import Places, amount_of, by_panel, count_places, names_panels
from ermodel.decisions.policy import entrants
from ermodel.decisions.policy.entrants import Values
from ermodel.decisions.policy.file import Terms
from ermodel.decisions.policy.quotas import Quotas
from ermodel.decisions.policy.terms import Policy
from ermodel.errors import InputError
from ermodel.tables import Units
from ermodel.text.wording import counted, option, panel_name, quote, quoted

Amount = float | str


@dataclass(frozen=True)
class Contest:
    """One line's competitors, as rows of the call's units, and the places or money on offer."""

    panel: str | None
    rows: Ints
    withdrawn: tuple[str, ...]
    prefunded: dict[str, Fraction | None]  # with its cost, under a budget
    places: int | None = None  # prefunded proposals included, as in `budget`
    budget: Fraction | None = None
    costs: list[Fraction] = field(default_factory=list)
    reinstated: tuple[str, ...] = ()
    policy: Policy = field(default_factory=Policy)
    terms: Terms | None = None
    ineligible: dict[str, str] = field(default_factory=dict)  # each with the reason
    names: Sequence[str] = ()  # of the whole call, which `rows` points into
    values: Mapping[str, Values] = field(default_factory=dict)  # in the policy's columns, by name
    unknown_values: tuple[str, ...] = ()  # sentences on those that no proposal has

    @property
    def places_left(self) -> int:
        """Those that the prefunded leave, as far as there are eligible proposals for them."""
        return min((self.places or 0) - len(self.prefunded), len(self.rows))

    @property
    def applicants(self) -> int:
        """All that a percentage counts."""
        return len(self.rows) + len(self.prefunded) + len(self.ineligible)

    def quotas(self) -> Quotas:
        one, costs = Fraction(1), self.costs or [Fraction(1)] * len(self.rows)
        values = [self.values[self.names[row]] for row in self.rows]
        paid = [(self.values[n], one if c is None else c) for n, c in self.prefunded.items()]
        total = Fraction(self.places or 0) if self.budget is None else self.budget
        competing = list(zip(values, costs, strict=True))
        return Quotas(self.policy, self.panel, competing, paid, total, self.budget is not None)

    @property
    def money_left(self) -> Fraction:
        return (self.budget or Fraction(0)) - sum(cost or 0 for cost in self.prefunded.values())


@dataclass(frozen=True)
class Offer:
    """The options of `fund` that say what there is to give, and to whom."""

    places: Places | Mapping[str, Places] | None = None
    budget: Amount | Mapping[str, Amount] | None = None
    cost: Any = None
    withdraw: object = ()
    prefunded: object = ()
    per_panel: bool = False
    reinstate: object = ()
    policy: Policy = field(default_factory=Policy)
    terms: Terms | None = None  # the file that the options came from

    def __post_init__(self) -> None:
        if self.per_panel not in (True, False):
            raise InputError(f"per_panel must be True or False, not {self.per_panel!r}.")
        both = self.places is not None and self.budget is not None
        if self.places is None and self.budget is None:
            raise InputError(
                f"Say what there is to give: places (--fund), or {option('budget')} with "
                f"{option('cost')}."
            )
        if both and not (names_panels(self.places) and names_panels(self.budget)):
            raise InputError(f"Give either places (--fund) or {option('budget')}, not both.")
        if (self.budget is None) != (self.cost is None):
            raise InputError(
                f"{option('budget')} and {option('cost')} go together: the money there is, and "
                "the column that holds each proposal's cost."
            )

    def contests(self, units: Units, earlier: SetAside | None = None) -> list[Contest]:
        """One for the call, or one for each panel. Any mistake is refused before any draws."""
        call = Call(units, self, earlier or SetAside())
        if not (self.per_panel or names_panels(self.places) or names_panels(self.budget)):
            return [call.contest(None, self.places, self.budget)]
        if "panel" not in units.labels:
            raise InputError("There are no panels to give a line each. Give one count or budget.")
        panels = list(dict.fromkeys(units.labels["panel"]))
        places, budgets = by_panel(self.places, self.budget, panels)
        return [call.contest(panel, places.get(panel), budgets.get(panel)) for panel in panels]


def everyone(units: Units) -> Units:
    """The ranked units, followed by those that had no data. Their names are those of a record."""
    return Units(pd.concat([units.labels, units.unranked], ignore_index=True))


class Call:
    """Everyone who applied, with those who have withdrawn or are funded already."""

    def __init__(self, units: Units, offer: Offer, earlier: SetAside) -> None:
        self.units, self.cost, self.all = units, offer.cost, everyone(units)
        self.names, rows = np.array(self.all.names, dtype=object), np.arange(len(self.all))
        self.ranked = rows < len(units)
        self.withdrawn = np.isin(rows, self.all.find(offer.withdraw))
        self.prefunded = np.isin(rows, self.all.find(offer.prefunded))
        if both := self.names[self.withdrawn & self.prefunded].tolist():
            raise InputError(f"{quoted(both)} cannot be both withdrawn and prefunded.")
        self.reinstated = np.isin(rows, self.all.find(offer.reinstate))
        if earlier != SetAside() or self.reinstated.any():
            self._carry_over(earlier)
        self.policy, self.terms = offer.policy, offer.terms
        values = entrants.values_of(units, self.policy)
        self.values = dict(zip(self.names[self.ranked], values, strict=True))
        # Published terms were written before anyone applied, and cannot be changed to suit.
        self.unknown_values = tuple(entrants.unknown_values(self.policy, values))
        if self.unknown_values and self.terms is None:
            raise InputError(f"{self.unknown_values[0]} Mend the value, or leave it out.")

    def _carry_over(self, earlier: SetAside) -> None:
        """Those set aside earlier stay so, unless this decision names them."""
        names, named = pd.Index(full_names(self.all)), self.withdrawn | self.prefunded
        withdrawn, prefunded = names.isin(earlier.withdrawn), names.isin(earlier.prefunded)
        if wrong := self.names[self.reinstated & (named | ~(withdrawn | prefunded))].tolist():
            raise InputError(
                f"{quoted(wrong)} cannot be reinstated. {option('reinstate')} is for those whom "
                "an earlier decision withdrew or prefunded, and this one does not."
            )
        self.withdrawn |= withdrawn & ~named & ~self.reinstated
        self.prefunded |= prefunded & ~named & ~self.reinstated

    def contest(self, panel: str | None, places: Any, budget: Any) -> Contest:
        inside = (self.all.labels["panel"] == panel).to_numpy() if panel else True
        try:
            contest = self._under_policy(self._contest(panel, inside, places, budget))
        except InputError as error:
            raise InputError(f"{panel_name(panel)}: {error}" if panel else str(error)) from None
        return replace(contest, reinstated=tuple(self.names[self.reinstated & inside]))

    def _under_policy(self, contest: Contest) -> Contest:
        if self.policy.walks and (unread := contest.prefunded.keys() - self.values.keys()):
            raise InputError(
                f"{quoted(sorted(unread))} has no votes, so its columns were not read and the "
                f"policy cannot count it. Allow for it in the terms, and {option('withdraw')} it."
            )
        if self.policy.walks:
            named = [*self.names[contest.rows], *contest.prefunded]
            entrants.check_values(self.policy, {name: self.values[name] for name in named})
        self.policy.check_sizes(contest.panel)
        return replace(
            contest,
            policy=self.policy,
            terms=self.terms,
            names=self.names.tolist(),
            values=self.values,
            unknown_values=self.unknown_values,
        )

    def _contest(
        self, panel: str | None, inside: Bools | bool, places: Any, budget: Any
    ) -> Contest:
        competes = self.ranked & ~self.withdrawn & ~self.prefunded & inside
        rows, paid = np.flatnonzero(competes), np.flatnonzero(self.prefunded & inside)
        withdrawn = tuple(self.names[self.withdrawn & inside])
        if not len(rows):
            raise InputError(
                "Every proposal is withdrawn or prefunded, so there is nothing to decide. "
                f"A whole panel can be left out with {option('drop')}."
            )
        applicants = len(rows) + len(paid)
        out = entrants.ineligible(self.policy, {n: self.values[n] for n in self.names[rows]})
        if len(out) == len(rows):
            name, reason = next(iter(out.items()))
            raise InputError(
                f"No proposal is eligible, so there is nothing to decide. For {quote(name)}, "
                f"{reason} A whole panel can be left out with {option('drop')}."
            )
        competes &= [name not in out for name in self.names]
        rows = np.flatnonzero(competes)
        if budget is None:
            count = count_places(places, applicants)
            if count < len(paid):
                raise InputError(
                    f"There are {len(paid):,} prefunded, but only {counted(count, 'place')}."
                )
            named = dict.fromkeys(self.names[paid])
            return Contest(panel, rows, withdrawn, named, places=count, ineligible=out)
        money = amount_of(budget, option("budget"))
        costs = self._costs(competes | (self.prefunded & inside))
        prefunded: dict[str, Fraction | None] = {self.names[r]: costs[r] for r in paid.tolist()}
        asked = [costs[row] for row in rows.tolist()]
        contest = Contest(panel, rows, withdrawn, prefunded, budget=money, costs=asked)
        if contest.money_left < 0:
            raise InputError(f"The prefunded proposals cost more than the {option('budget')}.")
        return replace(contest, ineligible=out)

    def _costs(self, needed: Bools) -> dict[int, Fraction]:
        rows = np.flatnonzero(needed).tolist()
        if isinstance(self.cost, Mapping | pd.Series):
            return self._listed_costs(dict(self.cost), rows)
        if unknown := self.names[needed & ~self.ranked].tolist():
            raise InputError(
                f"{quoted(unknown)} has no votes, so its cost was not read. Take that cost off "
                f"the {option('budget')}, and name it in {option('withdraw')} instead."
            )
        if not isinstance(self.cost, str):
            raise InputError("cost must be a column's name, or a mapping from label to amount.")
        costs = self.units.costs(self.cost, needed[self.ranked])
        return {row: exact(costs[row]) for row in rows}

    def _listed_costs(self, listed: dict[Any, Any], rows: list[int]) -> dict[int, Fraction]:
        found = self.all.find(list(listed)).tolist()
        if len(found) < len(listed):
            raise InputError(f"cost names a {self.all.noun} twice. Give each one amount.")
        given = dict(zip(found, listed.values(), strict=True))
        if lacking := [self.names[row] for row in rows if row not in given]:
            raise InputError(f"No cost is given for {quoted(lacking)}. Add each amount.")
        return {r: amount_of(given[r], f"The cost of {quote(self.names[r])}") for r in rows}
