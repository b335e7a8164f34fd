"""Rank measures against direct counts and closed forms."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import stats

import ermodel as er
from ermodel.families.draws import Draws, Normals
from ermodel.ranks import curves
from ermodel.ranks.approximations import Approximations
from ermodel.ranks.measures import EffectSummary, rank_measures


class Fixed:
    """A stream with one round, of these draws."""

    floor, seeded = 0.0, True

    def __init__(self, effects, classes=None, batches=4, given=None):
        self.classes = np.arange(effects.shape[1]) if classes is None else classes
        self.parts = [Draws(part, given) for part in np.array_split(effects, batches)]

    def rounds(self, stage):
        return range(stage == 0)

    def draws(self, number):
        return sum(len(part.effects) for part in self.parts)

    def batches(self, number, units):
        return [lambda part=part: [part] for part in self.parts]

    def nothing(self, *_):
        return None

    is_cheap = for_table = marginals = expected_ranks = nothing


def table(effects, *args, **options):
    return Approximations(Fixed(effects, *args, **options), quiet=True).table


def counted(effects, ranks):
    """P(rank <= r), each unit in a tie of m taking 1/m of each rank that it spans."""
    first, last = (stats.rankdata(-effects, method, axis=1)[..., None] for method in ("min", "max"))
    return np.clip((np.asarray(ranks) - first + 1) / (last - first + 1), 0, 1).mean(axis=0)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(arrays(float, array_shapes(min_dims=2, max_dims=2, min_side=4), elements=st.integers(-3, 3)))
@pytest.mark.slow
def test_every_measure_matches_its_definition_with_ties_in_the_draws(effects):
    units = effects.shape[1]
    found, cumulative = table(effects), counted(effects, range(1, units + 1))
    measures = rank_measures(found.ranks)
    assert np.allclose(curves.rank_probabilities(found.source).cumsum(axis=1), cumulative)
    assert np.allclose(found.ranks.at_most(2), cumulative[:, 1])
    assert np.allclose(measures["er"], stats.rankdata(-effects, axis=1).mean(axis=0))
    assert np.allclose(measures["sucra"], cumulative[:, :-1].mean(axis=1))
    assert np.allclose(measures["pcer"], 100 * (measures["er"] - 0.5) / units)
    for percent in (5, 25, 75, 95):
        smallest = 1 + np.argmax(cumulative >= percent / 100 - 1e-12, axis=1)
        assert np.array_equal(measures[f"rank_q{percent:02}"], smallest)


def test_two_normal_effects_match_the_closed_form():
    effects = np.random.default_rng(0).normal([1, 0], 1, (40_000, 2))
    ranks = table(effects, batches=32).ranks
    chance = stats.norm.cdf(1 / np.sqrt(2))
    assert ranks.mean[0] == pytest.approx(2 - chance, abs=4 * ranks.error[0])
    assert ranks.error[0] == pytest.approx(np.sqrt(chance * (1 - chance) / 40_000), rel=0.4)
    ranks.at_most(1)
    assert ranks.worth(np.array([True, True])) == pytest.approx(40_000, rel=0.7)


def test_conditional_probabilities_have_the_counts_mean_and_less_error():
    mean, rng = np.linspace(1, -1, 30), np.random.default_rng(4)
    effects, everyone = rng.normal(mean, 1, (20_000, 30)), np.ones(30, dtype=bool)
    sharp = table(effects, batches=32, given=Normals(mean, np.ones(30))).ranks
    truth = counted(rng.normal(mean, 1, (100_000, 30)), [10])[:, 0]
    assert np.abs(sharp.at_most(10) - truth).max() < 4 * 0.5 / np.sqrt(100_000)
    assert sharp.worth(everyone) > 10 * len(effects)


def test_units_of_one_class_are_pooled():
    effects = np.random.default_rng(0).normal([0, 1, 0], 1, (400, 3))
    pooled, apart = table(effects, np.array([7, 2, 7])), table(effects)
    mean, chances = pooled.ranks.mean, curves.rank_probabilities(pooled.source)
    assert mean[0] == mean[2] == pytest.approx(apart.ranks.mean[[0, 2]].mean())
    assert np.array_equal(chances[0], chances[2])


@pytest.mark.parametrize("rounded", [False, True])
def test_the_quantiles_of_a_large_table_are_exactly_those_of_its_draws(rounded):
    rng = np.random.default_rng(1)
    effects = rng.normal(rng.normal(size=3000), np.geomspace(0.001, 2, 3000), (400, 3000))
    effects = effects.round(2) if rounded else effects
    ranks = table(effects).ranks
    for mark, expected in zip((10, 900, 2990), counted(effects, (10, 900, 2990)).T, strict=True):
        assert np.allclose(ranks.at_most(mark), expected)
    first, last = (stats.rankdata(-effects, method, axis=1) for method in ("min", "max"))
    for q in (0.05, 0.25, 0.75, 0.95):
        found = ranks.quantile(q)
        at, before = (
            np.clip((r - first + 1) / (last - first + 1), 0, 1) for r in (found, found - 1)
        )
        assert (at.mean(axis=0) >= q - 1e-9).all()
        assert (before.mean(axis=0) < q - 1e-9).all()


def test_effects_are_summarised_to_a_fraction_of_their_spread():
    sd = np.array([0.01, 1, 3])
    effects = np.random.default_rng(2).normal([5, 0, -2], sd, (20_000, 3))
    summary = EffectSummary(table(effects))
    assert np.allclose(summary.mean, effects.mean(axis=0))
    assert (np.abs(summary.quantile(0.05) - np.quantile(effects, 0.05, axis=0)) < sd / 20).all()
    assert np.allclose(summary.mean_of(np.tanh), np.tanh(effects).mean(axis=0))


def test_errors_count_the_autocorrelation_of_a_chain():
    series = np.repeat(np.random.default_rng(3).normal(size=(1000, 200)), 25, axis=0)
    found = table(series, batches=20)  # worth 1,000 draws
    assert found.effects.error.mean() * found.lattice.step == pytest.approx(1000**-0.5, rel=0.06)


def test_rank_probabilities_are_labelled_and_doubly_stochastic():
    ranking = er.fit_panel(er.simulate_call(10).table, best="high")
    chances, cumulative = ranking.rank_probabilities(), ranking.rank_probabilities(cumulative=True)
    assert chances.dims == ("unit", "rank")
    assert list(chances["unit"].to_numpy()) == list(ranking.table["proposal"])
    assert np.allclose(chances.sum("unit"), 1)
    assert np.allclose(chances.cumsum("rank"), cumulative)
    assert np.allclose(chances @ chances["rank"], ranking.table["er"])


def test_a_square_table_that_cannot_fit_is_refused_before_any_work():
    ranking = er.from_draws(np.random.default_rng(0).normal(size=(8, 20_000)), best="high")
    with pytest.raises(er.InputError, match=r"3\.2 GB"):
        ranking.rank_probabilities()
