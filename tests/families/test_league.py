"""The Bayesian league models."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.optimize import minimize
from scipy.special import expit, logit, logsumexp

from ermodel.api.league import fit_league
from ermodel.errors import InputError
from ermodel.families.league import marginal
from ermodel.families.league.bayesian import Bayesian
from ermodel.families.league.hierarchy import UnitData
from ermodel.families.league.likelihoods import Normal
from ermodel.families.league.spec import LeagueSpec
from ermodel.reading import read_league
from ermodel.sampling.density import Density
from ermodel.sampling.posterior import sample
from ermodel.sampling.settings import Settings
from ermodel.studies.league import simulate_league
from ermodel.tables.covariates import Adjustment
from tests.leagues import (
    by_label,
    league,
    means_on_grid,
    patient_rows,
    school_table,
    schools,
    textbook,
)


def test_binomial_posterior_matches_brute_force():
    events, size = np.array([0, 47, 3, 9, 20, 1]), np.array([47, 47, 30, 20, 200, 1])
    ranking = fit_league(league(events=events, size=size), best="high", tails="normal", draws=4000)
    overall = logit((events.sum() + 0.5) / (size.sum() + 1))
    scale = np.log((events + 0.5) / (size - events + 0.5)).std()
    theta = np.arange(-30, 30, 0.05)
    tau, effects = means_on_grid(
        stats.binom.logpmf(events[:, None], size[:, None], expit(theta)),
        theta,
        np.linspace(-9, 9, 61),
        np.linspace(0.2, 13, 65),
        lambda mu, tau: stats.norm.logpdf(mu, overall, 5 * scale) - (tau / scale) ** 2 / 2,
    )
    assert ranking.idata["posterior"]["tau"].mean() == pytest.approx(tau, rel=0.02)
    assert by_label(ranking)["effect"].to_numpy() == pytest.approx(effects, abs=0.05)


def test_normal_posterior_matches_brute_force_where_the_spread_may_be_zero():
    y, se = np.array([28, 8, -3, 7, -1, 1, 18, 12]), np.array([15, 10, 16, 11, 9, 11, 10, 18])
    ranking = fit_league(league(estimate=y, se=se), best="high", tails="normal", draws=4000)
    scale, theta = np.hypot(y.std(), np.median(se)), np.arange(-60, 90, 0.2)
    tau, effects = means_on_grid(
        stats.norm.logpdf(y[:, None], theta, se[:, None]),
        theta,
        np.linspace(-20, 35, 56),
        np.arange(0.25, 45, 0.5),
        lambda mu, tau: stats.norm.logpdf(mu, y.mean(), 5 * scale) - (tau / scale) ** 2 / 2,
    )
    assert ranking.idata["posterior"]["tau"].mean() == pytest.approx(tau, rel=0.04)
    assert by_label(ranking)["estimate"].to_numpy() == pytest.approx(effects, abs=0.15)


def textbook_table(likelihood, units):
    if likelihood == "at_risk":
        return patient_rows(np.geomspace(5, 60, units).astype(int), spread=0.4)
    table = simulate_league(units, sizes=(10, 200), likelihood=likelihood, seed=1).table
    return table.assign(size=table["size"].replace(200, 2000))  # beyond the default curve's reach


@pytest.mark.parametrize(
    ("likelihood", "centre", "tails"),
    [
        *((name, "quadratic", "normal") for name in ("normal", "binomial", "poisson")),
        *((name, "auto", "heavy") for name in ("normal", "binomial", "poisson", "at_risk")),
    ],
)
def test_the_density_is_the_textbook_models_with_the_effects_integrated_out(
    likelihood, centre, tails
):
    table, rng = textbook_table(likelihood, 30), np.random.default_rng(0)
    model = LeagueSpec(centre, "size", tails=tails).build(read_league(table, best="high"))
    plain = textbook("league.py")[likelihood](table, centre=centre, tails=tails, widening=True)
    variables = [*plain.free_RVs, *plain.observed_RVs]
    terms = plain.compile_logp(variables, sum=False, jacobian=False, mode="FAST_COMPILE")
    steps = np.linspace(-4, 4, 81)  # the scores are close together near zero, and reach 55
    unit = pd.factorize(table["unit"])[0]

    def integrated(beta, tau, delta):
        own = {"level": beta[0], "b": beta[1:] / tau} if centre == "auto" else {"beta": beta}
        units = []
        for step in steps:
            scores = np.full(30, 2 * np.sinh(step))
            point = {**own, "tau_log__": np.log(tau), "delta": delta, "score": scores}
            *priors, data = terms(point)
            score = priors.pop(variables.index(plain["score"]))
            units.append(score + np.bincount(unit, data) + np.log(np.cosh(step)))
        jacobian = -2 * np.log(tau) * (centre == "auto")
        return sum(part.sum() for part in priors) + jacobian + logsumexp(units, axis=0).sum()

    density = Density(model.pymc, 64)

    def parameters(points):
        found = model.population(density.values(points), rng)
        return np.hstack([found.beta, found.tau, found.delta])

    gaps = []
    for point in rng.normal(0, [1, 1, 1, 0.5, 0.1], (3, 5)):
        at, *moved = parameters(point + 1e-6 * np.vstack([np.zeros(5), np.eye(5)]))
        log_jacobian = np.linalg.slogdet((moved - at) / 1e-6)[1]
        gaps.append(density(point[None])[0] - log_jacobian - integrated(at[:3], *at[3:]))
    assert np.ptp(gaps) < 2e-3


@pytest.mark.slow
@pytest.mark.parametrize("likelihood", ["normal", "at_risk"])
def test_the_defaults_agree_with_the_textbook_model_under_nuts(likelihood):
    import nutpie

    table = textbook_table(likelihood, 30)
    compiled = nutpie.compile_pymc_model(textbook("league.py")[likelihood](table))
    trace = nutpie.sample(compiled, chains=2, draws=5000, seed=1, progress_bar=False)
    theta = trace.posterior["theta"].to_numpy().reshape(-1, 30)
    ours = by_label(fit_league(table, best="high"))
    assert (np.abs(ours["effect"] - theta.mean(axis=0)) < 0.1 * theta.std(axis=0)).all()
    ranks = stats.rankdata(-theta, axis=1).mean(axis=0)
    assert ours["er"].to_numpy() == pytest.approx(ranks, abs=0.5)


def test_a_covariate_joins_the_centre_under_its_own_name():
    rng = np.random.default_rng(0)
    urban, se = np.resize([-1.0, 1], 200), np.full(200, 0.3)
    known = Adjustment({"urban": 1.0}, {"urban": urban}, np.zeros(0), np.eye(0), np.zeros((0, 200)))
    data = UnitData(Normal(1, rng.normal(0.7 * urban, 0.5), se), adjustment=known)
    model = Bayesian(data, ["constant"])
    drawn = sample(model, Settings(draws=300)).parameters()
    assert model.coords["term"] == ["level", "urban"]
    slope = np.polyfit(urban, data.likelihood.observed, 1)[0]
    assert drawn["beta"][..., 1].mean() == pytest.approx(slope, abs=0.01)


@pytest.mark.slow
def test_nuts_samples_the_same_model():
    table = simulate_league(12, sizes=(20, 400), likelihood="poisson").table
    fast, nuts = (fit_league(table, best="low", sampler=sampler) for sampler in ("auto", "nuts"))
    assert nuts.diagnostics.sampler == "nuts"
    assert nuts.diagnostics.converged
    assert nuts.diagnostics.divergences == 0
    assert by_label(nuts)["er"].to_numpy() == pytest.approx(by_label(fast)["er"], abs=0.1)


def test_akaike_weights_of_counts_come_from_the_maximised_marginal_likelihood():
    table = simulate_league(30, shape="flattening", sizes=(30, 900), likelihood="poisson").table
    events, expected = table[["events"]].to_numpy(), table[["expected"]].to_numpy()
    z = stats.zscore(np.log(table[["size"]].to_numpy()), ddof=1)
    scores = np.linspace(-6, 6, 241)

    def loss(x):
        rate = np.exp(np.polyval(x[1:], z) + np.exp(x[0]) * scores)
        each = stats.poisson.logpmf(events, expected * rate) - scores**2 / 2
        return -logsumexp(each, axis=1).sum()

    line, curve = (2 * minimize(loss, -np.eye(k)[0]).fun + 2 * k for k in (3, 4))
    weights = fit_league(
        table, best="low", centre="constant", tails="normal", draws=200
    ).akaike_weights
    assert weights["quadratic"] == pytest.approx(expit((line - curve) / 2), abs=0.002)


@pytest.mark.slow
def test_the_mixture_draws_each_centre_by_its_weight():
    mixture = schools(centre="mixture")
    weights = mixture.akaike_weights
    curvature = mixture.idata["posterior"]["beta"].sel(term="curvature")
    assert (curvature == 0).mean() == pytest.approx(weights["line"], abs=0.005)
    blend = sum(w * by_label(schools(centre=centre))["er"] for centre, w in weights.items())
    assert by_label(mixture)["er"].to_numpy() == pytest.approx(blend, abs=0.1)


def test_the_centre_and_a_widening_spread_are_recovered():
    table = simulate_league(1500, shape="straight", widening=2, sizes=(50, 5000)).table
    found = fit_league(table, best="high", spread="size", draws=400).coefficients
    for name, truth in {"slope": 0.6, "curvature": 0, "delta": -np.log(2) / 1.73}.items():
        error = (found.value_high[name] - found.value_low[name]) / 3.29
        assert error < 0.04
        assert abs(found.value[name] - truth) < 3.5 * error


@pytest.mark.slow
def test_splitting_rows_between_quadrature_rules_changes_nothing(monkeypatch):
    table = simulate_league(60, sizes=(5, 50_000), likelihood="binomial").table
    weights = []
    for cost in (1, np.inf):
        monkeypatch.setattr(marginal, "GROUP_COST", cost)
        ranking = fit_league(table, best="low", draws=100, min_ess=0, rhat_threshold=2)
        assert len(ranking.posterior.model.marginals["restrained"]._groups) == 1 + (cost == 1)
        weights.append(ranking.akaike_weights["line"])
    assert weights[0] == pytest.approx(weights[1], abs=1e-3)


@pytest.mark.parametrize("method", ["bayes", "empirical"])
@pytest.mark.parametrize(("factor", "best"), [(1e6, "high"), (1e-6, "high"), (-1, "low")])
def test_units_direction_and_row_order_change_no_rank(method, factor, best):
    table = school_table().sample(frac=1, random_state=0)
    table = table.assign(estimate=(table["estimate"] + 7) * factor, se=table["se"] * abs(factor))
    changed, plain = fit_league(table, best=best, method=method), schools(method=method)
    assert by_label(changed)["er"].to_numpy() == pytest.approx(by_label(plain)["er"], abs=0.02)
    estimates = by_label(changed)["estimate"].to_numpy() / factor - 7
    assert estimates == pytest.approx(by_label(plain)["estimate"], abs=0.002)
    assert changed.flag(bottom=5).names == plain.flag(bottom=5).names


def test_deaths_and_survivors_give_the_same_ranks():
    deaths, size = np.array([0, 9, 4, 30, 12]), np.array([47, 80, 50, 150, 200])
    low = by_label(fit_league(league(events=deaths, size=size), best="low"))
    high = by_label(fit_league(league(events=size - deaths, size=size), best="high"))
    assert low["er"].to_numpy() == pytest.approx(high["er"], abs=1e-3)
    assert low["estimate_low"].to_numpy() == pytest.approx(1 - high["estimate_high"], abs=1e-4)


def test_rates_per_one_and_per_hundred_give_the_same_ranks():
    table = league(events=[0, 9, 4, 30, 12], exposure=[470, 800, 500, 1500, 2000])
    each, hundreds = (
        by_label(fit_league(table.assign(exposure=table["exposure"] / per), best="low"))
        for per in (1, 100)
    )
    assert each["er"].to_numpy() == pytest.approx(hundreds["er"], abs=1e-3)
    assert 100 * each["estimate"].to_numpy() == pytest.approx(hundreds["estimate"], rel=1e-3)
    assert list(each["raw"]) == list(table["events"] / table["exposure"])


SIZES = np.rint(np.geomspace(1, 1e6, 30)).astype(int)
HARD = {
    "none and all": league(events=[0, 47], size=[47, 47]),
    "no events": league(events=0, size=np.arange(10, 20)),
    "sizes from one to a million": league(events=np.rint(0.05 * SIZES), size=SIZES),
    "one unit far more precise": league(estimate=[0, 1, -1, 0.5, 0.2], se=[1e-6, 1, 1, 1, 1]),
    "three units far apart": league(estimate=[0, 1, 100], se=[0.001, 1, 30]),
}


@pytest.mark.parametrize("name", HARD)
def test_hard_tables_converge_at_once_to_finite_estimates(name):
    ranking = fit_league(HARD[name], best="low", max_draws=4000)
    table = ranking.table
    assert ranking.diagnostics.converged
    assert np.isfinite(table[["effect", "estimate", "estimate_low", "estimate_high"]]).all(
        axis=None
    )
    assert (table["estimate_low"] <= table["estimate_high"]).all()


def test_a_wild_outlier_leaves_the_other_intervals_as_their_errors_say():
    table = by_label(fit_league(league(estimate=[1, 2, 3, 1e7], se=0.5), best="low"))
    assert table["estimate_low"].to_numpy() == pytest.approx(table["raw"] - 0.822, abs=0.02)
    assert table["effect_low"].to_numpy() == pytest.approx(-table["raw"] - 0.822, abs=0.02)


def test_units_with_the_same_data_get_the_same_figures():
    table = by_label(fit_league(league(events=[5, 9, 5, 1], size=100), best="low"))
    pd.testing.assert_series_equal(table.loc["u00"], table.loc["u02"], check_names=False)


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        (school_table()[:29], "a curve needs 30 units, and the table has 29"),
        (school_table().assign(size=[1, 2, 3, 4] * 10), "a curve needs 5 distinct sizes"),
        (school_table().drop(columns="size"), "the sizes are not known"),
    ],
)
def test_the_centre_is_constant_where_the_table_cannot_carry_a_curve(table, reason):
    ranking = fit_league(table, best="high", method="empirical")
    assert list(ranking.coefficients.index) == ["level", "tau"]
    assert f"The centre is constant because {reason}" in "\n".join(ranking.background)


def test_the_default_centre_is_a_curve_from_thirty_units():
    ranking = fit_league(school_table()[:30], best="high", method="empirical")
    assert "curvature" in ranking.coefficients.index


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (school_table().drop(columns="size"), {"centre": "line"}, "needs each unit's size"),
        (school_table().assign(size=9), {"spread": "size"}, "2 distinct sizes"),
        (school_table()[:4], {"centre": "mixture"}, "at least 5 units"),
        (school_table(), {"centre": "cubic"}, "must be one of"),
        (school_table(), {"best": None}, "which end is best"),
        (school_table(), {"method": "empirical", "tails": "heavy"}, "normal tails only"),
        (school_table(), {"tails": "fat"}, "must be one of"),
        (HARD["no events"], {"method": "empirical"}, "is for estimates"),
    ],
)
def test_choices_that_the_table_cannot_bear_are_refused(table, options, message):
    with pytest.raises(InputError, match=message):
        fit_league(table, **{"best": "high", **options})


@pytest.mark.parametrize("likelihood", ["normal", "binomial", "poisson"])
def test_model_checks_are_on_the_users_scale(likelihood):
    table = simulate_league(10, sizes=(500, 2000), likelihood=likelihood).table
    posterior = fit_league(table, best="low", draws=200).posterior
    drawn = {name: values[0] for name, values in posterior.parameters().items()}
    ((name, observed),) = posterior.model.observed().items()
    predicted = posterior.model.predict(drawn, np.random.default_rng(0))[name]
    assert (abs(predicted.mean(axis=0) - observed) < predicted.std(axis=0)).all()
    assert -6 < posterior.model.log_likelihood(drawn)[name].mean() < 1


def test_the_draws_point_the_way_of_the_data_where_low_is_best():
    ranking = fit_league(league(events=[2, 30, 70], size=100), best="low", draws=200)
    theta = ranking.idata["posterior"]["theta"].mean(("chain", "draw"))
    assert expit(theta.to_numpy()) == pytest.approx([0.02, 0.3, 0.7], abs=0.02)
