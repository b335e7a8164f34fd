"""The extension loop and the diagnostics behind it."""

import numpy as np
import pytest

import ermodel as er
from ermodel.sampling.diagnostics import diagnose
from ermodel.sampling.extension import converge
from ermodel.sampling.sampler import Run, Sampler
from ermodel.sampling.settings import Settings

VOTES = er.simulate_call(12, 5, 4).table


def fit(**options):
    published = {} if "model" in options else {"leniency": "fixed"}
    return er.fit_panel(VOTES, best="high", **published, **options)


def test_an_extension_keeps_the_earlier_draws_and_records_each_round():
    short, extended = fit(draws=50, max_draws=50), fit(draws=50)
    rounds = extended.diagnostics.rounds
    assert [r.action for r in rounds] == ["start"] + ["extend"] * (len(rounds) - 1)
    assert [r.draws for r in rounds] == [50 * 2**n for n in range(len(rounds))]
    assert [bool(r.problems) for r in rounds] == [True] * (len(rounds) - 1) + [False]
    assert len(rounds) > 1
    earlier, later = (ranking.idata["posterior"]["s"].to_numpy() for ranking in (short, extended))
    assert np.array_equal(later[:, :50], earlier)


def test_the_threshold_drives_extension_up_to_the_cap():
    diagnostics = fit(rhat_threshold=1.0, max_draws=2500, chains=6).diagnostics
    assert [r.draws for r in diagnostics.rounds] == [1000, 2000, 2500]
    assert diagnostics.chains == 6
    assert "R-hat" in diagnostics.problems[0]


def test_an_unconverged_fit_can_be_inspected_but_gives_no_decision():
    ranking = fit(max_draws=20)
    assert not ranking.diagnostics.converged
    assert len(ranking.table) == 12
    with pytest.raises(er.NotConvergedError, match="allow_unconverged"):
        ranking.fund(3)


def test_a_decision_that_the_user_insists_on_says_so_everywhere():
    late = fit(max_draws=20).fund(3, cap=500, allow_unconverged=True)
    early = fit(max_draws=20, allow_unconverged=True).fund(3, cap=500)
    for decision in (late, early):
        assert "NOT CONVERGED" in repr(decision)
        assert not decision.table["converged"].any()


def test_chains_start_where_they_are_told_to():
    starts = [{"s": s, "tau_proposal": 0.9} for s in (0.6, 0.7, 0.8, 0.9)]
    sampler = fit(initial_values=starts, tune=0).posterior.plan.sampler
    points = sampler.start(np.random.default_rng(0))["points"]
    assert np.allclose(sampler._importance.density.values(points)["s"], [0.6, 0.7, 0.8, 0.9])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"initial_values": {"theta": 1}}, "samples tau_proposal, s"),
        ({"initial_values": {"s": 99}}, "not a value that s can take"),
        ({"initial_values": [{"s": 1}]}, "each of the 4 chains"),
        ({"chians": 4}, "The nearest is 'chains'"),
        ({"chains": 1}, "chains must be"),
        ({"seed": -1}, "seed must be"),
        ({"draws": 10.5}, "draws must be"),
        ({"rhat_threshold": 0.9}, "rhat_threshold must be"),
        ({"sampler": "gibbs"}, "auto, nuts"),
    ],
)
def test_unusable_settings_are_refused(options, message):
    with pytest.raises(er.InputError, match=message):
        fit(**options)


def problems(**values):
    return diagnose(Run(values, {}, {}), "start", Settings()).problems


def test_a_constant_is_no_failure_but_a_stuck_chain_is():
    noise = np.random.default_rng(0).normal(size=(4, 500))
    assert problems(x=noise, constant=np.ones((4, 500))) == ()
    assert "never moved" in problems(x=np.vstack([noise[:3], np.zeros(500)]))[0]
    assert "never moved" in problems(x=np.zeros((4, 500)))[0]
    assert "R-hat of x" in problems(x=noise + np.arange(4)[:, None], y=noise)[0]


class Diverging(Sampler):
    """Diverges until it is careful enough; its draws are centred on its level of care."""

    name = "diverging"

    def __init__(self, needed):
        super().__init__(Settings())
        self.needed = needed

    def start(self, rng):
        return {"care": 0}

    def more_careful(self, state):
        return {"care": state["care"] + 1} if state["care"] < 2 else None

    def run(self, state, draws, rng, tick):
        diverging = (rng.random((4, draws)) < 0.05) & (state["care"] < self.needed)
        return Run({"x": rng.normal(state["care"], 1, (4, draws))}, {"diverging": diverging}, state)


def test_divergences_lead_to_a_careful_rerun_that_replaces_the_draws():
    chains = converge(Diverging(needed=1))
    assert [r.action for r in chains.diagnostics.rounds] == ["start", "rerun"]
    assert chains.diagnostics.converged
    assert chains.run.values["x"].mean() == pytest.approx(1, abs=0.1)


def test_divergences_that_no_care_removes_are_a_failure():
    diagnostics = converge(Diverging(needed=9)).diagnostics
    assert [r.action for r in diagnostics.rounds] == ["start", "rerun", "rerun"]
    assert "diverged" in diagnostics.problems[0]


def test_a_fast_sampler_that_cannot_mix_gives_way_to_nuts(monkeypatch):
    def sticky(log_weights, rng):
        return np.arange(len(log_weights) - 1) // 2000

    class Independent(Diverging):
        name = "nuts"

        def __init__(self, model, settings, traps):
            super().__init__(needed=0)

    monkeypatch.setattr("ermodel.sampling.metropolis._walk", sticky)
    monkeypatch.setattr("ermodel.sampling.plan.Nuts", Independent)
    diagnostics = fit().diagnostics
    assert [r.draws for r in diagnostics.rounds] == [1000, 2000, 4000, 8000, 1000]
    assert (diagnostics.sampler, diagnostics.converged) == ("nuts", True)
    assert diagnostics.reason == "the fast sampler mixed too slowly"


def two_peaks(votes):
    """The peak at x = -30 is the higher, but so narrow that it holds e^-100 of the probability."""
    from ermodel.families.imports import pm

    with pm.Model() as model:
        x = pm.Flat("x")
        pm.Normal("theta", 0, pm.math.where(x < 0, 1e-5, 1), shape=votes["proposal"].nunique())
        pm.Potential("peaks", -((abs(x) - 30) ** 2) / 2 - 100 * (x < 0))
    return model


@pytest.mark.parametrize("known_to_trap", [False, True])
@pytest.mark.slow
def test_a_chain_is_moved_off_a_negligible_peak_only_in_a_known_model(monkeypatch, known_to_trap):
    monkeypatch.setattr("ermodel.families.own.Own.traps", known_to_trap)
    starts = [{"x": x, "theta": np.zeros(12)} for x in (30, 29, 31, -30)]
    ranking = fit(model=two_peaks, initial_values=starts, max_draws=1000)
    assert ranking.diagnostics.converged == known_to_trap
    assert ("trapped chain" in str(ranking.diagnostics)) == known_to_trap
    assert (ranking.idata["posterior"]["x"].min() > 0) == known_to_trap
