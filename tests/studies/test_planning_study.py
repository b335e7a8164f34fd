import numpy as np
import pandas as pd
import pytest

from ermodel.studies.planning import PLANNED, one_call


@pytest.mark.slow
def test_rounds_beat_the_same_reviews_spread_evenly_as_forecast():
    seeds = np.random.SeedSequence(0).spawn(2)
    scores = pd.DataFrame([one_call(seed, 0.9, 0.7) for seed in seeds]).mean()
    for share in ("10% funded", "30% funded"):
        planned, even = (scores[m, f"{share}: expected wrong awards"] for m in (PLANNED, "4 each"))
        assert planned < 0.9 * even
        # One call's figure has an SD of about a sixth of its mean.
        assert planned == pytest.approx(
            scores[PLANNED, f"{share}: forecast wrong awards"], rel=0.35
        )
        assert scores[PLANNED, f"{share}: 90% rank intervals cover, %"] == pytest.approx(90, abs=5)
