"""Calls on which a careless default gives an answer that nobody could defend."""

import numpy as np
import pandas as pd
import pytest

import ermodel as er
from ermodel.cli import run
from ermodel.models.panel.priors import usual_step
from ermodel.models.panel.spec import PanelSpec
from ermodel.reading import read_votes
from tests.panels import by_label, long


def fit(table, **options):
    return er.fit_panel(table, **{"best": "high", "quiet": True, **options})


def one_off_reviewers():
    """Scores in a narrow part of 0 to 100, and nobody reads twice."""
    rng = np.random.default_rng(0)
    scores = np.rint(rng.normal(rng.normal(75, 6, (60, 1)), 4, (60, 3)))
    return long(
        {f"P{i:02}": {f"R{i}_{j}": s for j, s in enumerate(own)} for i, own in enumerate(scores)}
    )


def two_panels(gap=1.9, second="R"):
    """Six people grade 12 proposals in panel A, and six, the same if `second` is R, in panel B."""
    rng = np.random.default_rng(1)
    parts = []
    for panel, mean, people in (("A", 3.7 + gap / 2, "R"), ("B", 3.7 - gap / 2, second)):
        grades = np.rint(rng.normal(rng.normal(mean, 0.6, (12, 1)), 0.6, (12, 6))).clip(1, 6)
        rows = {
            f"{panel}{i}": {f"{people}{j}": g for j, g in enumerate(own)}
            for i, own in enumerate(grades)
        }
        parts.append(long(rows, panel))
    return pd.concat(parts, ignore_index=True)


def test_the_true_scale_does_not_erase_the_ranking_of_one_off_reviewers():
    stated, plain = (
        fit(one_off_reviewers(), **own).fund("25%") for own in ({"scale": "0-100"}, {})
    )
    pd.testing.assert_frame_equal(stated.table, plain.table)
    by_average = stated.table.sort_values("raw")["group"]
    assert (by_average.iloc[0], by_average.iloc[-1]) == ("rejected", "funded")
    assert (by_average == "lottery").sum() < 20


