"""The funding rules, each drawn on until it is settled."""

from dataclasses import dataclass, replace
from fractions import Fraction
from numbers import Real
from typing import Literal

import numpy as np

from ermodel.arrays import Bools
from ermodel.decisions.budget import Division, budget_rule, in_coins
from ermodel.decisions.chances import summing_to
from ermodel.decisions.line import Groups, funding_line, interval_rule
from ermodel.decisions.settle import settle
from ermodel.decisions.spending import spending_chances
from ermodel.errors import InputError, check_choice
from ermodel.ranks.approximations import Approximation, Approximations
from ermodel.ranks.tally import Tally
from ermodel.tables.options import switch

RuleName = Literal["interval", "probability", "merit"]
Basis = Literal["rank", "effect"]

PRECISION = 0.01  # a settled chance is this close to its limit, at three numerical errors
CHECKPOINTS = 20  # ranks at which the precision of `probability` is judged


@dataclass(frozen=True)
class Rule:
    rule: RuleName = "interval"
    on: Basis = "rank"
    interval: float = 0.5
    skip_to_cheaper: bool = False
    cap: float | None = None

    def __post_init__(self) -> None:
        check_choice("rule", self.rule, RuleName)
        check_choice("on", self.on, Basis)
        switch("skip_to_cheaper", self.skip_to_cheaper)
        if not (isinstance(self.interval, Real) and 0 < self.interval < 1):
            raise InputError(
                f"interval must be between 0 and 1, such as 0.5, not {self.interval!r}."
            )
        if self.rule == "probability" and (self.on, self.interval) != (Rule.on, Rule.interval):
            raise InputError(
                "The rule probability uses no intervals. Leave out interval (--interval) and "
                "on (--on), or choose another rule."
            )

    def tally(self, closer: Approximation) -> Tally:
        return closer.ranks if self.on == "rank" else closer.effects


@dataclass(frozen=True)
class Settled:
    groups: Groups
    approximation: Approximation
    places: int  # under a budget, how many fit in order
    chance_error: float = 0.0  # of chances that were simulated


def fund_places(approximations: Approximations, places: int, rule: Rule) -> Settled:
    if rule.rule == "probability":
        return _by_probability(approximations, places, rule.cap)
    by_intervals = merit_rule if rule.rule == "merit" else interval_rule

    def judge(closer: Approximation) -> Groups:
        closer.ranks.at_most(places)  # so that p_top is measured in the same pass
        return by_intervals(rule.tally(closer), places, rule.interval)

    return Settled(*settle(approximations, judge, rule.cap, rule.rule == "merit"), places)


def fund_budget(
    approximations: Approximations, costs: list[Fraction], budget: Fraction, rule: Rule
) -> Settled:
    coins, purse = in_coins(costs, budget)

    def judge(closer: Approximation) -> Division:
        division = budget_rule(rule.tally(closer), coins, purse, rule.interval)
        closer.ranks.at_most(division.places)
        return division

    division, last = settle(approximations, judge, rule.cap)
    chance, pool = division.funded.astype(float), division.lottery
    left = purse - coins[division.funded].sum()
    chance[pool], error = spending_chances(coins[pool], left, rule.skip_to_cheaper)
    line = funding_line(rule.tally(last).mean, division.places)
    return Settled(Groups(line, chance, division.borderline, pool), last, division.places, error)


def merit_rule(tally: Tally, places: int, width: float) -> Groups:
    """MERIT on the intervals as estimated.

    A proposal is borderline if its group or chance changes when every interval is narrowed, or
    widened, by numerical error.
    """
    from ermodel.decisions.merit import merit_chances

    def groups(errors: float) -> Groups:
        tail = (1 - width) / 2
        ends = tally.close_quantile(tail, errors), tally.close_quantile(1 - tail, -errors)
        chance = merit_chances(np.minimum(*ends), ends[1], places)
        return Groups(funding_line(tally.mean, places), chance, np.zeros(len(chance), dtype=bool))

    found, narrow, wide = groups(0), groups(-tally.slack), groups(tally.slack)
    return replace(found, borderline=_differ(found, narrow) | _differ(found, wide))


def _differ(one: Groups, other: Groups) -> Bools:
    return np.asarray((one.names != other.names) | (np.abs(one.chance - other.chance) > PRECISION))


def _by_probability(approximations: Approximations, places: int, cap: float | None) -> Settled:
    """Every number of places stops at the same draws, so no chance falls as places grow."""
    units = len(approximations.units)
    checkpoints = np.unique(np.linspace(1, units, CHECKPOINTS).astype(int)).tolist()

    def judge(closer: Approximation, marks: list[int]) -> Groups:
        ranks = closer.ranks
        doubts = [ranks.at_most(mark, ranks.slack) - ranks.at_most(mark) for mark in marks]
        chance = np.array(summing_to(ranks.at_most(places), places), dtype=float)
        return Groups(funding_line(ranks.mean, places), chance, np.max(doubts, axis=0) > PRECISION)

    groups, last = settle(approximations, lambda closer: judge(closer, checkpoints), cap)
    borderline = groups.borderline & judge(last, [places]).borderline
    return Settled(replace(groups, borderline=borderline), last, places)
