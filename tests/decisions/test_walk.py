"""The walk and its chances, against trying every set of proposals and every order."""

from itertools import chain, combinations, groupby, permutations, product

import numpy as np
import pytest

from ermodel.decisions.policy import odds as odds_module
from ermodel.decisions.policy.odds import odds
from ermodel.decisions.policy.room import Limits, Quota, within_reach
from ermodel.decisions.policy.turns import FUNDED, LOTTERY, REST, narrowed, too_close
from ermodel.decisions.policy.walk import Walk
from ermodel.decisions.spending import spending_chances


def random_limits(rng, size, budgeted):
    """Caps on up to three columns and up to two minimums, so tight that many cannot be met."""
    costs = rng.integers(1, 9, size).tolist() if budgeted else [1] * size
    money = int(rng.integers(1, sum(costs)))

    def quotas(values, shown):
        column, in_money = rng.integers(0, values, size), budgeted and rng.random() < 0.5
        weights = [
            {int(u): costs[u] if in_money else 1 for u in np.flatnonzero(column == value)}
            for value in range(shown)
        ]
        return [Quota(own, int(rng.integers(1, 12 if in_money else 3))) for own in weights]

    caps = [cap for _ in range(rng.integers(0, 4)) for cap in quotas(4, 4)]
    return Limits(costs, money, caps, quotas(3, rng.integers(0, 3)))


def total(quota, chosen):
    return sum(quota.weights.get(unit, 0) for unit in chosen)


def allowed(limits):
    """Every set of proposals within the money and the caps."""
    units = range(len(limits.costs))
    sets = chain.from_iterable(combinations(units, size) for size in range(len(units) + 1))
    return [
        set(own)
        for own in sets
        if sum(limits.costs[u] for u in own) <= limits.money
        and all(total(cap, own) <= cap.amount for cap in limits.caps)
    ]


def reachable(limits):
    pairs = zip(limits.minimums, within_reach(limits), strict=True)
    minimums = [Quota(own.weights, amount) for own, amount in pairs]
    return Limits(limits.costs, limits.money, limits.caps, minimums)


def meets(limits, chosen):
    return all(total(own, chosen) >= own.amount for own in limits.minimums)


@pytest.mark.parametrize("budgeted", [False, True])
def test_no_walk_breaks_a_cap_the_budget_or_a_minimum_that_can_be_met(budgeted):
    rng, out_of_reach = np.random.default_rng(1), 0
    for _ in range(120):
        asked = random_limits(rng, 8, budgeted)
        limits, sets = reachable(asked), allowed(asked)
        if not any(meets(asked, own) for own in sets):
            out_of_reach += 1
            for own, wanted in zip(limits.minimums, asked.minimums, strict=True):
                most = max(total(own, chosen) for chosen in sets if meets(limits, chosen))
                assert own.amount == min(most, wanted.amount)
        else:
            assert limits.minimums == asked.minimums
        walk = Walk(limits, range(2, 6), skip=budgeted and rng.random() < 0.5)
        for _ in range(10):
            taken = walk(rng.permutation(8).tolist()).taken
            assert len(set(taken)) == len(taken)
            assert set(taken) in sets
            assert meets(limits, taken)
    assert 10 < out_of_reach < 100


def test_with_places_each_is_taken_unless_no_allowed_outcome_could_follow():
    rng = np.random.default_rng(2)
    for _ in range(150):
        limits = reachable(random_limits(rng, 8, budgeted=False))
        outcomes = [own for own in allowed(limits) if meets(limits, own)]
        for order in (rng.permutation(8).tolist() for _ in range(5)):
            due = set()
            for unit in order:
                if any(due | {unit} <= outcome for outcome in outcomes):
                    due.add(unit)
            assert set(Walk(limits, range(0), skip=False)(order).taken) == due


def test_a_minimum_lifts_the_best_who_count_for_it_and_not_the_cheapest():
    limits = Limits([5, 5, 5, 4, 1], 15, [], [Quota({3: 1, 4: 1}, 1)])
    walked = Walk(limits, range(0), skip=False)([0, 1, 2, 3, 4])
    assert sorted(walked.taken) == [0, 1, 3]
    assert walked.causes == {2: ("at_least", 0, False), 3: ("at_least", 0, True)}


