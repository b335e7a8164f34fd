"""Calls on which a careless default gives an answer that nobody could defend."""

import numpy as np
import pandas as pd
import pytest

import ermodel as er
from ermodel.checks.reversal import reversed_assessors
from ermodel.cli import run
from ermodel.families.panel.priors import usual_step
from ermodel.families.panel.spec import PanelSpec
from ermodel.reading import read_votes
from ermodel.studies.panel_traps import CALLS, wrong_awards
from tests.panels import REVIEWS, by_label, long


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


@pytest.mark.slow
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

    from ermodel.families.panel.gaps import _chance_of_gaps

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


@pytest.mark.parametrize("leniency", ["learned", "fixed"])
def test_nobody_is_called_kind_or_harsh_on_one_review(leniency):
    found = fit(one_off_reviewers(), leniency=leniency).assessors()
    assert set(found.table["stands_out"]) == {"no"}
    assert "0 of 180. Clearly harsher: 0." in found.findings[0]


def test_among_many_equal_assessors_only_the_one_who_differs_is_labelled():
    call = er.simulate_call(200, 40, 4, leniency_sd=0, whole_grades=False).table
    call["grade"] += 20 - 1.5 * (call["assessor"] == "A07")
    table = fit(call, scale="0-40", leniency="fixed", priors="leniency=2").assessors().table
    assert ((table["leniency_low"] > 0) | (table["leniency_high"] < 0)).sum() > 1
    assert table.query("stands_out != 'no'")[["assessor", "stands_out"]].to_numpy().tolist() == [
        ["A07", "harsh"]
    ]


def upside_down(**options):
    call = er.simulate_call(24, 5, 4, seed=1, **options).table.drop(columns="amount")
    call["grade"] = call["grade"].mask(call["assessor"].isin(["A2", "A02"]), 7 - call["grade"])
    return call.replace({"assessor": {"A2": "Quennell", "A02": "Quennell"}})


@pytest.mark.slow
def test_a_reversed_scale_is_named_with_what_leaving_it_out_would_change(tmp_path, monkeypatch):
    ranking = fit(upside_down())
    decision = ranking.fund(6)
    rest = by_label(fit(upside_down().query("assessor != 'Quennell'")).fund(6))
    moved = rest.index[rest["group"] != by_label(decision)["group"]]
    assert set(decision._without_reversed.changed) == set(moved) != set()
    assert f"change the outcome of {len(moved)} proposals" in decision.findings[-1]
    assert "change the average grade of" in ranking.findings[0]
    assert ranking.assessors().table.set_index("assessor")["stands_out"]["Quennell"] == "reversed"

    monkeypatch.setattr("ermodel.sampling.posterior.Posterior.__init__", None)  # no more fits
    monkeypatch.setattr("ermodel.views.pages.report.pictures", lambda *_: [])
    monkeypatch.setattr("ermodel.views.pages.sections.pictures", lambda *_: [])
    for result in (ranking, decision):
        assert "'Quennell' looks reversed" in result.summary()
        for anonymise in (False, True):
            result.report(tmp_path / "report.html", anonymise)
            page = (tmp_path / "report.html").read_text()
            assert ("looks reversed" in page, "Quennell" in page) == (True, not anonymise)


@pytest.mark.slow
def test_only_the_panel_of_a_reversed_assessor_hears_of_it():
    table = pd.concat(
        [
            upside_down().assign(panel="A"),
            er.simulate_call(12, 4, 3).table.iloc[:, :3].assign(panel="B"),
        ]
    )
    decision = fit(
        table.assign(proposal=table["panel"] + table["proposal"]), separate_panels=True
    ).fund("25%", cap=1e4)
    assert ["reversed" in repr(own) for own in decision.values()] == [True, False]


def test_harsh_and_constant_assessors_are_not_taken_for_reversed_and_random_ones_seldom():
    named = []
    for seed in range(30):
        call = er.simulate_call(40, 8, 4, seed=seed).table
        grade, by = call["grade"], call["assessor"]
        chance = np.random.default_rng(seed).integers(1, 7, len(call))
        grade = grade.mask(by == "A1", (grade - 2).clip(1)).mask(by == "A2", 5)
        votes = read_votes(call.assign(grade=grade.mask(by == "A3", chance)), best="high")
        named += [votes.assessors[at] for at in reversed_assessors(votes)]
    assert set(named) <= {"A3"}
    assert len(named) < 30 / 5


def test_the_busiest_real_reviewer_is_named_once_reversed_and_nobody_before(shared):
    table = pd.read_csv(shared / "data" / "aibs_reviews.csv")
    assert not len(reversed_assessors(read_votes(table, **REVIEWS)))
    busiest = table["RevID"].value_counts().index[0]
    table["Score"] = table["Score"].mask(table["RevID"] == busiest, 6 - table["Score"])
    votes = read_votes(table, **REVIEWS)
    assert [votes.assessors[at] for at in reversed_assessors(votes)] == [str(busiest)]


@pytest.mark.parametrize("variant", [{}, {"likelihood": "ordinal", "leniency": "fixed"}])
def test_the_draws_point_the_way_of_the_grades_where_low_is_best(variant):
    call = er.simulate_call(14, 5, 4, leniency_sd=0.8).table
    tree = fit(call, best="low", **variant).predictive(100)
    posterior = tree["posterior"].to_dataset().mean(["chain", "draw"])
    for name, role in (("theta", "proposal"), ("nu", "assessor"), ("rank", "proposal")):
        assert posterior[name].to_pandas().corr(call.groupby(role)["grade"].mean()) > 0.8
    predicted = tree["posterior_predictive"]["grade"].mean(["chain", "draw"])
    assert np.corrcoef(predicted, tree["observed_data"]["grade"])[0, 1] > 0.7
    assert (np.diff(posterior.get("cut_points", [0, 1])) > 0).all()


@pytest.mark.slow
def test_a_call_dealt_out_by_quality_says_so_and_an_ordinary_one_does_not():
    for scenario, warned in (
        ("reviewers assigned wholly by quality", True),
        ("grades crowd the top", False),
    ):
        table, _ = CALLS[scenario].simulate(np.random.default_rng(0))
        assert ("given better proposals" in repr(fit(table))) == warned


def test_a_slice_of_the_traps_study():
    seeds = np.random.SeedSequence(0).spawn(2)
    one_off, pooled = (
        np.mean(
            [
                wrong_awards(seed, f"{who} reviewers, narrow grades, much leniency")[
                    "default", "more wrong awards"
                ]
                for seed in seeds
            ]
        )
        for who in ("one-off", "shared")
    )
    assert one_off == pytest.approx(
        0
    )  # nobody's leniency can be told, so the order is the averages'
    assert pooled < 0
