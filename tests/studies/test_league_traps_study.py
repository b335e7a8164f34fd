"""The league scenarios of the traps study."""

import numpy as np
import pandas as pd
import pytest

from ermodel.reading import read_league
from ermodel.studies import league_traps


@pytest.mark.parametrize("name", league_traps.EQUAL)
def test_the_equal_tables_differ_by_chance_alone(name):
    scores = []
    for seed in range(20):
        data = read_league(league_traps.EQUAL[name](np.random.default_rng(seed)), best="low")
        if data.se is not None:
            scores.append(data.observed / data.se)
        else:
            out_of = data.size if data.expected is None else data.expected
            due = out_of * data.observed.sum() / out_of.sum()
            scores.append((data.observed - due) / np.sqrt(due + 1e-9))
    assert 0.4 < np.mean(np.square(np.concatenate(scores))) < 1.25


def test_a_replicate_scores_the_flags_against_the_truth():
    scores = league_traps.unequal(np.random.SeedSequence(0), "one gross outlier")
    assert list(scores.values()) == [100, 0]


@pytest.mark.slow
def test_the_default_is_calibrated_on_its_own_priors():
    seeds = np.random.SeedSequence(0).spawn(40)
    scores = pd.DataFrame([league_traps.calibrated(seed, "") for seed in seeds])
    assert (np.abs(scores.mean() - [50, 90, 0]) < 3 * scores.sem()).all(), scores.mean()