@pytest.mark.parametrize(
    "seed", [0, 2, *(pytest.param(sparse, marks=pytest.mark.slow) for sparse in (1, 3))]
)
def test_neither_a_declared_scale_nor_a_shift_or_stretch_changes_a_group(seed):
    rng = np.random.default_rng(seed)
    call = er.simulate_call(14, [4, 30][seed % 2], 3, panels=1 + seed // 2, seed=seed).table
    shift, stretch = rng.uniform(-500, 500), 10 ** rng.uniform(-2, 3)
    moved = call.assign(grade=shift + stretch * call["grade"])
    low, high = shift - stretch * rng.uniform(0, 50), shift + stretch * rng.uniform(7, 50)
    options = {"best": ["high", "low"][seed // 2]}
    one = by_label(fit(call, **options).fund(4, cap=1e5))
    other = by_label(fit(moved, scale=(low, high), **options).fund(4, cap=1e5))
    assert one["group"].equals(other["group"])
    error = np.hypot(one["er_mcse"], other["er_mcse"])
    assert ((one["er"] - other["er"]).abs() <= 4.5 * error + 1e-3).all()


@pytest.mark.parametrize("variant", [{"likelihood": "ordinal"}, {"residuals": "heterogeneous"}])
def test_the_variants_have_the_same_density_on_any_scale(variant):
    from ermodel.sampling.density import Density

    call = er.simulate_call(8, 12, 3).table
    spec = PanelSpec(**variant)
    one = spec.build(read_votes(call, best="high"))
    other = spec.build(
        read_votes(call.assign(grade=call["grade"] + 40), best="high", scale="0-100")
    )
    one, other = (Density(model.pymc, 8) for model in (one, other))
    points = np.random.default_rng(0).normal(0, 0.3, (3, one.size))
    assert np.allclose(one(points), other(points))


def test_an_odd_half_grade_does_not_change_the_step():
    grades = np.array([3] * 9 + [4] * 12 + [5] * 7, dtype=float)
    assert usual_step(grades) == usual_step(np.append(grades, 4.5)) == 1
    assert usual_step(grades / 2) == 0.5


def test_heterogeneous_residuals_do_not_take_unanimous_grades_as_exact():
    grades = {f"p{i}": [2 + i % 4] * 3 for i in range(16)}
    grades |= {"split": [4, 4, 5], "low": [2, 3, 3], "high": [5, 6, 5]}
    ranking = fit(long(grades), residuals="heterogeneous")
    table = by_label(ranking)
    assert ranking.diagnostics.converged
    assert table.loc["split", "er"] < table.loc["p2", "er"] - 0.5
    rounding = 2 * 1.645 * (1 / 12 / 3) ** 0.5  # the 90% interval of a mean of three
    assert (table["effect_high"] - table["effect_low"] > rounding).all()


def test_repeating_a_vote_does_not_count_as_finding_more_assessors():
    call = er.simulate_call(30, 8, 3, seed=4).table
    once, often = fit(call), fit(pd.concat([call] * 5), repeated_votes=True)
    once, often = ((r.table["rank_q95"] - r.table["rank_q05"]).mean() for r in (once, often))
    assert often == pytest.approx(once, rel=0.1)


def test_a_gap_between_panels_with_the_same_assessors_needs_an_answer():
    with pytest.raises(er.InputError, match=r"in 'A' and .* in 'B'.*panel_gaps \(--panel-gaps\)"):
        fit(two_panels(), assessor_labels="shared")
    with pytest.raises(er.InputError, match="panel_gaps must be one of"):
        fit(two_panels(), assessor_labels="shared", panel_gaps="both")


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (two_panels(gap=0), {"assessor_labels": "shared"}),
        (two_panels(second="S"), {}),
        (two_panels(), {"separate_panels": True}),
    ],
)
def test_a_gap_that_is_chance_or_that_no_assessor_spans_needs_none(table, options):
    from ermodel.api.panel import prepare_panel

    assert prepare_panel(table, best="high", **options).spec.panel_gaps == "remove"


def test_the_test_of_the_gaps_is_an_analysis_of_variance():
    from scipy.stats import f_oneway

    from ermodel.models.panel.gaps import _chance_of_gaps

    values, panel = np.random.default_rng(0).normal(size=30), np.arange(30) % 3
    expected = f_oneway(*(values[panel == k] for k in range(3))).pvalue
    assert _chance_of_gaps(values, panel, 0 * panel) == pytest.approx(expected)
    far = values + 50 * (panel == 2)  # in a panel that nobody links to the others
    assert _chance_of_gaps(far, panel, panel // 2) > 0.01


def test_a_kept_gap_gives_the_order_of_the_averages_and_a_removed_one_does_not(tmp_path, capsys):
    kept, removed = (
        fit(two_panels(), assessor_labels="shared", panel_gaps=gaps) for gaps in ("keep", "remove")
    )
    assert kept.table["raw"].round(9).is_monotonic_decreasing
    assert "B" in set(removed.table["panel"][:6])
    two_panels().to_csv(file := tmp_path / "votes.csv", index=False)
    options = ["--best", "high", "--assessor-labels", "shared", "--panel-gaps", "keep"]
    assert run(["panel", str(file), *options]) == 0
    assert "gap in their grades is kept" in " ".join(capsys.readouterr().out.split())


def test_a_kept_gap_is_not_put_down_to_assessors_who_sat_on_one_panel():
    ranking = fit(two_panels(second="S"), panel_gaps="keep")
    raw, effect = ranking.table.groupby("panel")[["raw", "effect"]].mean().diff().iloc[1]
    assert effect == pytest.approx(raw, rel=0.1)
    tree = ranking.predictive(100)
    predicted = tree["posterior_predictive"]["grade"].mean(["chain", "draw"])
    assert float(predicted[:72].mean() - predicted[72:].mean()) == pytest.approx(-raw, rel=0.1)
    theta = tree["posterior"]["theta"].mean(["chain", "draw"])
    assert float(theta[:12].mean() - theta[12:].mean()) == pytest.approx(-raw, rel=0.1)
