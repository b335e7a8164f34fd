"""The survey models."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import logsumexp

from ermodel.api.sites import fit_sites
from ermodel.families.league.population import Population
from ermodel.studies.survey import simulate_survey
from tests.leagues import by_label, means_on_grid, textbook


def survey(count, effort):
    return pd.DataFrame({"site": [f"s{i:02}" for i in range(len(count))], "count": count}).assign(
        effort=effort
    )


def test_a_survey_of_mostly_zeros_matches_brute_force():
    count, effort = np.array([0] * 12 + [1, 3, 60]), np.resize([1.0, 2, 5], 15)
    ranking = fit_sites(survey(count, effort), tails="normal", draws=4000)
    overall, scale = np.log(64.5 / effort.sum()), np.log((count + 0.5) / effort).std()
    theta = np.arange(-30, 6, 0.04)
    tau, effects = means_on_grid(
        stats.poisson.logpmf(count[:, None], effort[:, None] * np.exp(theta)),
        theta,
        np.linspace(-12, 2, 57),
        np.linspace(0.3, 7, 50),
        lambda mu, tau: stats.norm.logpdf(mu, overall, 5 * scale) - (tau / scale) ** 2 / 2,
    )
    table = by_label(ranking)
    assert ranking.idata["posterior"]["tau"].mean() == pytest.approx(tau, rel=0.02)
    assert table["effect"].to_numpy() == pytest.approx(effects, abs=0.05)
    assert table["estimate"].iloc[-1] == pytest.approx(60 / 5, rel=0.03)
    assert (table["estimate_low"] > 0).all()


@pytest.mark.parametrize("tails", ["normal", "heavy"])
def test_the_likelihood_of_visits_is_the_textbook_models(tails):
    visits = simulate_survey(5, sd=0.5, scatter=0.5, visits=(1, 4), by_visit=True).table
    visits = visits.assign(effort=np.resize([1.0, 1.5, 0.7], len(visits))).astype(
        {"site": "category"}
    )
    marginal = fit_sites(visits, tails=tails, draws=200).posterior.model.marginals["constant"]
    plain = textbook("sites.py")["model"](visits, tails)
    counts = plain.compile_logp([plain["count"], plain["score"]], sum=False, mode="FAST_COMPILE")
    scores, site = 2 * np.sinh(np.linspace(-4, 4, 121)), visits["site"].cat.codes

    gaps = []
    for mu, tau, scatter in [(2, 0.5, 0.5), (1.5, 0.3, 0.1), (2.2, 0.6, 2)]:
        point = {"mu": mu, "tau_log__": np.log(tau), "scatter_log__": np.log(scatter)}
        each = [counts({**point, "score": np.full(5, score)}) for score in scores]
        by_site = np.array([np.bincount(site, values) + prior for values, prior in each])
        expected = logsumexp(by_site + np.log(np.hypot(2, scores))[:, None], axis=0).sum()
        gaps.append(marginal(Population(np.array([mu]), tau, scatter=scatter), np) - expected)
    assert np.ptp(gaps) < 2e-3


@pytest.mark.slow
def test_scatter_between_visits_does_not_pass_for_precision():
    simulated = simulate_survey(80, sd=0.3, rate=30, scatter=0.7, by_visit=True)
    totals = simulated.table.groupby("site", as_index=False)["count"].agg(["sum", "size"])

    def coverage(ranking):
        table = by_label(ranking)
        return simulated.truth.between(table["effect_low"], table["effect_high"]).mean()

    visits = fit_sites(simulated.table)
    assert visits.coefficients.value["scatter"] == pytest.approx(0.7, abs=0.08)
    assert coverage(visits) > 0.8
    assert coverage(fit_sites(totals, count="sum", effort="size")) < 0.55


@pytest.mark.slow
def test_visits_with_no_extra_scatter_rank_as_their_totals_do():
    visits, totals = (
        by_label(fit_sites(simulate_survey(20, sd=0.4, by_visit=by_visit).table))
        for by_visit in (True, False)
    )
    assert list(visits["effort"]) == list(totals["effort"])
    assert visits["er"].to_numpy() == pytest.approx(totals["er"], abs=0.5)


def test_the_empirical_method_follows_its_recipe():
    count, effort = np.array([0, 12, 30, 9, 55]), np.array([2.0, 3, 4, 1, 5])

    def shrink(count):
        raw, noise = np.log((count + 0.5) / effort), 1 / (count + 0.5)
        between = max(0, raw.var(ddof=1) - noise.mean())
        return raw.mean() + between / (between + noise) * (raw - raw.mean())

    again = np.random.default_rng(0).poisson(effort * np.exp(shrink(count)), (5000, 5))
    ranks = stats.rankdata([-shrink(totals) for totals in again], axis=1)
    table = by_label(fit_sites(survey(count, effort), method="empirical"))
    assert table["estimate"].to_numpy() == pytest.approx(np.exp(shrink(count)))
    assert table["estimate"].between(table["estimate_low"], table["estimate_high"]).all()
    assert table["er"].to_numpy() == pytest.approx(ranks.mean(axis=0), abs=0.05)


def test_all_sites_tie_when_the_empirical_spread_is_zero():
    ranking = fit_sites(survey([20, 21, 19, 41], [2, 2, 2, 4]), method="empirical")
    assert list(ranking.table["er"]) == [2.5] * 4
    assert "The data single out nobody" in ranking.shortlist(top=1).summary()
    assert ranking.flag(top=3).names == []


def test_a_site_never_counted_is_named_as_not_ranked():
    ranking = fit_sites(survey([3, None, 9], 1), method="empirical")
    assert "Not ranked, for lack of data: s01." in ranking.summary()


@pytest.mark.parametrize("method", ["bayes", "empirical"])
def test_visits_with_nothing_counted_give_estimates_inside_their_intervals(method):
    visits = pd.DataFrame({"site": list("aabbcc"), "count": 0, "effort": [1, 1, 2, 2, 300, 300]})
    table = fit_sites(visits, method=method).table
    assert table["estimate"].between(table["estimate_low"], table["estimate_high"]).all()
    assert table["er"].to_numpy() == pytest.approx(2, abs=0.2)
