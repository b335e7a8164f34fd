"""A decision under the whole policy: the order of the walk, settled, and everyone's chance."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from math import ceil, floor

import numpy as np

from ermodel.arrays import Bools, Floats, Ints
from ermodel.decisions.line import Groups
from ermodel.decisions.places import is_percentage, share_of
from ermodel.decisions.policy.entrants import priorities
from ermodel.decisions.policy.odds import Odds, odds, unequal_chances
from ermodel.decisions.policy.quotas import Quotas
from ermodel.decisions.policy.terms import Policy, size_at
from ermodel.decisions.policy.turns import FUNDED, GROUPS, LOTTERY, REST, Turns, narrowed, too_close
from ermodel.decisions.policy.walk import Walk
from ermodel.decisions.rules import Rule, Settled
from ermodel.decisions.settle import settle, sharpened
from ermodel.ranks.approximations import Approximation


@dataclass(frozen=True)
class Applied:
    """`before` is what the rule gave, and `settled` what the policy made of it."""

    policy: Policy
    before: Settled
    settled: Settled
    quotas: Quotas
    due: list[Fraction]  # of each minimum: all of it, or as much as can be met
    turns: Turns
    odds: Odds
    max_lottery: int | None
    rank_margin: float  # expected ranks that are further apart never share a turn


@dataclass(frozen=True)
class Order:
    ranks: Floats
    borderline: Bools
    margin: float


def apply_policy(
    policy: Policy, quotas: Quotas, rule: Rule, before: Settled, applicants: int
) -> Applied:
    """`applicants` is the number of which `max_lottery` may be a percentage."""
    limit = most = lottery_limit(policy, quotas.panel, applicants)
    walker = Walker(policy, quotas, rule, before.groups)
    while True:
        order, closer = _settled_order(walker, most, before, rule.cap)
        turns = walker.turns(order.ranks, most)
        # Caps and minimums can bring others into the lottery, and then it must start smaller.
        for rough in (True, False):
            found = odds(walker.walk(turns), turns.turn, walker.unequal, rough)
            drawn = found.chance % 1 > 0
            if too_large := limit is not None and most and drawn.sum() > limit:
                break
        if not too_large:
            break
        most = min(most or 0, len(turns.lottery)) - 1 if turns.lottery else 0

    borderline = (before.groups.borderline | order.borderline) & drawn
    groups = Groups(before.groups.line, found.chance, borderline)
    settled = replace(before, groups=groups, approximation=closer, chance_error=found.error)
    return Applied(policy, before, settled, quotas, walker.due, turns, found, limit, order.margin)


def lottery_limit(policy: Policy, panel: str | None, applicants: int) -> int | None:
    if policy.max_lottery is None:
        return None
    size = size_at(policy.max_lottery, panel)
    return floor(share_of(size) * applicants) if is_percentage(size) else int(size)


def parts_of(groups: Groups) -> Ints:
    return np.select([groups.names == name for name in GROUPS], [FUNDED, LOTTERY, REST])


class Walker:
    """The walks of one line, for any expected ranks and any size of the lottery."""

    def __init__(self, policy: Policy, quotas: Quotas, rule: Rule, groups: Groups) -> None:
        self.due, self.skip = quotas.within_reach(), rule.skip_to_cheaper
        self.limits, self.part = quotas.limits(self.due), parts_of(groups)
        self.priority = np.array(priorities(policy.priority, [own for own, _ in quotas.entrants]))
        self.unequal = unequal_chances(rule.rule, groups.chance)

    def turns(self, ranks: Floats, most: int | None) -> Turns:
        part = self.part
        if most is not None:
            part = narrowed(part, ranks, self.limits.costs, self.limits.money, most)
        return Turns.of(part, ranks, self.priority)

    def walk(self, turns: Turns) -> Walk:
        return Walk(self.limits, turns.lottery, self.skip)

    def order(self, closer: Approximation, most: int | None) -> Order:
        def outcome(ranks: Floats, tickets: Floats) -> Ints:
            turns = self.turns(ranks, most)
            fate = 2 * turns.part
            fate[self.walk(turns)(np.lexsort((tickets, turns.turn)).tolist()).taken] += 1
            return fate

        margin = closer.ranks.slack * closer.ranks.error
        return Order(*too_close(closer.ranks.mean, margin, outcome), 2 * margin.max())


def _settled_order(
    walker: Walker, most: int | None, before: Settled, cap: float | None
) -> tuple[Order, Approximation]:
    """Refines the expected ranks while their error could swap two whose order matters."""
    first, judge = before.approximation, partial(walker.order, most=most)
    order = judge(first)
    if not order.borderline.any():
        return order, first
    if first.ranks.means_are_drawn:
        later, closer = settle(first.source, judge, cap)
    else:
        later, closer = sharpened(order, first, judge)
    if closer.ranks.error.max() >= first.ranks.error.max():
        return order, first
    if before.places and np.isfinite(line := before.groups.line):
        # The table's intervals agree with the chances that were asked for, and so with the groups.
        for position in (ceil(line) - 1, floor(line)):
            closer.ranks.at_most(position)
    return later, closer
