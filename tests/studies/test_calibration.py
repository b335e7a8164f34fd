from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ermodel.studies import calibration
from ermodel.studies.calibration import TENTHS, coverage, from_priors, score, with_uniformity
from ermodel.studies.run import run_study

ALARM = 0.001  # for each of a dozen tests


@pytest.mark.parametrize(
    ("model", "tests", "arms"),
    [
        ("default", 3, 1),
        pytest.param("learned", 15, 2, marks=pytest.mark.slow),
        pytest.param("published", 15, 2, marks=pytest.mark.slow),
    ],
)
@pytest.mark.slow
def test_a_slice_of_the_study_is_calibrated(monkeypatch, model, tests, arms):
    wanted = {"model": model, "likelihood": "normal"}
    normal = [arm for arm in calibration.STUDY.arms if wanted.items() <= arm.scenario.items()]
    monkeypatch.setattr(calibration, "STUDY", replace(calibration.STUDY, arms=normal))
    table = run_study("calibration", replicates=40, workers=1, quiet=True).table
    p = table.query("measure == 'uniformity, p'")["mean"]
    assert (len(p), p.min() > ALARM) == (tests, True)
    shares = table.query("measure == 'covers, ends in part, %'")
    stated = shares["method"].str[:2].astype(int)
    assert list((shares["mean"] - stated).abs() < 4 * shares["mcse"]) == [True] * 2 * arms


@pytest.mark.slow
def test_a_slice_of_the_ordinal_study_covers_the_true_ranks():
    """Ordinal fits are dear, so this catches only gross faults."""
    seeds = np.random.SeedSequence(0).spawn(4)
    scores = pd.DataFrame(
        [calibration.calibrate(seed, "published", "ordinal", 1) for seed in seeds]
    ).mean()
    assert scores["fit", "converged, %"] == 100
    assert scores["50% ranks", "covers, ends in part, %"] == pytest.approx(50, abs=20)
    assert scores["90% ranks", "covers, ends in part, %"] == pytest.approx(90, abs=12)


@pytest.mark.slow
def test_a_fit_with_the_wrong_priors_fails():
    rng, tenths = np.random.default_rng(0), np.zeros(10)
    for _ in range(12):
        call = from_priors(rng, "normal")
        priors = call.options["priors"] | {"tau_proposal": 0.2}
        scores = score(replace(call, options=call.options | {"priors": priors}), rng)
        tenths += [scores["top - bottom", tenth] / 12 for tenth in TENTHS]
    means = pd.DataFrame({"method": "x", "measure": TENTHS, "mean": tenths, "replicates": 12})
    assert with_uniformity(means)["mean"].iloc[-1] < ALARM


def test_uniformity_is_pearson_s_test():
    counts = np.array([14, 6, 9, 12, 10, 7, 13, 8, 5, 16]) * 2
    means = pd.DataFrame({"method": "x", "measure": TENTHS, "mean": counts / 2, "replicates": 200})
    assert with_uniformity(means)["mean"].iloc[-1] == pytest.approx(stats.chisquare(counts).pvalue)


def test_whole_ranks_cover_more_than_stated_and_ends_in_part_cover_exactly():
    """Ten units in no order at all: the 50% interval is ranks 3 to 8."""
    at_most, ends = np.tile(np.linspace(0, 1, 11), (10, 1)), (np.full(10, 3), np.full(10, 8))
    found = coverage(at_most, ends, np.arange(1, 11), 0.25)
    assert list(found.values()) == pytest.approx([50, 60, 60, 0, 6])


def test_ordinal_calls_use_every_grade_and_every_assessor():
    rng = np.random.default_rng(0)
    for _ in range(20):
        votes = from_priors(rng, "ordinal").votes
        assert set(votes["grade"]) == {1, 2, 3, 4}
        assert votes["assessor"].nunique() == 4
