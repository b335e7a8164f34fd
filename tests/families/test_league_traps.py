"""Tables on which a league model could be wrong with no sign of it."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ermodel as er
from ermodel.reading import read_league
from ermodel.studies import league_traps
from tests.leagues import by_label, league, patient_rows


def fit(tails=None, **columns):
    table = pd.DataFrame(columns)
    table.insert(0, "unit", [f"h{i}" for i in range(len(table))])
    return er.fit_league(table, best="low", tails=tails, **{name: name for name in columns})


@pytest.mark.parametrize("far", [3.7, 3.9, 4.2])
def test_both_peaks_of_the_spread_get_their_weight(far):
    y = np.r_[0.05 * np.linspace(-1, 1, 12), far * np.array([-1, 1, -0.8, 0.8, -1.2, 1.2])]
    se = np.repeat([0.05, 1.0], [12, 6])
    ranking = fit("normal", estimate=y, se=se)

    scale = ranking.posterior.model.marginals["constant"].scale
    taus = np.geomspace(1e-4, 20, 600)
    covariances = (np.diag(se**2 + tau**2) + (5 * scale) ** 2 for tau in taus)
    exact = np.array([stats.multivariate_normal.pdf(y, cov=own) for own in covariances])
    exact *= taus * stats.norm.pdf(taus, 0, scale)
    wide = float((ranking.idata["posterior"]["tau"] > 0.2).mean())
    assert wide == pytest.approx(exact[taus > 0.2].sum() / exact.sum(), abs=0.04)


@pytest.mark.slow
def test_a_lone_tiny_hospital_is_pooled_and_not_flagged():
    rng = np.random.default_rng(0)
    size = rng.integers(200, 2000, 59)
    events = rng.binomial(size, 0.047 * np.exp(rng.normal(0, 0.25, 59)))
    columns = {"events": np.r_[events, 1], "size": np.r_[size, 5]}
    flags = fit(**columns).flag(bottom=6, cap=5000)
    assert "h59" not in flags.names
    assert flags.table.set_index("unit").loc["h59", "estimate"] < 0.08


@pytest.mark.slow
def test_an_estimate_lies_within_its_interval():
    table = fit(events=np.zeros(12, dtype=int), size=np.geomspace(1, 1e6, 12).round()).table
    assert table["estimate"].between(table["estimate_low"], table["estimate_high"]).all()


def flagged(table, **end):
    return er.fit_league(table, best="low").flag(**end, cap=1)


@pytest.mark.slow
def test_a_small_unlucky_hospital_among_equal_ones_is_not_flagged():
    table = league_traps.common_events(np.random.default_rng(0))
    table.loc[:3, "events"] = [5, 6, 4, 7]
    assert flagged(table, bottom="10%").table["p_bottom"].max() < 0.5
    essay = er.fit_league(table, best="low", centre="quadratic", tails="normal")
    assert essay.flag(bottom="10%", cap=1).names


def test_one_large_bad_hospital_is_flagged_alone():
    expected = np.r_[np.geomspace(5, 60, 39), 150]
    events = np.r_[2, np.random.default_rng(0).poisson(expected[1:-1]), 238]
    flags = flagged(league(events=events, expected=expected), bottom="10%")
    assert flags.names == ["u39"]
    assert not flags.table["rests_on_size"].any()


@pytest.mark.slow
def test_a_gross_outlier_is_flagged_and_keeps_its_estimate():
    flags = flagged(league_traps.gross_outlier(np.random.default_rng(0)), bottom=5)
    assert flags.names == ["H150"]
    assert by_label(flags)["estimate"]["H150"] > 1.5


def test_withheld_counts_make_the_centre_constant():
    table = league_traps.withheld(np.random.default_rng(0))
    flags = flagged(table, bottom=5)
    assert flags.names == []
    assert not flags.ranking.depends_on_size
    assert f"because {table['events'].isna().sum()} of the 70 units have no usable" in str(flags)


@pytest.mark.slow
def test_rare_events_flag_nobody_at_either_end():
    events = np.zeros(32, dtype=int)
    events[[1, 9, 20, 20, 27, 30]] = 1, 1, 2, 2, 1, 1
    ranking = er.fit_league(
        league(events=events, size=np.linspace(20, 600, 32).round()), best="low"
    )
    assert ranking.flag(top=4, cap=1).names == ranking.flag(bottom=4, cap=1).names == []


@pytest.mark.parametrize(
    ("name", "columns", "end", "names"),
    [
        ("equal_hospitals", {"expected": "expected"}, {"bottom": "10%"}, []),
        ("one_large_bad_hospital", {"expected": "expected"}, {"bottom": "10%"}, ["H40"]),
        ("gross_outlier", {"expected": "expected"}, {"bottom": 5}, ["H150"]),
        (
            "small_counts_withheld",
            {"events": "readmitted", "size": "discharges"},
            {"bottom": 5},
            [],
        ),
        ("rare_events", {"size": "cases"}, {"top": 4}, []),
    ],
)
@pytest.mark.slow
def test_the_shared_cases_get_their_flags(shared, name, columns, end, names):
    path = shared / "cases" / f"{name}.csv"
    flags = er.fit_league(path, best="low", **{"events": "deaths", **columns}).flag(**end, cap=1)
    assert flags.names == names
    assert not flags.table["borderline"].any()


def steep_league():
    """Small units are far worse. The first has too little data to matter, and looks good."""
    size = np.geomspace(5, 500, 40).round()
    estimate = -np.log(size) + np.resize([0.2, -0.2], 40)
    estimate[:2] = -6, -4.5
    return league(estimate=estimate, se=np.r_[30, 30, np.full(38, 0.1)], size=size)


@pytest.mark.parametrize("by", ["chance", "count"])
@pytest.mark.parametrize(("best", "end"), [("low", "bottom"), ("high", "top")])
def test_a_result_on_the_other_side_of_the_average_is_never_flagged(best, end, by):
    ranking = er.fit_league(steep_league(), best=best, method="empirical")
    flags = ranking.flag(**{end: 8}, by=by, cap=1)
    table = by_label(flags)
    assert table.loc["u00", f"p_{end}"] > 0.5
    assert not table.loc["u00", "flagged"]
    assert "or are so by one event at most: u00." in flags.summary()
    assert "tie across" not in flags.summary()

    assert list(table.index[table["rests_on_size"]]) == ["u01"]
    assert "would not be given if size were ignored: u01." in flags.summary()
    assert "flagged, rests on size" in flags.summary()

    asked_for = er.fit_league(steep_league(), best=best, method="empirical", centre="quadratic")
    assert "u00" in asked_for.flag(**{end: 8}, by=by, cap=1).names


def test_one_event_is_never_enough_for_a_flag():
    table = league(events=[1, 3, 2, 2, 40, 0], size=[4, 30, 300, 400, 900, 5])
    ranking = er.fit_league(table, best="low", draws=300)
    assert set(ranking.flag(bottom=6, cap=1).names) == {"u01", "u04"}
    assert set(ranking.flag(top=6, cap=1).names) == {"u02", "u03"}


@pytest.mark.slow
def test_the_same_risk_for_every_patient_changes_nothing():
    rows = patient_rows(np.arange(20, 80, 5), spread=0.4, mean=-0.66, sd=0)
    plain = er.fit_league(rows.drop(columns="expected"), best="low")
    totals = rows.groupby("unit", as_index=False).agg(
        events=("events", "sum"), size=("events", "size")
    )
    risk = rows["expected"][0]
    for table in (rows, totals.assign(expected_percent=100 * risk)):
        adjusted = er.fit_league(table, best="low")
        assert adjusted.rankability == pytest.approx(plain.rankability, abs=0.01)
        own, theirs = by_label(adjusted), by_label(plain)
        assert own["er"].to_numpy() == pytest.approx(theirs["er"], abs=0.05)
        assert own["estimate"].to_numpy() == pytest.approx(theirs["estimate"] / risk, rel=0.005)
    assert er.fit_league(rows, best="low", risks="poisson").rankability < 0.7 * plain.rankability


@pytest.mark.slow
def test_risks_rounded_to_nothing_or_to_certainty_give_a_sound_fit():
    rows = patient_rows(np.arange(2, 40, 4), spread=0.3, sd=3).round(1)
    rows.loc[[0, 1, 5, 6], ["events", "expected"]] = [[1, 0], [0, 1], [1, 1], [0, 0]]
    ranking = er.fit_league(rows, best="low", draws=500)
    table = ranking.table
    assert ranking.diagnostics.converged
    assert table["estimate"].between(table["estimate_low"], table["estimate_high"]).all()
    assert np.isfinite(ranking.predictive(20)["log_likelihood"]["events"]).all()


def test_the_hash_covers_each_risk_and_ignores_the_order_of_rows():
    rows = league(events=[1, 0, 0, 1], expected=[0.25, 0.5, 0.25, 0.5]).assign(unit=list("aabb"))
    tables = rows, rows[::-1], rows.assign(expected=0.375)
    same, turned, evened = (read_league(table, best="low").sha256() for table in tables)
    assert same == turned != evened
