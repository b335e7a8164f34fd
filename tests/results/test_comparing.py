"""Benchmarks, pairs, joint ranks and levels."""

import json
from functools import cache, partial

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, ndtr
from scipy.stats import rankdata

import ermodel as er
from ermodel.audit.flags import flag_inconsistencies
from ermodel.cli import run
from ermodel.ranks.joint import joint_intervals
from ermodel.results.outcomes import own_results
from tests.calls import skip_reports

SIZES = np.array([3000, 400, 300, 200, 150, 100, 60, 60, 30, 4])
DEATHS = np.array([300, 70, 21, 30, 9, 18, 6, 6, 7, 0])
NAMES = list("ABCDEFGHIJ")


@cache
def hospitals(seed=1):
    table = pd.DataFrame({"unit": NAMES, "events": DEATHS, "size": SIZES})
    return er.fit_league(table, best="low", seed=seed, level=0.95, draws=4000 // seed)


@cache
def rates():
    """Draws from the chains, which the tables and decisions do not use."""
    theta = hospitals().idata.posterior["theta"].sel(unit=NAMES).to_numpy()
    return expit(theta.reshape(-1, len(NAMES)))


def by_name(result):
    return getattr(result, "table", result).set_index("unit").sort_index()


def normal_draws(means, draws=20_000, **options):
    values = np.random.default_rng(0).normal(means, 1, (draws, len(means)))
    return er.from_draws(values, labels=NAMES[: len(means)], **{"best": "high", **options})


@pytest.mark.parametrize("target", ["average", 0.12])
def test_chances_against_a_benchmark_agree_with_the_chains(target):
    line = np.average(rates(), axis=1, weights=SIZES)[:, None] if target == "average" else target
    worse, better = hospitals().flag(worse_than=target), hospitals().flag(better_than=target)
    table = by_name(worse)
    assert table["p_worse"].to_numpy() == pytest.approx((rates() > line).mean(axis=0), abs=0.015)
    assert (table["p_worse"] + by_name(better)["p_better"]).to_numpy() == pytest.approx(1, abs=0.01)
    assert "B" in worse.names
    assert sorted(worse.names) == table.index[table["p_worse"] > 0.95].tolist()
    assert worse.expected_false_flags == pytest.approx((1 - table["p_worse"][worse.names]).sum())
    assert table.loc["G", "p_worse"] == table.loc["H", "p_worse"]


@pytest.mark.slow
def test_no_figure_depends_on_the_seed():
    one, other = hospitals(), hospitals(2)
    for ask in (lambda r: r.flag(worse_than="average").table, lambda r: r.compare().table):
        pd.testing.assert_frame_equal(ask(one), ask(other))
    pd.testing.assert_frame_equal(one.joint_ranks(), other.joint_ranks())


def test_a_unit_with_no_deaths_is_spared_whatever_the_others_did():
    flags = hospitals().flag(worse_than=0.02)
    row = by_name(flags).loc["J"]
    assert row["p_worse"] > 0.95
    assert (row["flagged"], row["spared"]) == (False, True)
    assert any(line.startswith("Not flagged") and line.endswith("J.") for line in flags.findings)


@pytest.mark.parametrize(("best", "side"), [("high", "worse"), ("low", "better")])
def test_nobody_is_named_against_a_benchmark_for_what_others_of_their_size_did(best, side):
    table = er.simulate_league(80, shape="steepening", sizes=(5, 500)).table
    asked = {f"{side}_than": "average", "cap": 20_000}
    fit = partial(er.fit_league, table, best=best, method="empirical", quiet=True)
    flags = fit().flag(**asked)
    own, plain = by_name(flags), by_name(fit(centre="constant").flag(**asked))
    held, chance = own["rests_on_size"], own[f"p_{side}"]
    assert held.sum() > 5
    assert (own["flagged"] | own["borderline"]).equals(~own["spared"] & (chance > 0.95))
    assert 0 < own["flagged"].sum() == (own["flagged"] & plain["flagged"]).sum()
    assert (own["spared"] & ~plain["flagged"])[held].all()
    assert flags.expected_false_flags == pytest.approx((1 - chance[flags.names]).sum())
    assert "is too low if size is ignored: U0" in flags.summary()
    assert list(flag_inconsistencies(flags.record.content)) == []


def test_the_level_reaches_the_centre_and_the_coefficients():
    chains = hospitals().idata.posterior
    tau, centre = (chains[name].to_numpy().ravel() for name in ("tau", "beta"))
    ends = [0.025, 0.975]
    assert list(hospitals().coefficients.loc["tau"])[1:] == pytest.approx(np.quantile(tau, ends))
    fitted = hospitals().centre(100).loc[0, ["centre_low", "centre_high"]]
    assert list(fitted) == pytest.approx(expit(np.quantile(centre, ends)), rel=1e-4)
    assert "90%" not in " ".join(hospitals().background)


def test_the_average_has_its_own_uncertainty():
    chances = by_name(normal_draws([1, 0], best="low").flag(worse_than="average"))["p_worse"]
    assert chances["A"] == pytest.approx(ndtr(1 / np.sqrt(2)), abs=0.01)  # and not ndtr(0.5)


def test_a_reference_arm_is_neither_better_nor_worse_than_zero():
    arms = normal_draws([3, -3], reference="placebo")
    assert (arms.flag(better_than=0).names, arms.flag(worse_than=0).names) == (["A"], ["B"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"worse_than": 12}, "above 0 and below 1"),
        ({"worse_than": "mean"}, "a number or 'average'"),
        ({"better_than": float("nan")}, "a number or 'average'"),
        ({"worse_than": 0.1, "bottom": 2}, "Use one of them"),
        ({"worse_than": 0.1, "by": "count"}, "go by chance"),
    ],
)
def test_a_wrong_benchmark_is_refused(options, message):
    with pytest.raises(er.InputError, match=message):
        hospitals().flag(**options)


