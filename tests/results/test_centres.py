"""The fitted centre and spread."""

import numpy as np
import pytest
from scipy import stats

from ermodel.api.league import fit_league
from ermodel.api.sites import fit_sites
from ermodel.errors import InputError
from ermodel.studies.survey import simulate_survey
from tests.calls import posterior
from tests.leagues import league, school_table, schools


def test_the_empirical_centre_is_the_weighted_regression_with_its_interval():
    table, ranking = school_table(), schools(method="empirical", centre="quadratic")
    tau = ranking.coefficients.value["tau"]
    weights = 1 / np.hypot(tau, table["se"])
    beta, covariance = np.polyfit(
        np.log(table["size"]), table["estimate"], 2, w=weights, cov="unscaled"
    )
    x = np.vander(np.log([25, 300]), 3)
    error = np.sqrt(np.diag(x @ covariance @ x.T))
    centre = ranking.centre([25, 300])
    assert centre["centre"].to_numpy() == pytest.approx(x @ beta, abs=0.02)
    assert centre["centre_high"].to_numpy() == pytest.approx(x @ beta + 1.645 * error, abs=0.03)
    assert centre["range_low"].to_numpy() == pytest.approx(x @ beta - 1.645 * tau, abs=0.02)
    assert ranking.rankability == pytest.approx(tau**2 / (tau**2 + np.median(table["se"] ** 2)))


def test_the_centre_of_events_is_a_rate_whichever_end_is_best():
    size = np.rint(np.geomspace(1000, 9000, 12))
    table = league(events=np.rint(size * 0.2 * (size / 1000) ** -0.5), exposure=size)
    centre = fit_league(table, best="low", centre="line").centre()
    assert centre["size"].iloc[[0, -1]].tolist() == pytest.approx([1000, 9000])
    assert centre["centre"].iloc[[0, -1]].tolist() == pytest.approx([0.2, 0.2 / 3], rel=0.02)
    assert centre["centre"].between(centre["centre_low"], centre["centre_high"]).all()
    assert (centre["range_low"] < centre["range_high"]).all()


@pytest.mark.parametrize("method", ["bayes", "empirical"])
def test_a_survey_has_one_centre_and_a_rankability(method):
    ranking = fit_sites(simulate_survey(100, sd=0.3, visits=(5, 5)).table, method=method)
    centre = ranking.centre().iloc[0]
    assert centre["centre"] == pytest.approx(8, rel=0.1)
    assert centre["spread"] == pytest.approx(0.3, abs=0.06)
    assert ranking.rankability == pytest.approx(0.09 / (0.09 + 1 / 40), abs=0.08)


def test_the_summary_states_the_centre_the_spread_and_the_weights():
    ranking = schools(method="empirical", centre="mixture")
    text, small = ranking.summary(), ranking.centre().iloc[0]
    assert f"Centre: {small['centre']:.1f} (90%: {small['centre_low']:.1f} to" in text
    assert "at size 400." in text
    assert f"Akaike weights: line {ranking.akaike_weights['line']:.2f}" in text


def test_a_table_without_sizes_has_one_row():
    y = stats.norm.ppf([0.1, 0.3, 0.5, 0.7, 0.9])
    ranking = fit_league(league(estimate=y + 5, se=0.1), best="low", method="empirical")
    assert ranking.centre()["centre"].tolist() == pytest.approx([5], abs=0.01)
    with pytest.raises(InputError, match="needs each unit's size"):
        _ = ranking.akaike_weights


def test_other_rankings_and_impossible_sizes_are_refused():
    assert not posterior([0.0, 1.0]).has_centre
    for name in ("centre", "coefficients", "akaike_weights"):
        assert not hasattr(posterior([0.0, 1.0]), name)
    with pytest.raises(InputError, match="above zero"):
        schools(method="empirical").centre([10, 0])
