"""Ranking draws that were made elsewhere."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy.stats import rankdata

from ermodel.api.draws import from_draws
from ermodel.errors import InputError, NotConvergedError
from tests.leagues import by_label

LABELS = ["a", "b", "c"]
CHAINS = np.random.default_rng(0).normal([0, 1, 3], 1, (4, 500, 3))
FLAT = CHAINS.reshape(-1, 3)
ARRAY = xr.DataArray(CHAINS, {"arm": LABELS}, ("chain", "draw", "arm"))
FRAME = pd.DataFrame(FLAT, columns=LABELS)
CHAIN = np.repeat([1, 2, 3, 4], 500)


def tree(**groups):
    posterior = xr.Dataset({"d": ARRAY, "sigma": ARRAY.isel(arm=0, drop=True)})
    return xr.DataTree.from_dict({"posterior": posterior, **groups})


@pytest.mark.parametrize(
    ("draws", "options", "has_chains"),
    [
        (FLAT, {"labels": LABELS}, False),
        (FLAT.tolist(), {"labels": LABELS}, False),
        (CHAINS, {"labels": LABELS}, True),
        (FRAME, {}, False),
        (FRAME.assign(**{".chain": CHAIN, ".draw": range(2000), "lp__": 0.0}), {}, True),
        (ARRAY, {}, True),
        (ARRAY.transpose("arm", "draw", "chain"), {}, True),
        (ARRAY.stack(sample=("chain", "draw")), {}, True),
        (ARRAY.to_series().unstack("arm"), {}, True),
        (tree(), {}, True),
        (tree()["posterior"].to_dataset().assign(other=-ARRAY), {"variable": "d"}, True),
    ],
)
def test_every_container_gives_the_plain_figures(draws, options, has_chains):
    ranking = from_draws(draws, best="low", **options)
    table = by_label(ranking)
    assert list(table.index) == LABELS
    assert table["er"].to_numpy() == pytest.approx(rankdata(FLAT, axis=1).mean(axis=0))
    assert table["estimate"].to_numpy() == pytest.approx(FLAT.mean(axis=0))
    assert table["effect_high"].to_numpy() == pytest.approx(-np.quantile(FLAT, 0.05, axis=0))
    assert ranking.diagnostics.converged
    assert np.isfinite(ranking.diagnostics.rhat) == has_chains


def test_stan_columns_of_other_variables_are_not_ranked():
    frame = FRAME.set_axis(["d[1]", "d[2]", "d[3]"], axis=1).assign(sigma=9.0)
    ranking = from_draws(frame, best="high")
    assert list(ranking.table["unit"]) == ["d[3]", "d[2]", "d[1]"]
    assert "Not units: 'sigma'." in ranking.background
    with pytest.raises(InputError, match="Say with variable"):
        from_draws(frame.assign(**{"mu[1]": 0.0}), best="high")


def test_ties_within_a_draw_share_their_ranks():
    chances = from_draws([[1, 1, 0], [2, 1, 1]], best="high").rank_probabilities()
    assert chances.to_numpy().tolist() == [[0.75, 0.25, 0], [0.25, 0.5, 0.25], [0, 0.25, 0.75]]


def test_few_draws_settle_nothing_even_if_they_agree():
    few, enough = (from_draws([[0, 1, 2]] * n, best="high").flag(bottom=1) for n in (3, 40))
    assert few.table["borderline"].all()
    assert few.names == []
    assert (enough.names, enough.draws) == (["0"], 40)


def test_a_decision_marks_what_the_draws_cannot_settle():
    draws = np.random.default_rng(0).normal([0, 0.01, 9], 1, (500, 3))
    flags = from_draws(draws, best="high").flag(bottom=1)
    assert list(by_label(flags)["borderline"]) == [True, True, False]
    assert flags.draws == 500


@pytest.mark.parametrize(
    "draws",
    [
        CHAINS + np.arange(4)[:, None, None],
        FLAT[None] + np.linspace(0, 5, 2000)[:, None],
        CHAINS[:, :3],
        tree(sample_stats=xr.Dataset({"diverging": ARRAY.isel(arm=0, drop=True) > 1})),
    ],
    ids=["chains apart", "one chain adrift", "too short", "divergences"],
)
def test_bad_chains_give_no_decision(draws):
    with pytest.raises(NotConvergedError):
        from_draws(draws, best="high").flag(top=1)


def test_constant_draws_are_no_failure():
    assert from_draws(np.tile([1.0, 2.0], (4, 50, 1)), best="high").flag(top=1).names == ["1"]


def test_the_ranking_keeps_its_own_copy():
    draws = FLAT.copy()
    ranking = from_draws(draws, best="high")
    draws *= -1
    assert list(ranking.table["unit"]) == ["2", "1", "0"]


@pytest.mark.parametrize(
    ("draws", "options", "message"),
    [
        (FLAT, {"best": None}, "which end is best"),
        (FRAME.mask(FRAME > 6), {}, "draws of 'c' are missing"),
        (np.ma.masked_greater(FLAT, 6), {}, "draws of '2' are missing"),
        (FLAT[:, 0], {}, "must be numbers shaped"),
        ([[1, 2], [3]], {}, "must be numbers shaped"),
        ("draws.csv", {}, "must be numbers shaped"),
        (FLAT[:, :1], {}, "at least two"),
        (FLAT[:1], {}, "1 draw"),
        (FLAT.T, {"labels": LABELS}, "units on the last axis"),
        (FLAT, {"labels": ["a", "a", "b"]}, "a label of its own"),
        (FRAME.assign(name="x"), {}, "'name' does not hold numbers"),
        (FRAME.assign(chain=CHAIN)[1:], {}, "differ in length"),
        (ARRAY.expand_dims(year=2), {}, "one dimension of units"),
        (ARRAY.isel(chain=0, drop=True).expand_dims(year=2), {}, "one dimension of units"),
        (tree(), {"variable": "sigma"}, "one value for each unit: 'd'"),
        (FLAT, {"chains": 2}, "no option 'chains'"),
    ],
)
def test_unusable_draws_are_refused(draws, options, message):
    with pytest.raises(InputError, match=message):
        from_draws(draws, **{"best": "high", **options})


def test_units_that_look_like_a_samplers_columns_are_not_dropped():
    values = np.random.default_rng(0).normal(size=(50, 3))
    named = from_draws(pd.DataFrame(values, columns=["chain", "draw", "win"]), best="high")
    assert len(named.table) == 3
    with pytest.raises(InputError, match="could all be units"):
        from_draws(pd.DataFrame(values, columns=["A", "C[10mg]", "C[20mg]"]), best="high")