@pytest.mark.slow
def test_the_command_decides_compares_and_verifies(tmp_path, monkeypatch, capsys):
    skip_reports(monkeypatch)
    fit, out = str(tmp_path / "fit.nc"), tmp_path / "out"
    hospitals(2).save(fit)
    asked = ["--worse-than", "average", "--compare", "A", "B", "--joint-ranks"]
    assert run(["decide", fit, *asked, "--out", str(out)]) == 0
    printed = capsys.readouterr().out
    for part in ("95% ranks", "mistaken", "that A is better than B", "Joint rank intervals"):
        assert part in printed
    assert er.verify(out)
    record = json.loads((out / "decision.json").read_bytes())
    assert record["terms"] == {"worse_than": "average", "threshold": 0.95, "cap": None}
    assert record["benchmark"] == pytest.approx(DEATHS.sum() / SIZES.sum(), abs=0.001)
    for unit in record["units"]:
        unit["flagged"] = unit["name"] == "A"
    problems = " ".join(flag_inconsistencies(record))
    for part in ("but is flagged", "but is not flagged", "false flags"):
        assert part in problems


def test_a_pair_agrees_with_the_chains_either_way_round():
    gap = rates()[:, 3] - rates()[:, 0]
    pair, back = hospitals().compare("D", "A"), hospitals().compare("A", "D")
    assert pair.chance == pytest.approx((gap < 0).mean(), abs=0.01)
    assert pair.difference == pytest.approx(gap.mean(), abs=0.001)
    assert pair.interval == pytest.approx(np.quantile(gap, [0.025, 0.975]), abs=0.003)
    assert (back.chance, back.interval[0]) == pytest.approx((1 - pair.chance, -pair.interval[1]))
    assert hospitals().compare("G", "H").chance == 0.5


def test_all_pairs_have_their_closed_form():
    means = dict(zip(NAMES, [0, 1, 0.3, -2], strict=False))
    ranking = normal_draws(list(means.values()))
    table = ranking.compare(level=0.8).table
    gaps = (table["a"].map(means) - table["b"].map(means)).to_numpy()
    assert len(table) == 6
    assert table["chance"].to_numpy() == pytest.approx(ndtr(gaps / np.sqrt(2)), abs=0.01)
    assert table["difference_high"].to_numpy() == pytest.approx(gaps + 1.812, abs=0.06)
    assert (len(ranking.compare("A").table), len(ranking.compare(["A", "B", "C"]).table)) == (3, 3)
    with pytest.raises(er.InputError, match="two different"):
        ranking.compare("A", "A")


def test_all_pairs_have_a_limit():
    ranking = er.from_draws(np.random.default_rng(0).normal(size=(20, 501)), best="high")
    with pytest.raises(er.InputError, match="500 units"):
        ranking.compare()


@pytest.mark.parametrize(("units", "draws", "tables"), [(20, 2000, 40), (300, 400, 40)])
def test_joint_intervals_hold_all_true_ranks_at_their_level(units, draws, tables):
    """Given the data, a true table is one more draw from the exact posterior."""
    rng, held = np.random.default_rng(0), []
    for _ in range(tables):
        se = rng.uniform(0.1, 1, units)
        mean, sd = rng.normal(0, np.hypot(1, se)) / (1 + se**2), se / np.hypot(1, se)
        ranks = rankdata(rng.normal(mean, sd, (draws + 250, units)), "ordinal", axis=1).astype(int)
        low, high = joint_intervals(ranks[250:], ranks[250:], np.arange(units), 0.9)
        held.append(((ranks[:250] >= low) & (ranks[:250] <= high)).all(axis=1).mean())
    error = np.std(held) / np.sqrt(tables)
    assert 0.9 - 3 * error < np.mean(held) < 0.93


