from fractions import Fraction
from itertools import permutations
from types import SimpleNamespace

import numpy as np
import pytest

from ermodel.api.draws import from_draws
from ermodel.decisions import spending
from ermodel.decisions.budget import Queue, in_coins
from ermodel.decisions.spending import spending_chances
from tests.calls import call, column, members, posterior


def winners(order, costs, money, skip):
    won = []
    for entrant in (i for i in order if costs[i] <= money):
        if costs[entrant] + sum(costs[i] for i in won) <= money:
            won.append(entrant)
        elif not skip:
            break
    return won


@pytest.mark.parametrize(
    ("skip", "chances"), [(False, [1 / 2, 1 / 2, 1 / 3]), (True, [2 / 3, 2 / 3, 1 / 3])]
)
def test_skipping_favours_cheap_proposals(skip, chances):
    costs = {"a": 100, "b": 100, "c": 300}
    decision = posterior([0, 0, 0]).fund(budget=300, cost=costs, skip_to_cheaper=skip)
    assert list(decision.table["chance"]) == pytest.approx(chances)
    assert decision.chance_error == 0


@pytest.mark.parametrize("skip", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_chances_are_those_of_trying_every_order(seed, skip):
    rng = np.random.default_rng(seed)
    costs, money = rng.integers(1, 8, 6), int(rng.integers(3, 20))
    won = [i for order in permutations(range(6)) for i in winners(order, costs, money, skip)]
    chances, error = spending_chances(costs, money, skip)
    assert chances == pytest.approx(np.bincount(won, minlength=6) / 720)
    assert error == 0


@pytest.mark.parametrize("skip", [False, True])
def test_simulated_chances_are_within_their_stated_error(monkeypatch, skip):
    costs = np.array([3, 3, 5, 8, 9, 12, 13, 17, 21, 40])
    exact = spending_chances(costs, 45, skip)[0]
    monkeypatch.setattr(spending, "MOST_STATES", 0)
    simulated, error = spending_chances(costs, 45, skip)
    assert 0 < error <= 0.001
    assert np.abs(simulated - exact).max() < 4 * error
    assert simulated[0] == simulated[1]


def test_a_large_lottery_says_that_its_chances_are_simulated():
    costs = {chr(ord("a") + i): 100 + i for i in range(24)}
    decision = posterior([0] * 24).fund(budget=1000, cost=costs)
    assert decision.chance_error > 0
    assert "Chances are simulated, with a standard error of at most 0.1" in decision.summary()


@pytest.mark.parametrize("seed", range(30))
def test_the_bounds_on_k_hold_for_every_order_that_the_errors_allow(seed):
    rng = np.random.default_rng(seed)
    classes = rng.integers(0, 8, 10)
    mean, error = rng.uniform(0, 8, 8), rng.uniform(0, 0.5, 8)
    costs, budget = rng.integers(1, 10, 10), int(rng.integers(0, 50))
    queue = Queue(SimpleNamespace(mean=mean[classes], error=error[classes]), costs, budget)
    (fewest, most), (might_join, joins) = queue.bounds(3), queue.joining(3)
    for moved in mean + 3 * error * rng.uniform(-1, 1, (100, 8)):
        left, taken, joined = budget, 0, np.zeros(10, dtype=bool)
        for own in (classes == c for c in np.argsort(moved) if c in classes):
            if costs[own].sum() > left:
                joined = own & (costs[own].min() <= left)
                break
            left, taken = left - costs[own].sum(), taken + own.sum()
        assert fewest <= taken <= most
        assert (joins <= joined).all()
        assert (joined <= might_join).all()


def test_equal_costs_give_the_decision_of_a_count():
    costs = dict.fromkeys(call().table["proposal"], 250)
    by_money, by_count = call().fund(budget=6 * 250 + 249, cost=costs), call().fund(6)
    assert by_money.places == 6
    assert column(by_money, "chance") == pytest.approx(column(by_count, "chance"))


def test_a_tied_class_that_does_not_fit_joins_the_lottery_if_one_of_it_does():
    ranking, costs = posterior([20, 10, 10, 0]), {"a": 100, "b": 60, "c": 70, "d": 1}
    assert column(ranking.fund(budget=170, cost=costs), "chance") == pytest.approx(
        {"a": 1, "b": 0.5, "c": 0.5, "d": 0}
    )
    none_fits = ranking.fund(budget=150, cost=costs)
    assert members(none_fits, "rejected") == {"b", "c", "d"}
    assert "Unspent: 50." in none_fits.findings


def test_one_that_is_dearer_than_the_money_left_goes_straight_to_the_reserve_list():
    costs = {"a": 100, "b": 60, "c": 60, "d": 500}
    decision = posterior([20, 10, 10, 10]).fund(budget=200, cost=costs)
    assert members(decision, "lottery") == {"b", "c", "d"}
    assert column(decision, "chance") == {"a": 1, "b": 0.5, "c": 0.5, "d": 0}
    assert "In reserve, for costing more" in decision.summary()
    for seed in range(10):
        drawn = decision.draw(seed)
        assert (len(drawn.winners), drawn.reserve[-1], drawn.unspent) == (1, "d", 40)


def test_an_order_that_the_draws_cannot_settle_leaves_k_and_the_groups_borderline():
    first = np.random.default_rng(0).permutation(np.arange(2000) % 2)
    draws = np.column_stack([10 + first, 11 - first, 0 * first])[1:]
    ranking = from_draws(draws, best="high", quiet=True)
    decision = ranking.fund(budget=100, cost={"0": 100, "1": 150, "2": 100})
    assert column(decision, "borderline")["0"]  # with 1 ahead of it, nobody would fit
    assert column(decision, "group")["0"] == "lottery"


def test_sums_of_money_are_exact():
    decision = posterior([20, 10, 0]).fund(budget=0.3, cost={"a": 0.1, "b": 0.2, "c": 0.1})
    assert members(decision, "funded") == {"a", "b"}
    assert decision.draw("x").unspent == 0


@pytest.mark.parametrize("skip", [False, True])
def test_sums_too_large_for_machine_integers_stay_exact(skip):
    costs = [Fraction(10**18), Fraction(10**18), Fraction(1, 1000)]
    chances, _ = spending_chances(*in_coins(costs, Fraction(2 * 10**18)), skip)
    assert chances == pytest.approx([2 / 3] * 3)
