"""The study runner, and the studies against figures that were computed independently."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import ermodel as er
from ermodel.errors import InputError
from ermodel.studies import centres, sites, spreads
from ermodel.studies.run import run_study
from ermodel.studies.study import Study

SDS = 0.05, 0.15, 0.3, 0.6
# From 40,000 surveys for each sd; the coverage from 400.
SITES = {
    ("raw", "best site crowned, %"): (5.8, 27.2, 58.5, 82.7),
    ("shrunk", "best site crowned, %"): (6.4, 33.4, 60.5, 83.0),
    ("raw", "of the true top five"): (0.97, 2.31, 3.48, 4.30),
    ("shrunk", "of the true top five"): (0.87, 2.44, 3.53, 4.30),
    ("raw", "mean squared error"): (None, 0.0246, None, None),
    ("shrunk", "mean squared error"): (None, 0.0114, None, None),
    ("shrunk", "spread estimated as zero, %"): (37, None, None, None),
    ("bootstrap, ties by row", "90% rank intervals cover, %"): (82, 92, 92.5, 92.5),
}
SHAPES = "straight", "flattening", "steepening"
# From 4,000 tables of each shape.
CENTRES = {
    ("fit", "the test keeps the quadratic, %"): (5.3, 18.3, 27.5),
    ("fit", "Akaike weight of the quadratic"): (0.380, 0.480, 0.541),
    ("fit", "curvature"): (0.000, 0.162, -0.151),
    ("fit", "curvature, where kept"): (None, 0.378, -0.289),
    ("truth", "small units in the bottom ten"): (8.08, 5.02, None),
    ("line", "count: right"): (4.24, 4.58, 6.54),
    ("quadratic", "count: right"): (4.08, 4.59, 6.57),
    ("line", "count: innocent small"): (4.67, 2.89, 3.45),
    ("chosen", "count: innocent small"): (4.65, 2.63, 3.45),
    ("quadratic", "count: innocent small"): (4.54, 2.13, 3.43),
    ("chosen", "chance: named"): (2.47, 3.13, 7.53),
    ("mixture", "chance: named"): (2.51, 3.17, 7.99),
    ("told", "chance: named"): (2.32, 3.37, 8.39),
    ("chosen", "chance: right"): (1.33, 2.09, 5.27),
    ("mixture", "chance: right"): (1.34, 2.12, 5.55),
    ("told", "chance: right"): (1.28, 2.22, 5.74),
}


def errors_from(references, scenarios, table):
    """How many Monte Carlo errors each figure is from its reference."""
    table = table.set_index([table.columns[0], "method", "measure"])
    return pd.Series(
        {
            (scenario, *key): (table["mean"][scenario, *key] - figure)
            / table["mcse"][scenario, *key]
            for key, figures in references.items()
            for scenario, figure in zip(scenarios, figures, strict=True)
            if figure is not None
        }
    )


def only(monkeypatch, module, keep):
    monkeypatch.setattr(module, "STUDY", Study(list(filter(keep, module.STUDY.arms)), 2))


@pytest.mark.slow
def test_the_sites_study_reproduces_the_reference(monkeypatch):
    only(monkeypatch, sites, lambda arm: arm.score is not sites.posterior)
    table = run_study("sites", replicates=400, workers=1).table
    assert errors_from(SITES, SDS, table).abs().max(skipna=False) < 4


@pytest.mark.slow
def test_the_centres_study_reproduces_the_reference(monkeypatch):
    only(monkeypatch, centres, lambda arm: arm.score is not centres.default)
    table = run_study("centres", replicates=150, workers=1).table
    assert errors_from(CENTRES, SHAPES, table).abs().max(skipna=False) < 4


def test_the_centres_study_scores_the_flags_that_a_user_would_get():
    seed = np.random.SeedSequence(0)
    league = er.simulate_league(shape="steepening", seed=seed)
    flagged = er.fit_league(league.table, best="high").flag(bottom=10, cap=1).names
    right = league.truth.nsmallest(10).index.intersection(flagged)
    scores = centres.default(seed, "steepening")
    # The study counts draws, so a chance near a half can fall on the other side.
    assert scores["default", "chance: named"] == pytest.approx(len(flagged), abs=1)
    assert scores["default", "chance: right"] == pytest.approx(len(right), abs=1)


def test_posterior_rank_intervals_cover_the_truth():
    scores = pd.DataFrame(sites.posterior(np.random.SeedSequence(n), sd=0.3) for n in range(4))
    assert scores["default", "90% rank intervals cover, %"].mean() == pytest.approx(92, abs=5)


@pytest.mark.slow
def test_a_changing_spread_mends_the_intervals_of_small_units(monkeypatch):
    only(monkeypatch, spreads, lambda arm: arm.scenario == {"shape": "level", "widening": 2})
    table = run_study("spreads", replicates=25, workers=1).table.set_index(["method", "measure"])
    cover = table["mean"].xs("90% intervals cover, small, %", level="measure")
    for method in ("empirical", "default"):
        gain = cover[f"{method}: size"] - cover[f"{method}: constant"]
        assert cover[f"{method}: change"] == pytest.approx(gain)
        assert gain > 10
    assert set(table["replicates"]) == {25, 5}


@pytest.fixture(scope="module")
def alone():
    return run_study("centres", replicates=3, workers=1).table


@pytest.mark.slow
def test_results_do_not_depend_on_the_workers(alone):
    pd.testing.assert_frame_equal(run_study("centres", replicates=3, workers=2).table, alone)
    with ThreadPoolExecutor(3) as threads:
        table = run_study("centres", replicates=3, executor=threads).table
        assert threads.submit(int).result() == 0  # it is the user's to shut down
    pd.testing.assert_frame_equal(table, alone)
    assert not run_study("centres", replicates=3, workers=1, seed=1).table.equals(alone)


def test_a_study_runs_on_a_dask_cluster(alone):
    from distributed import Client, LocalCluster

    local = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_port": 0}
    with LocalCluster(n_workers=1, **local) as cluster, Client(cluster) as client:
        table = run_study("centres", replicates=3, executor=client.get_executor()).table
    pd.testing.assert_frame_equal(table, alone)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("weather", {}, "Choose from sites"),
        ("sites", {"replicates": 1}, "from 2 up"),
        ("sites", {"replicates": 10**9}, "at most"),
        ("sites", {"workers": 0}, "from 1 up"),
        ("sites", {"seed": -1}, "from 0 up"),
    ],
)
def test_bad_requests_are_refused(name, options, message):
    with pytest.raises(InputError, match=message):
        run_study(name, **options)
