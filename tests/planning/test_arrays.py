"""The rules of planning, against simulation and against trying every possibility."""

from itertools import product

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.sparse.csgraph import connected_components
from scipy.special import ndtr

from ermodel.families.draws import Draws, Normals
from ermodel.planning.allocation import Doubt, allocate, gains
from ermodel.planning.evidence import chances_within, prior_worth, unknown_shares
from ermodel.planning.forecast import Calls, round_sizes
from ermodel.planning.linking import link
from ermodel.planning.matching import Shortage, Task, match
from ermodel.planning.triage import decided_early
from ermodel.ranks.rounds import Chunk


def test_values_and_errors_are_those_of_simulated_reviews():
    rng, prior, seen, more = np.random.default_rng(0), 0.8, 2.0, np.array([3])
    sd = np.sqrt(prior / (prior + seen))
    mean = 0.6 * sd
    truth = rng.normal(mean, sd, 400_000)
    total = rng.normal(more * truth, np.sqrt(more * prior))
    after = (mean * (prior + seen) + total) / (prior + seen + more)
    doubt = Doubt(np.array([ndtr(0.6)]), np.array([seen]), prior)
    assert doubt.values(more).item() == pytest.approx(after.clip(0).mean() - mean, abs=0.002)
    assert doubt.errors(more).item() == pytest.approx(np.mean(after * truth < 0), abs=0.002)
    assert doubt.errors(0 * more).item() == pytest.approx(ndtr(-0.6))


def test_reviews_of_one_of_two_rivals_settle_both():
    """Level rivals end in the wrong order with chance arccos(r)/π, if r² of the gap is learned."""
    doubt = Doubt(
        np.array([0.5, 0.5, 0]), np.array([1.0, 20, 5]), 1e-9, line=np.zeros(3, dtype=int)
    )
    more = allocate(doubt, 5)
    assert more.tolist() == [5, 0, 0]
    after = np.arccos(np.sqrt((1 - 1 / 6) / (1 + 1 / 20))) / np.pi
    assert gains(doubt, more, np.array([0.5])).tolist() == pytest.approx(
        [0.5 - after, 0, 0], abs=1e-4
    )


@pytest.mark.parametrize("seed", range(10))
def test_the_allocation_is_close_to_the_best_of_all(seed):
    rng = np.random.default_rng(seed)
    doubt = Doubt(rng.random(4), rng.integers(1, 5, 4) * 1.0, 0.7, rng.uniform(1, 3, 4))
    most, total = rng.integers(3, 9, 4), 10
    values = np.vstack([np.zeros(4), doubt.values(np.arange(1, 9)[:, None])])
    every = [own for own in product(*map(range, most + 1)) if sum(own) == total]
    shares = allocate(doubt, total, most)
    assert shares.sum() == total
    assert (shares <= most).all()
    assert values[shares, range(4)].sum() >= 0.97 * values[every, range(4)].sum(axis=1).max()


def test_two_rivals_share_many_reviews_and_caps_hold():
    doubt = Doubt(np.array([0.5, 0.5, *[0.0] * 50]), np.full(52, 2.0), 0.5)
    assert allocate(doubt, 200)[:2].tolist() == [100, 100]
    assert allocate(doubt, 200, np.ones(52, dtype=int)).tolist() == [1] * 52


def test_the_worth_of_the_prior_is_recovered_from_draws():
    rng, prior = np.random.default_rng(1), 1.5
    reviews = rng.integers(1, 7, 2000) * 1.0
    mean = rng.normal(0, np.sqrt(reviews / (prior + reviews)))
    draws = 5 + 3 * rng.normal(mean, np.sqrt(prior / (prior + reviews)), (300, 2000))
    unknown = unknown_shares([Chunk(Draws(draws))])
    assert prior_worth(unknown, reviews) == pytest.approx(prior, rel=0.1)


