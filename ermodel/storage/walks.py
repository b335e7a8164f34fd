"""The walk of one funding line, set up from a decision record alone."""

from fractions import Fraction
from typing import Any

import numpy as np

from ermodel.decisions.chances import exact
from ermodel.decisions.lottery import digest, draw_places
from ermodel.decisions.policy.odds import unequal_chances
from ermodel.decisions.policy.quotas import Entrant, Quotas
from ermodel.decisions.policy.terms import Policy
from ermodel.decisions.policy.turns import Turns
from ermodel.decisions.policy.walk import Cause, Walk, Walked
from ermodel.errors import InputError

MOST_ATTEMPTS = 100  # of which the second is needed less than once in thousands of draws


class RecordedWalk:
    def __init__(
        self, line: dict[str, Any], units: list[dict[str, Any]], terms: dict[str, Any]
    ) -> None:
        self.units = [unit for unit in units if unit["group"] != "ineligible"]
        self.policy, self.budgeted = Policy.of(**terms["policy"]), line["budget"] is not None
        total = exact(line["budget"]) if self.budgeted else Fraction(line["places"])
        competing, paid = (list(map(self._entrant, own)) for own in (self.units, line["prefunded"]))
        self.quotas = Quotas(self.policy, line["panel"], competing, paid, total, self.budgeted)
        self.due = [exact(minimum["due"]) for minimum in line["walk"]["minimums"]]

        turn = np.array([unit["turn"] for unit in self.units])
        self.turns = Turns(np.searchsorted(line["walk"]["last_turns"], turn), turn)
        self.walk = Walk(self.quotas.limits(self.due), self.turns.lottery, terms["skip_to_cheaper"])
        before = np.array([unit["chance_before"] for unit in self.units])
        self.unequal = unequal_chances(terms["rule"], before)

    def draw(self, record_hash: str, seed: str) -> dict[str, Any]:
        """The line's part of the draw record.

        Simulated chances may miss a very rare order. If that one comes up, and would undo a group,
        every ticket is hashed again. So the published groups always hold.
        """
        tickets = [digest(record_hash, seed, unit["name"]) for unit in self.units]
        start = digest(record_hash, seed)
        for attempt in range(1, MOST_ATTEMPTS + 1):
            walked = self.walk(order := self._order(tickets, start))
            taken = set(walked.taken)
            undone = ("rejected" if at in taken else "funded" for at in range(len(self.units)))
            if all(unit["group"] != group for unit, group in zip(self.units, undone, strict=True)):
                return self._drawn(order, walked) | {"attempts": attempt}
            tickets, start = list(map(digest, tickets)), digest(start)
        raise InputError("No draw agrees with the groups in the record, so it has been edited.")

    def _entrant(self, unit: dict[str, Any]) -> Entrant:
        return unit["values"], exact(unit["cost"]) if self.budgeted else Fraction(1)

    def _order(self, tickets: list[str], start: str) -> list[int]:
        order = sorted(range(len(tickets)), key=lambda at: (self.turns.turn[at], tickets[at]))
        if self.unequal is not None:
            first, past = self.turns.lottery.start, self.turns.lottery.stop
            pool, chances = order[first:past], self.unequal[order[first:past]]
            winners, reserve = draw_places(chances.tolist(), round(chances.sum()), start)
            order[first:past] = [pool[at] for at in (*winners, *reserve)]
        return order

    def _drawn(self, order: list[int], walked: Walked) -> dict[str, Any]:
        pool = {at: self.units[at]["name"] for at in order if self.units[at]["group"] == "lottery"}
        taken, causes = set(walked.taken), walked.causes
        return {
            "winners": [name for at, name in pool.items() if at in taken],
            "reserve": [name for at, name in pool.items() if at not in taken],
            "unspent": walked.money_left / self.quotas.coin if self.budgeted else None,
            "moved": [self._moved(name, causes[at]) for at, name in pool.items() if at in causes],
        }

    def _moved(self, name: str, cause: Cause) -> dict[str, Any]:
        reason = f"{cause.verb.capitalize()} {self.quotas.why(cause)}."
        return {"name": name, "decided_by": cause.rule, "reason": reason}