def every_order(turns):
    shared = (list(own) for _, own in groupby(np.argsort(turns).tolist(), turns.__getitem__))
    return [list(chain(*parts)) for parts in product(*map(permutations, shared))]


@pytest.mark.parametrize("budgeted", [False, True])
@pytest.mark.parametrize("simulated", [False, True])
def test_chances_are_those_of_trying_every_order(budgeted, simulated, monkeypatch):
    monkeypatch.setattr(odds_module, "PILOT", 50)
    if simulated:
        monkeypatch.setattr(odds_module, "MOST_LISTED", 0)
        monkeypatch.setattr(odds_module, "MOST_ORDERS", 0)
    rng = np.random.default_rng(3)
    for _ in range(6 if simulated else 50):
        limits = reachable(random_limits(rng, 9, budgeted))
        turns, skip = rng.permutation([1, 2, 3, 3, 3, 3, 4, 4, 5]), rng.random() < 0.5
        orders = every_order(turns)
        taken = [unit for own in orders for unit in Walk(limits, range(2, 6), skip)(own).taken]
        true = np.bincount(taken, minlength=9) / len(orders)
        found = odds(Walk(limits, range(2, 6), skip), turns)
        assert (found.error > 0) == simulated
        assert found.chance == pytest.approx(true, abs=4 * found.error + 1e-11)
        assert list(found.chance % 1 == 0) == list(true % 1 == 0)


@pytest.mark.parametrize("skip", [False, True])
def test_without_quotas_money_is_spent_as_in_any_lottery(skip):
    rng = np.random.default_rng(4)
    for _ in range(20):
        costs, money = rng.integers(1, 9, 5), int(rng.integers(3, 15))
        found = odds(Walk(Limits(costs.tolist(), money, [], []), range(5), skip), np.ones(5, int))
        assert found.chance == pytest.approx(spending_chances(costs, money, skip)[0])


def test_a_cap_that_cannot_fill_leaves_a_large_lottery_exact_and_even():
    caps = [Quota({unit: 1, unit + 30: 1, unit + 60: 1}, 2) for unit in range(30)]
    turns = np.append(np.ones(30, int), np.arange(2, 62))
    found = odds(Walk(Limits([1] * 90, 10, caps, []), range(30), False), turns)
    assert found.error == 0
    assert found.chance == pytest.approx([1 / 3] * 30 + [0] * 60)


def test_nobody_in_a_huge_lottery_is_rejected_for_never_winning_a_simulation(monkeypatch):
    monkeypatch.setattr(odds_module, "FEWEST_ORDERS", 0)
    monkeypatch.setattr(odds_module, "MOST_ORDERS", 0)
    limits = Limits(list(range(1000, 1400)), 1500, [], [])
    assert odds(Walk(limits, range(400), False), np.ones(400, int)).chance.min() > 0


def test_a_narrowed_lottery_keeps_to_its_limit_and_splits_no_tie():
    rng = np.random.default_rng(5)
    for _ in range(500):
        ranks = np.sort(rng.integers(0, rng.choice([8, 1000]), 20)).astype(float)
        places, most = int(rng.integers(1, 20)), int(rng.integers(0, 20))
        part = narrowed(np.full(20, LOTTERY), ranks, [1] * 20, places, most)
        across = np.sum(ranks == ranks[places]) * (ranks[places - 1] == ranks[places])
        assert np.sum(part == LOTTERY) <= max(most, across)
        assert np.sum(part == FUNDED) <= places <= np.sum(part != REST)
        assert list(part) == sorted(part)
        assert len(set(zip(ranks, part, strict=True))) == len(set(ranks))
        if len(set(ranks)) == 20 and most > 1:
            assert np.sum(part == LOTTERY) == most
            assert np.sum(part == FUNDED) < places < np.sum(part != REST)


def test_only_near_ties_that_matter_come_to_share_a_turn():
    def first_three(ranks, tickets):
        return (np.argsort(np.lexsort((tickets, ranks))) < 3).astype(int)

    ranks = np.array([1.0, 1.01, 3.0, 3.01, 5.0, 5.01])
    joined, unsure = too_close(ranks, np.full(6, 0.02), first_three)
    assert list(joined) == [1.0, 1.01, 3.0, 3.0, 5.0, 5.01]
    assert list(np.flatnonzero(unsure)) == [2, 3]
