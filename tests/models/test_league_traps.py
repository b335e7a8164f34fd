"""Tables on which a league model could be wrong with no sign of it."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ermodel as er


def fit(centre="auto", **columns):
    table = pd.DataFrame(columns)
    table.insert(0, "unit", [f"h{i}" for i in range(len(table))])
    return er.fit_league(table, best="low", centre=centre, **{name: name for name in columns})


@pytest.mark.parametrize("far", [3.7, 3.9, 4.2])
def test_both_peaks_of_the_spread_get_their_weight(far):
    y = np.r_[0.05 * np.linspace(-1, 1, 12), far * np.array([-1, 1, -0.8, 0.8, -1.2, 1.2])]
    se = np.repeat([0.05, 1.0], [12, 6])
    ranking = fit(estimate=y, se=se)

    scale = ranking.posterior.model.marginals["constant"].scale
    taus = np.geomspace(1e-4, 20, 600)
    covariances = (np.diag(se**2 + tau**2) + (5 * scale) ** 2 for tau in taus)
    exact = np.array([stats.multivariate_normal.pdf(y, cov=own) for own in covariances])
    exact *= taus * stats.norm.pdf(taus, 0, scale)
    wide = float((ranking.idata["posterior"]["tau"] > 0.2).mean())
    assert wide == pytest.approx(exact[taus > 0.2].sum() / exact.sum(), abs=0.04)


def test_a_lone_tiny_hospital_is_pooled_and_not_flagged():
    rng = np.random.default_rng(0)
    size = rng.integers(200, 2000, 59)
    events = rng.binomial(size, 0.047 * np.exp(rng.normal(0, 0.25, 59)))
    columns = {"events": np.r_[events, 1], "size": np.r_[size, 5]}
    flags = fit(**columns).flag(bottom=6, cap=5000)
    assert "h59" not in flags.names
    assert flags.table.set_index("unit").loc["h59", "estimate"] < 0.08
    assert "too far from the rest" in repr(flags)
    assert "too far from the rest" not in repr(fit(events=events, size=size))


def test_an_estimate_lies_within_its_interval():
    table = fit(events=np.zeros(12, dtype=int), size=np.geomspace(1, 1e6, 12).round()).table
    assert table["estimate"].between(table["estimate_low"], table["estimate_high"]).all()
