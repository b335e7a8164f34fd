"""The funding rules, each drawn on until it is settled."""

from dataclasses import dataclass, replace
from fractions import Fraction
from numbers import Real
from typing import Literal

import numpy as np

from ermodel.arrays import Bools
from ermodel.decisions.budget import Queue, budget_rule, in_coins
from ermodel.decisions.chances import summing_to
from ermodel.decisions.line import Groups, funding_line, interval_rule, moved
from ermodel.decisions.settle import settle, slack, usual_cap
from ermodel.decisions.spending import spending_chances
from ermodel.errors import InputError, check_choice
from ermodel.ranks.look import LATTICE_LEVELS, Focus, Look, near
from ermodel.ranks.looks import Looks
from ermodel.ranks.tally import Tally
from ermodel.tables.options import switch

RuleName = Literal["interval", "probability", "merit"]
Basis = Literal["rank", "effect"]

PRECISION = 0.01  # a settled chance is this close to its limit, at three Monte Carlo errors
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

    def tally(self, look: Look) -> Tally:
        return look.ranks if self.on == "rank" else look.effects


@dataclass(frozen=True)
class Settled:
    groups: Groups
    look: Look
    places: int  # under a budget, how many fit in order
    chance_error: float = 0.0  # of chances that were simulated


def fund_places(looks: Looks, places: int, rule: Rule) -> Settled:
    if rule.rule == "probability":
        return _by_probability(looks, places, rule.cap)
    judge = interval_rule
    if rule.rule == "merit":
        # Its chances hang on every interval near the line, which no draws settle in a large call.
        cap = usual_cap(len(looks.units), power=2) if rule.cap is None else rule.cap
        judge, rule = merit_rule, replace(rule, cap=cap)
    groups, look = settle(
        _focused(looks, places, rule),
        lambda look: judge(rule.tally(look), places, rule.interval),
        rule.cap,
    )
    return Settled(groups, look, places)


def fund_budget(looks: Looks, costs: list[Fraction], budget: Fraction, rule: Rule) -> Settled:
    coins, purse = in_coins(costs, budget)
    division, look = settle(
        _focused(looks, Queue(rule.tally(looks.first), coins, purse).cut(0), rule, moving=True),
        lambda look: budget_rule(rule.tally(look), coins, purse, rule.interval),
        rule.cap,
    )
    chance, pool = division.funded.astype(float), division.lottery
    left = purse - coins[division.funded].sum()
    chance[pool], error = spending_chances(coins[pool], left, rule.skip_to_cheaper)
    line = funding_line(rule.tally(look).mean, division.places)
    return Settled(Groups(line, chance, division.borderline, pool), look, division.places, error)


def merit_rule(tally: Tally, places: int, width: float) -> Groups:
    """MERIT on the intervals as estimated.

    A proposal is borderline if its group or chance changes when every interval is narrowed, or
    widened, by Monte Carlo error.
    """
    from ermodel.decisions.merit import merit_chances

    def groups(shift: float) -> Groups:
        tail = float(np.clip((1 - width) / 2 + shift, 1e-6, 0.5))
        chance = merit_chances(tally.quantile(tail), tally.quantile(1 - tail), places)
        return Groups(funding_line(tally.mean, places), chance, ~everyone)

    everyone = np.ones(len(tally.mean), dtype=bool)
    error = slack(tally) * np.sqrt((1 - width**2) / 4 / tally.worth(everyone))
    found, narrow, wide = groups(0), groups(error), groups(-error)
    return replace(found, borderline=_differ(found, narrow) | _differ(found, wide))


def _differ(one: Groups, other: Groups) -> Bools:
    return np.asarray((one.names != other.names) | (np.abs(one.chance - other.chance) > PRECISION))


def _by_probability(looks: Looks, places: int, cap: float | None) -> Settled:
    """Every number of places stops at the same draws, so no chance falls as places grow."""
    checkpoints = np.unique(np.linspace(1, len(looks.units), CHECKPOINTS).astype(int)).tolist()

    def judge(look: Look, marks: list[int]) -> Groups:
        ranks = look.ranks
        doubts = [moved(ranks, mark, slack(ranks)) - ranks.at_most(mark)[0] for mark in marks]
        chance = np.array(summing_to(ranks.at_most(places)[0], places), dtype=float)
        return Groups(funding_line(ranks.mean, places), chance, np.max(doubts, axis=0) > PRECISION)

    focused = looks.focused(Focus(ranks=(places, *checkpoints)), cap)
    groups, look = settle(focused, lambda look: judge(look, checkpoints), cap)
    borderline = groups.borderline & judge(look, [places]).borderline
    return Settled(replace(groups, borderline=borderline), look, places)


def _focused(looks: Looks, places: int, rule: Rule, moving: bool = False) -> Looks:
    """Exact probabilities around the line, and at `places`, which under a budget may yet move."""
    units = len(looks.units)
    line = funding_line(rule.tally(looks.first).mean, max(places, 1))
    ranks = near(places, units) if moving else (places,)
    if rule.on == "rank":
        return looks.focused(Focus(ranks=(*ranks, *near(line, units))), rule.cap)
    return looks.focused(Focus(ranks, near(line, LATTICE_LEVELS)), rule.cap)
