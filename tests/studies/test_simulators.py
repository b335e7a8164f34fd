import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ermodel as er
from ermodel.errors import InputError
from ermodel.studies.league import simulate_league
from ermodel.studies.survey import simulate_survey


@pytest.mark.parametrize(
    ("shape", "slopes"),
    [
        ("level", (0, 0)),
        ("straight", (0.6, 0.6)),
        ("flattening", (0, 0.6)),
        ("steepening", (1.2, 0.6)),
    ],
)
def test_a_league_has_its_shape_and_noise(shape, slopes):
    league = simulate_league(20_000, shape=shape)
    table, truth = league.table, league.truth.to_numpy()
    z = stats.zscore(np.log(table["size"].to_numpy()))
    found = [np.polyfit(z[half], truth[half], 1)[0] for half in (z < 0, z > 0)]
    assert found == pytest.approx(slopes, abs=0.07)
    assert truth.var() == pytest.approx(1, abs=0.04)
    assert np.std((table["estimate"] - truth) * np.sqrt(table["size"])) == pytest.approx(5, abs=0.1)


def test_a_widening_doubles_the_spread_from_the_median_size_to_the_smallest():
    truth = simulate_league(40_000, shape="level", widening=2).truth.to_numpy()
    assert truth[:1000].std() / truth[19_000:21_000].std() == pytest.approx(2, abs=0.15)


@pytest.mark.parametrize("likelihood", ["binomial", "poisson"])
def test_events_are_the_bad_outcome(likelihood):
    league = simulate_league(sizes=(5000, 9000), likelihood=likelihood)
    rate = league.table["events"] / league.table["size"]
    assert stats.spearmanr(rate, league.truth).statistic < -0.95


def test_a_survey_is_the_same_by_visit_and_in_total():
    totals, visits = (simulate_survey(by_visit=by_visit, seed=4) for by_visit in (False, True))
    summed = visits.table.groupby("site")["count"].agg(["sum", "size"])
    assert summed.to_numpy().tolist() == totals.table[["total", "visits"]].to_numpy().tolist()
    assert (totals.table["visits"].min(), totals.table["visits"].max()) == (2, 12)
    pd.testing.assert_series_equal(totals.truth, visits.truth)


@pytest.mark.parametrize(
    "simulate",
    [
        lambda: simulate_league(2),
        lambda: simulate_league(shape="bent"),
        lambda: simulate_league(sizes=(0, 10)),
        lambda: er.simulate_patients(hospitals=0),
        lambda: er.simulate_patients(columns=2),
        lambda: simulate_survey(sd=-1),
        lambda: simulate_survey(visits=(5, 2)),
    ],
)
def test_impossible_settings_are_refused(simulate):
    with pytest.raises(InputError):
        simulate()