def test_joint_intervals_of_a_fit_hold_on_its_chains():
    table, ranks = by_name(hospitals().joint_ranks(level=0.8)), rankdata(rates(), axis=1)
    inside = (ranks >= table["rank_low"].to_numpy()) & (ranks <= table["rank_high"].to_numpy())
    assert 0.79 < inside.all(axis=1).mean() < 0.9
    assert table.loc["G"].equals(table.loc["H"])


def test_ties_and_too_few_draws_leave_the_whole_table():
    for draws in (np.ones((500, 3)), np.random.default_rng(0).normal([0, 9, 18], 1, (6, 3))):
        table = er.from_draws(draws, best="high").joint_ranks()
        assert table[["rank_low", "rank_high"]].to_numpy().tolist() == [[1, 3]] * 3


def test_joint_intervals_of_pisa_lie_within_those_of_csranks(shared):
    columns = {"unit": "jurisdiction", "estimate": "math_score", "se": "math_se"}
    ranking = er.fit_league(shared / "data" / "pisa2022_math.csv", best="high", **columns)
    both = ranking.joint_ranks().merge(pd.read_csv(shared / "expected" / "pisa2022_csranks.csv"))
    assert len(both) == 37
    assert (both["rank_low"] >= both["joint_low"]).all()
    assert (both["rank_high"] <= both["joint_high"]).all()
    assert (both["rank_high"] - both["rank_low"] + 1).mean() == pytest.approx(7.6, abs=0.15)


def test_the_level_sets_every_units_intervals():
    table, ranks = by_name(hospitals()), rankdata(rates(), axis=1)
    assert table["estimate_high"].to_numpy() == pytest.approx(
        np.quantile(rates(), 0.975, axis=0), rel=0.05
    )
    assert (ranks <= table["rank_high"].to_numpy()).mean(axis=0).min() > 0.97
    assert table["sucra_low"].to_numpy() == pytest.approx((10 - table["rank_high"]) / 9)
    given = by_name(normal_draws([0, 1], level=0.99))
    assert given["estimate_low"].to_numpy() == pytest.approx([-2.576, -1.576], abs=0.08)
    with pytest.raises(er.InputError, match="level must be"):
        normal_draws([0, 1], level=95)


def test_draws_take_sizes_and_info(tmp_path):
    info = pd.DataFrame({"unit": ["C", "B", "A"], "beds": [30, 20, 10], "town": ["z", "y", "x"]})
    for size in ("beds", [10, 20, 30], info.set_index("unit")["beds"]):
        ranking = normal_draws([0, 1, 2], 500, size=size, info=info)
        assert by_name(ranking)["size"].tolist() == [10, 20, 30]
    ranking.save(tmp_path / "fit.nc")
    flags = er.load(tmp_path / "fit.nc").flag(better_than="average")
    assert by_name(flags)["town"].tolist() == ["x", "y", "z"]
    assert flags.benchmark == pytest.approx(np.average(by_name(flags)["raw"], weights=[1, 2, 3]))
    assert all(flags.plot(kind).axes for kind in ("funnel", "size", "pairs", "joint"))
    for size, message in (([1, 2], "2 values for 3"), ({"A": 1, "B": 2}, "'C'"), ("bed", "lacks")):
        with pytest.raises(er.InputError, match=message):
            normal_draws([0, 1, 2], 500, size=size, info=info)


def test_the_funnel_shows_raw_results_and_known_risks_as_ratios():
    def points(ranking):
        lines = ranking.plot("funnel").axes[0].lines
        return sorted(
            p for own in lines if own.get_ls() == "None" for p in own.get_xydata().tolist()
        )

    assert points(hospitals()) == sorted(np.column_stack([SIZES, DEATHS / SIZES]).tolist())
    patients = pd.DataFrame({"unit": np.repeat(NAMES[:3], [20, 40, 60]), "expected": 0.25})
    patients["events"] = (np.arange(120) % 5 == 0).astype(int)
    ranking = er.fit_league(patients, events="events", expected="expected", best="low")
    assert np.array(points(ranking)) == pytest.approx(np.array([[5, 0.8], [10, 0.8], [15, 0.8]]))


def test_easy_patients_neither_shield_a_hospital_nor_narrow_its_limits():
    rows = [("A", 0, 1900, 76), ("A", 1, 100, 57)]  # twice the usual odds, on few frail patients
    rows += [(name, *row) for name in "BCDE" for row in ((0, 1000, 20), (1, 1000, 400))]
    table = pd.DataFrame(rows, columns=["unit", "frail", "size", "events"])
    ranking = er.fit_league(table, best="low", add_rows=True, adjust="frail")
    flags, own = ranking.flag(worse_than="average"), own_results(ranking)
    assert by_name(flags)["raw"].idxmin() == "A"
    assert flags.names == ["A"]
    assert own.values * own.precision == pytest.approx([133, 420, 420, 420, 420])
    assert own.outside(0.998).tolist() == [True, False, False, False, False]
