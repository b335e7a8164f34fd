import numpy as np
import pytest

from ermodel.checks.draws import leniency, posterior_rankability
from ermodel.families.draws import Draws
from ermodel.ranks.rounds import Chunk


@pytest.mark.parametrize("tau", [0.3, 1, 4])
def test_rankability_from_draws_is_the_closed_form_whatever_the_unit_and_level(tau):
    rng = np.random.default_rng(0)
    noise = rng.uniform(0.2, 2, 3000) ** 2
    kept = tau**2 / (tau**2 + noise)
    raw = rng.normal(0, np.sqrt(tau**2 + noise))
    draws = rng.normal(kept * raw, np.sqrt(kept * noise), (600, 3000))
    moved = draws * rng.uniform(1, 5, (600, 1)) + rng.normal(0, 9, (600, 1))
    expected = tau**2 / (tau**2 + np.median(noise))
    chunks = [Chunk(Draws(part)) for part in np.split(moved, 3)]
    assert posterior_rankability(chunks) == pytest.approx(expected, abs=0.02)


def test_the_assessors_common_level_does_not_widen_their_intervals():
    level = np.random.default_rng(0).normal(0, 3, (500, 1))
    found = leniency([level + np.array([2, 0, 1])])
    assert found.pop("sd") == pytest.approx(0, abs=1e-5)
    for column in found.values():
        assert column == pytest.approx([1, -1, 0], abs=1e-5)
