"""Models of the user's own."""

from copy import copy
from dataclasses import replace

import numpy as np
import pytest

import ermodel as er
from ermodel.families.imports import pm
from ermodel.sampling.extension import converge

VOTES = er.simulate_call(6, 4, 3, seed=1).table


def simple(votes):
    with pm.Model(coords={"proposal": votes["proposal"].cat.categories}) as model:
        theta = pm.Normal("theta", 3.5, 1, dims="proposal")
        pm.Normal(
            "grade", theta[votes["proposal"].cat.codes.to_numpy()], 1, observed=votes["grade"]
        )
    return model


@pytest.mark.slow
def test_a_function_is_ranked_extended_and_decided_like_any_model(tmp_path):
    ranking = er.fit_panel(VOTES, best="low", model=simple, draws=40)
    upward = (7 - VOTES["grade"]).groupby(VOTES["proposal"])
    exact = (3.5 + upward.sum()) / (1 + upward.size())
    assert np.allclose(ranking.table.set_index("proposal")["effect"][exact.index], exact, atol=0.08)
    assert [r.action for r in ranking.diagnostics.rounds][:2] == ["start", "extend"]
    assert ranking.fund(2, cap=2000).table["chance"].sum() == pytest.approx(2)

    sampler = copy(ranking.posterior.plan.sampler)  # the same compiled code repeats its draws
    sampler.settings = replace(ranking.settings, max_draws=40)
    first = converge(sampler).run.values["theta"]
    assert np.array_equal(ranking.idata["posterior"]["theta"][:, :40], -first)  # low is best

    ranking.save(tmp_path / "own.nc")
    loaded = er.load(tmp_path / "own.nc")
    assert loaded.model is None
    assert loaded.fund(2).draws == ranking.diagnostics.chains * ranking.diagnostics.draws


def without_theta(votes):
    with pm.Model() as model:
        pm.Normal("quality", shape=6)
    return model


def out_of_order(votes):
    with pm.Model(coords={"proposal": votes["proposal"].cat.categories[::-1]}) as model:
        pm.Normal("theta", dims="proposal")
    return model


def impossible(votes):
    with pm.Model() as model:
        pm.Potential("never", pm.math.log(-1 - pm.Normal("theta", shape=6) ** 2))
    return model


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (impossible, "cannot be computed at any starting point"),
        (without_theta, "needs a variable 'theta'"),
        (out_of_order, "in that order"),
        (lambda votes: 3, "must return a pymc.Model"),
        (lambda votes: votes["nothing"], "raised KeyError"),
        ("missing.py", "Cannot run missing.py"),
    ],
)
def test_a_model_that_cannot_be_ranked_is_refused(model, message):
    with pytest.raises(er.InputError, match=message):
        er.fit_panel(VOTES, best="high", model=model)


def test_options_that_the_model_would_ignore_are_refused():
    with pytest.raises(er.InputError, match="states its own"):
        er.fit_panel(VOTES, best="high", model=simple, likelihood="ordinal")