def test_conditional_chances_within_a_budget_agree_with_counts():
    rng, costs = np.random.default_rng(2), np.array([3.0, 1, 4, 2, 9, 2])
    mean = np.tile(rng.normal(size=6), (20_000, 1))
    effects = rng.normal(mean)
    counted = chances_within([Chunk(Draws(effects))], costs, 7)
    ahead = (effects[:, None, :] >= effects[:, :, None]) @ costs
    assert counted == pytest.approx((ahead <= 7).mean(axis=0))
    given = Chunk(Draws(effects, Normals(mean, np.ones_like(mean))))
    assert chances_within([given], costs, 7) == pytest.approx(counted, abs=0.012)


@pytest.mark.parametrize("risk", [0, 0.05, 0.5, 3, 100])
def test_triage_keeps_its_risk_and_its_places_and_treats_equals_alike(risk):
    chance = np.random.default_rng(3).beta(0.4, 0.6, 60).round(1)
    places = round(chance.sum())
    accept, reject = decided_early([(chance, np.ones(60), places)], risk)
    assert (1 - chance[accept]).sum() + chance[reject].sum() <= risk + 1e-9
    assert accept.sum() <= places <= (~reject).sum()
    assert not set(chance[accept | reject]) & set(chance[~accept & ~reject])
    assert reject[chance == 0].all()


def test_rounds_add_up():
    assert round_sizes(200, 4, 3) == [400, 229, 171]
    assert round_sizes(200, 4, 1) == [800]
    assert round_sizes(200, 1, 3) == [200]
    assert sum(round_sizes(7, 5, 6)) == 35


def test_the_forecast_counts_the_wrong_awards_that_happen():
    rng = np.random.default_rng(4)
    calls = Calls.unread(100, 25, 0.7, rng, calls=300).in_rounds([200, 100, 100], rng)
    funded = np.argsort(-calls.totals / (0.7 + calls.reviews))[:, :25]
    true_rank = np.argsort(np.argsort(-calls.quality))
    happened = (np.take_along_axis(true_rank, funded, axis=1) >= 25).sum(axis=1)
    assert calls.wrong_awards().mean() == pytest.approx(happened.mean(), abs=0.25)
    assert (calls.reviews.sum(axis=1) == 400).all()


@pytest.mark.parametrize("seed", range(20))
def test_matching_is_optimal_or_shows_why_it_is_impossible(seed):
    rng = np.random.default_rng(seed)
    allowed, expertise = rng.random((30, 14)) < 0.45, rng.random((30, 14), dtype=np.float32)
    task = Task(rng.integers(1, 4, 30), rng.integers(2, 8, 14), allowed, expertise, even=False)
    best = linprog(
        -expertise.ravel(),
        A_ub=np.tile(np.eye(14), 30),
        b_ub=task.loads,
        A_eq=np.eye(30).repeat(14, axis=1),
        b_eq=task.needs,
        bounds=[(0, int(own)) for own in allowed.ravel()],
    )
    found = match(task, rng)
    if isinstance(found, Shortage):
        assert not best.success
        assert found.available < found.needed
        return
    assert expertise[found].sum() == pytest.approx(-best.fun, rel=0.005)
    for chosen in (found, link(task, found, None, rng)):
        assert (chosen.sum(axis=1) == task.needs).all()
        assert (chosen.sum(axis=0) <= task.loads).all()
        assert allowed[chosen].all()


def test_fields_of_expertise_are_linked_at_a_small_cost():
    rng, own_field = np.random.default_rng(5), np.arange(120)[:, None] % 4 == np.arange(24) % 4
    task = Task(np.full(120, 3), np.full(24, 120), own_field | True, own_field.astype(np.float32))
    chosen = link(task, match(task, rng), None, rng)
    assert connected_components(chosen.T * 1 @ chosen)[0] == 1
    assert own_field[chosen].mean() > 0.9
    assert set(chosen.sum(axis=0)) == {15}
