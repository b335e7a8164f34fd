"""Ranking draws that were made elsewhere."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy.signal import lfilter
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


APART = np.arange(4)[:, None] + CHAINS[..., 0]


@pytest.mark.parametrize(
    "draws",
    [
        xr.Dataset({"d": ARRAY, "sigma": (("chain", "draw"), APART)}),
        xr.Dataset({"d": ARRAY, "sigma": (("draw", "chain"), APART.T)}).stack(
            sample=("chain", "draw")
        ),
        FRAME.add_prefix("d.").assign(chain=CHAIN, sigma=APART.ravel()),
        FRAME.add_prefix("d.").assign(sigma=APART.ravel()),
    ],
    ids=["dataset", "stacked", "frame", "flattened frame"],
)
def test_a_variable_that_is_not_ranked_must_converge_too(draws):
    diagnostics = from_draws(draws, best="high", variable="d").diagnostics
    assert "R-hat of sigma" in diagnostics.problems[0]


def test_constants_gaps_and_a_samplers_settings_are_no_failure():
    frame = FRAME.add_prefix("d.").assign(chain=CHAIN, one=1, gap=np.nan, stepsize__=CHAIN / 7)
    frame = frame.assign(heads=FLAT[:, 0] > 1, note="x")
    assert from_draws(frame, best="high", variable="d").diagnostics.converged


@pytest.mark.parametrize("shifts", [[0, 1, 2, 3], [0, 1, 1, 0], [0, 0, 0, 0.6]])
@pytest.mark.parametrize("layout", ["end to end", "taking turns", "one chain"])
def test_bad_chains_are_found_after_they_were_flattened(shifts, layout):
    chains = CHAINS + np.array(shifts)[:, None, None] * [1, 0, 0]
    flat = (chains.swapaxes(0, 1) if layout == "taking turns" else chains).reshape(-1, 3)
    diagnostics = from_draws(flat[None] if layout == "one chain" else flat, best="high").diagnostics
    assert "R-hat" in diagnostics.problems[0]


def test_flattened_chains_that_mix_well_pass_and_independent_draws_need_no_check():
    rng = np.random.default_rng(0)
    sticky = lfilter([1], [1, -0.5], rng.normal(size=(8000, 3)), axis=0)
    assert str(from_draws(sticky, best="high").diagnostics).startswith("Converged")
    for rows in [25, 100, 200, 1000] * 10:
        independent = rng.standard_t(5, (rows, 20))
        assert "no chains to check" in str(from_draws(independent, best="high").diagnostics)


def network():
    x, y = np.random.default_rng(0).normal([[-0.3], [-0.6]], 0.15, (2, 1000))
    return pd.DataFrame({"d.Ctl.X": x, "d.Ctl.Y": y, "sd.d": np.abs(x + y)})


def test_a_spread_is_never_ranked_as_a_treatment():
    for frame in (network(), network().iloc[:, 1:], FRAME.assign(tau=1.0)):
        with pytest.raises(InputError, match="Say with variable"):
            from_draws(frame, best="high")
    assert "give that as reference" in repr(from_draws(network(), best="high", variable="d"))
    hospitals = FRAME.set_axis(["St. Mary", "St. John", "SD"], axis=1)
    assert len(from_draws(hospitals, best="high").table) == 3


def test_the_reference_arm_is_ranked_with_its_contrasts():
    frame = network()
    table = from_draws(frame, best="high", variable="d", reference="Ctl").table
    arms = np.column_stack([np.zeros(1000), frame.iloc[:, :2]])
    assert list(table["unit"]) == ["Ctl", "X", "Y"]
    assert table["sucra"].to_numpy() == pytest.approx((rankdata(arms, axis=1).mean(axis=0) - 1) / 2)

    chained = pd.DataFrame({"d.X.Y": arms[:, 2] - arms[:, 1], "d.X.Ctl": -arms[:, 1]})
    pd.testing.assert_frame_equal(from_draws(chained, best="high", reference="Ctl").table, table)
    plain = from_draws(arms[:, 1:], best="high", labels=["X", "Y"], reference="Ctl")
    pd.testing.assert_frame_equal(plain.table, table)
    assert len(from_draws(arms[:, 1:2], best="high", labels=["X"], reference="Ctl").table) == 2


@pytest.mark.parametrize(
    ("columns", "reference", "message"),
    [
        (["d.A.B", "d.A.C", "d.A.D"], "a", "in none of the contrasts"),
        (["d.A.B", "d.A.C", "d.D.E"], "A", "No contrast links 'D', 'E'"),
        (["d.A.B", "d.B.C", "d.A.D"], None, "Name one arm as reference"),
        (LABELS, "a", "already a unit"),
        (LABELS, ["x", "y"], "one arm"),
    ],
)
def test_an_unusable_reference_is_refused(columns, reference, message):
    with pytest.raises(InputError, match=message):
        from_draws(FRAME.set_axis(columns, axis=1), best="high", reference=reference)


def test_the_draws_come_back_as_they_were_given_where_low_is_best(tmp_path):
    ranking = from_draws(CHAINS, best="low")
    assert np.array_equal(ranking.idata["posterior"]["theta"], CHAINS)
    assert np.array_equal(ranking.idata["posterior"]["rank"], rankdata(CHAINS, axis=2))
    ranking.save(tmp_path / "fit.nc")
    with xr.open_datatree(tmp_path / "fit.nc") as saved:
        assert np.allclose(saved["posterior"]["theta"], CHAINS, atol=1e-6)
