from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from scipy.stats import binom

from ermodel.decisions.chances import summing_to
from ermodel.decisions.lottery import draw_places
from ermodel.errors import InputError
from ermodel.storage.draws import hold_draw
from tests.calls import column, posterior

RULES = [
    {},
    {"on": "effect", "interval": 0.7},
    {"rule": "probability"},
    {"rule": "merit"},
    {"rule": "merit", "on": "effect", "interval": 0.9},
]


def random_call(seed):
    """A ranking with exact ties, each label's mean, and some who withdraw or are prefunded."""
    rng = np.random.default_rng(seed)
    means = rng.integers(0, 8, rng.integers(4, 16)) / 2
    ranking = posterior(means, sd=rng.choice([0.1, 0.5, 2]), draws=400, seed=seed)
    aside = {"withdraw": ["a"][: rng.integers(2)], "prefunded": ["b"][: rng.integers(2)]}
    return rng, ranking, {chr(ord("a") + i): mean for i, mean in enumerate(means)}, aside


@pytest.mark.parametrize("seed", range(60))
def test_chances_sum_to_the_places_and_a_draw_fills_them_exactly(seed):
    rng, ranking, means, aside = random_call(seed)
    places = int(rng.integers(1, len(means)))
    decision = ranking.fund(places, **RULES[seed % len(RULES)], **aside)
    table, left = decision.table, places - len(aside["prefunded"])
    assert table["chance"].between(0, 1).all()
    assert table["chance"].sum() == pytest.approx(left, abs=1e-9)
    tied = table.groupby(table["unit"].map(means))[["group", "chance", "borderline"]]
    assert (tied.nunique() == 1).all(axis=None)
    for public_seed in range(5):
        drawn = decision.draw(public_seed).table
        assert drawn["outcome"].isin(["funded", "won"]).sum() == left
        assert list(drawn["outcome"].replace(["won", "reserve"], "lottery")) == list(table["group"])


@pytest.mark.parametrize("seed", range(60))
def test_a_draw_never_overspends(seed):
    rng, ranking, means, aside = random_call(seed)
    cents = {label: int(rng.choice([10, 20, 30, 70, 110])) for label in means}
    budget = int(rng.integers(cents["b"], sum(cents.values()) + 20))
    decision = ranking.fund(
        budget=budget / 100,
        cost={label: cost / 100 for label, cost in cents.items()},
        skip_to_cheaper=seed % 2 == 0,
        on="effect" if seed % 3 == 0 else "rank",
        **aside,
    )
    table = decision.table
    assert table["chance"].between(0, 1).all()
    tied = table.groupby([table["unit"].map(means), "cost"])[["group", "chance"]]
    assert (tied.nunique() == 1).all(axis=None)
    for public_seed in range(5):
        drawn = decision.draw(public_seed)
        paid = [k for k, v in column(drawn, "outcome").items() if v in ("funded", "won")]
        spent = sum(cents[label] for label in [*paid, *aside["prefunded"]])
        assert spent <= budget
        assert drawn.unspent == (budget - spent) / 100


COSTS = dict(zip("abcdefgh", [3, 1, 4, 1, 5, 9, 2, 30], strict=True))


@pytest.mark.parametrize(
    "options",
    [
        {"places": 3},
        {"places": 3, "rule": "probability"},
        {"places": 3, "rule": "merit"},
        {"budget": 12, "cost": COSTS},
        {"budget": 12, "cost": COSTS, "skip_to_cheaper": True},
    ],
)
def test_over_many_seeds_each_wins_as_often_as_its_chance_says(options):
    decision = posterior([2, 1.5, 1.2, 1, 1, 0.7, 0.4, 0]).fund(**options)
    assert (decision.table["group"] == "lottery").sum() >= 4
    record, draws = decision.record, 3000
    content = record.content
    drawn = (hold_draw(content, record.sha256, str(seed))["units"] for seed in range(draws))
    won = Counter(u["name"] for units in drawn for u in units if u["outcome"] in ("funded", "won"))
    for label, chance in column(decision, "chance").items():
        low, high = binom.interval(1 - 1e-5, draws, chance)
        assert low <= won[label] <= high


@pytest.mark.parametrize("start", ["0" * 64, "f" * 64, "5" * 64, "8" + "0" * 63])
@pytest.mark.parametrize("third", [0.3333333333, 0.3333333334])
def test_rounded_chances_give_the_exact_number_of_winners_at_any_start(start, third):
    winners, reserve = draw_places([third, 0.25, third, 0.75, third], 2, start)
    assert len(winners) == 2
    assert sorted(winners + reserve) == list(range(5))


def test_scaling_keeps_ties_and_certainties():
    third = Fraction(1, 3)
    assert summing_to([1, 0.333, 0, 0.333, 0.333], 2) == [1, third, 0, third, third]
    assert max(summing_to([0.9999999999, 0.4999, 0.4999], 2)) < 1


def test_with_unequal_chances_the_likeliest_head_the_reserve_list():
    decision = posterior(np.linspace(2, 0, 10)).fund(3, rule="probability")
    chances = [column(decision, "chance")[label] for label in decision.draw("x").reserve]
    assert len(chances) == 7
    assert chances == sorted(chances, reverse=True)


@pytest.mark.parametrize("seed", [None, "", " 1", "1 ", "two\nlines", 1.5, b"x", "\ud800"])
def test_a_seed_that_cannot_be_typed_again_is_refused(seed):
    with pytest.raises(InputError, match="public_seed"):
        posterior([0, 0]).fund(1).draw(seed)
