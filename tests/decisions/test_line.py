import numpy as np
import pytest
from scipy.stats import norm

from ermodel.api.draws import from_draws
from ermodel.errors import InputError
from tests.calls import call, column, graded, members, posterior


@pytest.mark.parametrize("width", [0.5, 0.8])
@pytest.mark.parametrize("seed", range(5))
def test_groups_are_those_of_the_definition_on_the_draws(seed, width):
    rng = np.random.default_rng(seed)
    draws = rng.normal(rng.normal(size=14), 0.5, (20_000, 14))
    ranks = (-draws).argsort(axis=1).argsort(axis=1) + 1
    er = ranks.mean(axis=0)
    line = np.sort(er)[4]
    low, high = np.quantile(ranks, [(1 - width) / 2, (1 + width) / 2], 0, method="inverted_cdf")
    groups = np.select(
        [(er < line) & (high < line), (er > line) & (low > line)], ["funded", "rejected"], "lottery"
    )
    if np.sum(groups != "rejected") == 5:
        groups[groups == "lottery"] = "funded"

    decision = from_draws(draws, best="high", quiet=True).fund(5, interval=width)
    table = decision.table.set_index("unit").loc[[str(i) for i in range(14)]]
    sure = ~table["borderline"].to_numpy()
    assert decision.line == pytest.approx(line)
    margins = [
        np.abs((ranks < line).mean(axis=0) - (1 + width) / 2).min(),
        np.abs((ranks <= line).mean(axis=0) - (1 - width) / 2).min(),
        abs(line - round(line)) / 4,  # a rank's error is about four times a probability's
    ]
    assert sure.all() or min(margins) < 4 * 0.5 / np.sqrt(len(draws))
    assert list(table["group"][sure]) == list(groups[sure])
    assert set(table["group"][~sure]) <= {"lottery"}


def test_the_rule_on_effects_follows_the_normal_quantiles():
    means = np.array([3.0, 2.0, 1.3, 1.0, 0.6, 0.1, -1.0])
    decision = posterior(means, draws=20_000).fund(4, on="effect")
    assert decision.line == pytest.approx(1.0, abs=0.03)
    clear = np.abs(means - 1.0) > norm.ppf(0.75)
    expected = np.where(clear, np.where(means > 1, "funded", "rejected"), "lottery")
    assert list(decision.table["group"]) == list(expected)


def test_there_is_no_lottery_when_its_group_would_just_fill_the_places():
    decision = posterior([10, 9.9, 0, -0.1], sd=0.5).fund(2)
    assert column(decision, "chance") == {"a": 1, "b": 1, "c": 0, "d": 0}
    assert "no lottery" in decision.summary()


def test_a_proposal_that_the_draws_cannot_place_is_borderline_and_in_the_lottery():
    orders = np.tile([[4, 3, 2, 1], [4, 1, 3, 2], [1, 4, 3, 2], [4, 3, 1, 2]], (100, 1))
    shuffled = np.random.default_rng(0).permutation(orders)
    decision = from_draws(shuffled, best="high", labels=list("abcd"), quiet=True).fund(2)
    assert column(decision, "borderline")["a"]  # it is ahead of the line in exactly 75%
    assert column(decision, "group")["a"] == "lottery"
    assert "too close to call" in decision.summary()


@pytest.mark.parametrize(("draws", "group"), [(8, "lottery"), (100, "funded")])
def test_a_few_draws_that_all_agree_settle_nothing(draws, group):
    decision = posterior([30, 20, 10, 0], draws=draws).fund(2)
    assert column(decision, "group")["a"] == group
    assert column(decision, "borderline")["a"] == (group == "lottery")


@pytest.mark.parametrize("rule", ["interval", "probability", "merit"])
def test_when_every_grade_is_the_same_all_have_the_same_chance(rule):
    table = graded(a=[4, 4], b=[4, 4], c=[4, 4], d=[4, 4], e=[4, 4]).fund(2, rule=rule).table
    assert list(table["er"]) == [3] * 5
    assert list(table["chance"]) == pytest.approx([0.4] * 5)


@pytest.mark.slow
def test_identical_proposals_on_both_sides_of_the_line_share_group_and_chance():
    ranking = graded(a=[6, 6, 6], b=[4, 4, 3], c=[3, 4, 4], d=[4, 3, 4], e=[1, 1, 1])
    for options in ({}, {"on": "effect"}, {"rule": "merit"}):
        decision = ranking.fund(2, **options)
        assert members(decision, "lottery") == {"b", "c", "d"}
        assert list(decision.table["chance"]) == pytest.approx([1, 1 / 3, 1 / 3, 1 / 3, 0])


@pytest.mark.parametrize(
    "options", [{}, {"on": "effect"}, {"rule": "probability"}, {"rule": "merit"}]
)
def test_no_places_fund_nobody_and_as_many_as_proposals_fund_all(options):
    ranking = posterior([0.3, 0.2, 0.1, 0])
    assert set(ranking.fund(0, **options).table["group"]) == {"rejected"}
    assert set(ranking.fund(4, **options).table["group"]) == {"funded"}
    with pytest.raises(InputError, match="Cannot fund 5 when only 4"):
        ranking.fund(5, **options)


def test_a_wider_interval_only_adds_to_the_lottery():
    narrow, usual, wide = (members(call().fund(6, interval=w), "lottery") for w in (0.2, 0.5, 0.9))
    assert narrow < usual < wide
