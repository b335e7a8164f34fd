"""Leagues and surveys with `adjust`."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import expit

import ermodel
from ermodel.errors import InputError
from ermodel.families.league.adjustment import adjusted_league
from ermodel.families.league.population import Population, UnitPrior
from ermodel.families.league.spec import LeagueSpec
from ermodel.families.sites.spec import SitesSpec
from ermodel.reading import read_league, read_survey
from ermodel.studies.patients import simulate_patients

PLAIN = {"centre": "constant", "tails": "normal", "quiet": True}
DEATHS = {"events": "died", "best": "low"}
KNOWN = simulate_patients(12, 1500)
COLUMNS = list(KNOWN.coefficients)


def summed(table, adjust=COLUMNS, **options):
    return adjusted_league(read_league(table, **(options or DEATHS), adjust=adjust))


def coefficients(known):
    scales = [known.scales[name] for name in known.within]
    return known.coefficient / scales, np.sqrt(np.diag(known.covariance)) / scales


def pupils(schools=15, each=8):
    rng, school = np.random.default_rng(1), np.repeat(np.arange(schools), each)
    intake, private = rng.normal(school / 2), school % 2
    score = 2 * intake + 3 * private + rng.normal(size=schools)[school] + rng.normal(0 * school)
    return pd.DataFrame({"unit": school, "estimate": score, "intake": intake, "private": private})


@pytest.fixture(scope="module")
def hospitals():
    return ermodel.fit_league(KNOWN.table, **DEATHS, adjust=COLUMNS, **PLAIN)


@pytest.mark.parametrize(
    ("name", "file", "options", "expected"),
    [
        ("exam", "exam_intake", {"estimate": "normexam", "adjust": "standLRT,sex"},
         {"standLRT": (0.556, 0.013), "sex[M]": (-0.171, 0.034)}),
        ("contraception", "contraception", {"events": "use", "adjust": "age,urban,livch"},
         {"age": (-0.0265, 0.008), "urban": (0.65, 0.126), "livch[3+]": (1.36, 0.182)}),
    ],
)  # fmt: skip
def test_the_references_are_met(shared, name, file, options, expected):
    ranking = ermodel.fit_league(shared / "data" / f"{file}.csv", best="high", **options, **PLAIN)
    for term, (value, error) in expected.items():
        assert ranking.coefficients.loc[term, "value"] == pytest.approx(value, abs=error / 3)
    known = pd.read_csv(shared / "expected" / f"{name}_adjusted.csv", dtype={"unit": str})
    effect = ranking.table.set_index("unit")["effect"][known["unit"]].to_numpy()
    assert (abs(effect - known["effect"]) < known["sd"] / 4).all()


def test_small_units_give_the_coefficient_of_the_exact_conditional_likelihood():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(400, 6))
    y = rng.random(x.shape) < expit(x + rng.normal(size=(400, 1)))
    ways = (np.arange(64)[:, None] >> np.arange(6)) & 1
    possible = ways.sum(axis=1) == y.sum(axis=1)[:, None]

    def loss(slope):
        return np.log((np.exp(slope * x @ ways.T) * possible).sum(1)).sum() - slope * (x * y).sum()

    table = pd.DataFrame({"unit": np.arange(2400) // 6, "died": y.ravel(), "x": x.ravel()})
    value, error = coefficients(summed(table, "x").adjustment)
    assert abs(value - minimize_scalar(loss).x) < error / 2  # free intercepts are four errors out


@pytest.mark.parametrize("patients", [150, 3000])
def test_one_binomial_gives_the_posterior_of_all_a_units_patients(patients):
    table = simulate_patients(12, patients).table
    league = summed(table)
    x = table[COLUMNS] - table[COLUMNS].mean()
    eta = x.to_numpy() @ coefficients(league.adjustment)[0]
    grid = np.linspace(-6, 1, 2801)[:, None]
    each = table["died"].to_numpy() * (grid + eta) - np.logaddexp(0, grid + eta)
    logs = each @ pd.get_dummies(table["hospital"]).to_numpy() - (grid + 2.5) ** 2 / 2 / 0.4**2
    mass = np.exp(logs - logs.max(axis=0))
    exact = (mass.cumsum(axis=0) - mass / 2) / mass.sum(axis=0)
    likelihood = LeagueSpec("constant").build(league).likelihood
    given = likelihood.component(UnitPrior(np.full((1, 12), 2.5), np.full((1, 1), 0.4), None))[0]
    assert np.abs(given.above(-grid[:, None])[:, 0] - exact).max() < 0.005


def test_doubt_about_a_coefficient_reaches_the_effects():
    table = pupils()
    model = LeagueSpec("constant", tails="normal").build(summed(table, "intake", best="high"))
    population = Population(np.zeros((20_000, 1)), np.full((20_000, 1), 1e4))  # no pooling
    rng = np.random.default_rng(0)
    drawn = model._given(population, rng)[0].draw(1, rng)[0]
    x = np.column_stack([pd.get_dummies(table["unit"]), table["intake"] - table["intake"].mean()])
    fit, squares, *_ = np.linalg.lstsq(x.astype(float), table["estimate"], rcond=None)
    covariance = squares / (len(x) - 16) * np.linalg.inv((x.T @ x).astype(float))[:15, :15]
    assert np.allclose(drawn.mean(axis=0), fit[:15], atol=0.01)
    assert np.allclose(np.cov(drawn.T), covariance, atol=0.05 * covariance.max())


def test_a_column_of_the_unit_is_taken_out_and_its_assumption_is_stated():
    table = pupils(40).assign(estimate=lambda own: -own["estimate"])
    info = table[["unit", "private"]].drop_duplicates()
    options = {"best": "low", "adjust": "intake,private", "info": info, **PLAIN}
    ranking = ermodel.fit_league(table.drop(columns="private"), **options)
    found = ranking.coefficients["value"]
    means = table.groupby("unit").mean()
    net = means["estimate"] - found["intake"] * means["intake"]
    assert found["private"] == pytest.approx(np.polyfit(means["private"], net, 1)[0], abs=0.05)
    own = ranking.table.groupby("private")[["estimate", "adjusted"]].mean()
    assert (own.diff().iloc[1].abs() < 0.05).all()
    assert "equally good on average" in str(ranking)


def test_estimates_are_rates_for_all_the_patients(hospitals):
    table = hospitals.table.set_index("unit")
    x = KNOWN.table[COLUMNS] - KNOWN.table[COLUMNS].mean()
    eta = x.to_numpy() @ hospitals.coefficients.loc[COLUMNS, "value"].to_numpy()
    rates = [expit(eta - effect).mean() for effect in table["effect_low"]]
    assert np.allclose(table["estimate_high"], rates, rtol=1e-3)
    raw = KNOWN.table.groupby("hospital")["died"].mean()
    assert table["rank_unadjusted"].to_dict() == raw.rank().to_dict()


def test_no_patient_is_saved_and_the_hash_covers_every_cell(hospitals, tmp_path):
    hospitals.save(tmp_path / "fit.nc")
    loaded = ermodel.load(tmp_path / "fit.nc")
    assert loaded.data.cases is None
    assert len(loaded.data.standardised.risks.risk) == 12
    assert loaded.data.units.amounts.cells.empty
    pd.testing.assert_frame_equal(loaded.coefficients, hospitals.coefficients)
    assert loaded.idata["posterior"].equals(hospitals.idata["posterior"])
    shuffled = KNOWN.table.sample(frac=1, random_state=0)
    assert read_league(shuffled, **DEATHS, adjust=COLUMNS).sha256() == loaded.data.sha256()
    older = KNOWN.table.assign(age=KNOWN.table["age"] + (KNOWN.table.index == 7))
    assert read_league(older, **DEATHS, adjust=COLUMNS).sha256() != loaded.data.sha256()


def test_strata_give_what_their_patients_give():
    table = KNOWN.table.assign(band=np.where(KNOWN.table["age"] > 65, "old", "young"))
    strata = table.groupby(["hospital", "band"])["died"].agg(["sum", "size"]).reset_index()
    rows, sums = (
        summed(table, "band"),
        summed(strata, "band", events="sum", size="size", best="low", add_rows=True),
    )
    assert np.allclose(coefficients(rows.adjustment), coefficients(sums.adjustment))
    assert np.allclose(rows.standardised.expected, sums.standardised.expected)


@pytest.mark.parametrize(
    ("change", "adjust", "message"),
    [
        ({}, "agee", "no column 'agee'"),
        ({}, "died", "another role"),
        ({"x": 1}, "x", "same in every row"),
        ({"x": lambda t: t["age"].mask(t.index == 4)}, "x", "row 4, column 'x': a blank"),
        ({"x": lambda t: t["age"].astype(object).mask(t.index == 4, "90+")}, "x", "not a number"),
        ({"x": lambda t: "p" + t.index.astype(str)}, "x", "at most 50"),
        ({"x": lambda t: 12 * t["age"]}, "age,male,x", "'age', 'x' are collinear"),
        ({"x": lambda t: t["age"] + (t["hospital"] > "H05")}, "age,x", "within each unit"),
        ({"x": lambda t: t["hospital"] + "!"}, "x", "too few"),
        ({"x": lambda t: t["died"]}, "age,x", "predict the outcome perfectly"),
    ],
)
def test_columns_that_cannot_be_adjusted_for_are_refused(change, adjust, message):
    with pytest.raises(InputError, match=message):
        summed(KNOWN.table.assign(**change), adjust)


def test_rows_with_no_value_are_left_out_only_when_asked_and_are_counted():
    table = KNOWN.table.assign(age=KNOWN.table["age"].mask(KNOWN.table.index < 5))
    league = summed(table, **DEATHS, missing="")
    assert league.size.sum() == len(table) - 5
    assert "No value of 'age' in 5 rows." in league.account.left_out


def test_a_level_with_no_events_gets_a_finite_coefficient_and_a_note():
    table = KNOWN.table.assign(elective=(KNOWN.table["died"] == 0) & (KNOWN.table.index % 4 == 0))
    known = summed(table, [*COLUMNS, "elective"]).adjustment
    assert -15 < coefficients(known)[0][-1] < -3
    assert "hardly fix 'elective'" in known.notes[0]


def visits(seed, sites=40):
    rng, site = np.random.default_rng(seed), np.repeat(np.arange(sites), 4)
    level = rng.normal(3, 0.5, sites)[site]
    wind = rng.normal(level)  # the richer sites are the windier
    count = rng.poisson(np.exp(level - 0.4 * (wind - 3)) * rng.gamma(5, 1 / 5, len(site)))
    return pd.DataFrame({"site": site, "count": count, "wind": wind})


def test_a_visits_coefficient_is_calibrated_where_counts_scatter():
    scores = []
    for seed in range(100):
        model = SitesSpec().build(read_survey(visits(seed), adjust="wind"))
        value, error = coefficients(model.data.adjustment)
        scores.append((value + 0.4) / error)
    assert abs(np.mean(scores)) < 0.3
    assert 0.8 < np.std(scores) < 1.25


def test_a_column_for_each_visit_reads_as_rows_do():
    long = visits(0, 6)
    wide = long.assign(visit=np.arange(24) % 4 + 1).pivot(index="site", columns="visit")
    wide.columns = [f"{name}{visit}" for name, visit in wide.columns]
    survey = read_survey(wide, count="count*", adjust="wind*")
    assert survey.sha256() == read_survey(long, adjust="wind").sha256()
    assert survey.sha256() != replace(survey, columns={}).sha256()


@pytest.mark.slow
@pytest.mark.parametrize("family", ["league", "sites"])
def test_the_fast_form_agrees_with_the_textbook_model(family):
    if family == "league":
        fit = partial(ermodel.fit_league, simulate_patients(20, 4000).table, **DEATHS)
        columns, fast = COLUMNS, fit(adjust=COLUMNS, **PLAIN)
    else:
        fit = partial(ermodel.fit_sites, visits(0))
        columns, fast = ["wind"], fit(adjust="wind", tails="normal", quiet=True)
    model = Path(__file__).parents[2] / "models" / f"{family}_adjusted.py"
    textbook = fit(model=model, draws=500, quiet=True)
    drawn = textbook.idata["posterior"]["coefficient"].to_numpy().reshape(-1, len(columns))
    gaps = fast.coefficients.loc[columns].to_numpy() - np.quantile(drawn, [0.5, 0.05, 0.95], 0).T
    assert (np.abs(gaps) < drawn.std(axis=0)[:, None] / 3).all()
