"""The fast forms against NUTS on the same model, and against the textbook models in `models/`."""

from pathlib import Path

import arviz_stats
import numpy as np
import pandas as pd
import pytest

import ermodel as er
from tests.panels import by_label

TEXTBOOK = Path(__file__).parents[2] / "models"
PUBLISHED = {"best": "high", "leniency": "fixed"}


def votes(**options):
    return er.simulate_call(14, 6, 5, proposal_sd=1.1, seed=5, **options).table


def assert_agree(one, other, spreads=()):
    assert one.diagnostics.converged
    assert other.diagnostics.converged
    a, b = by_label(one), by_label(other)
    assert ((a["er"] - b["er"]).abs() <= 4.5 * np.hypot(a["er_mcse"], b["er_mcse"]) + 1e-3).all()
    for name in spreads:
        draws = [fit.idata["posterior"][name] for fit in (one, other)]
        error = np.hypot(*(float(arviz_stats.mcse(each)) for each in draws))
        assert abs(float(draws[0].mean() - draws[1].mean())) <= 4.5 * error


@pytest.mark.filterwarnings("ignore:Estimated shape parameter of Pareto")
@pytest.mark.slow
def test_the_fast_path_nuts_and_the_textbook_model_agree():
    fast = er.fit_panel(votes(), **PUBLISHED)
    nuts = er.fit_panel(votes(), **PUBLISHED, sampler="nuts", initial_values={"s": 2.5})
    textbook = er.fit_panel(votes(), best="high", model=TEXTBOOK / "panel.py")
    assert [fit.diagnostics.sampler for fit in (fast, nuts)] == ["metropolis", "nuts"]
    assert fast.model.named_vars.keys() == nuts.model.named_vars.keys()
    assert_agree(fast, nuts, ["tau_proposal", "s"])
    assert_agree(fast, textbook, ["tau_proposal", "sigma", "tau_assessor"])

    ours, theirs = (arviz_stats.loo(fit.predictive(250)).elpd for fit in (fast, textbook))
    assert ours == pytest.approx(theirs, abs=1)
    predicted = [fit.predictive(250)["posterior_predictive"]["grade"] for fit in (fast, textbook)]
    assert float(predicted[0].std()) == pytest.approx(float(predicted[1].std()), rel=0.03)


@pytest.mark.slow
def test_both_ordinal_forms_agree_with_the_textbook_model():
    grid = er.fit_panel(votes(), **PUBLISHED, likelihood="ordinal")
    nuts = er.fit_panel(votes(), **PUBLISHED, likelihood="ordinal", sampler="nuts")
    textbook = er.fit_panel(votes(), best="high", model=TEXTBOOK / "panel_ordinal.py")
    assert [fit.diagnostics.sampler for fit in (grid, nuts)] == ["metropolis", "nuts"]
    assert_agree(grid, nuts, ["tau_proposal", "s"])
    assert_agree(grid, textbook, ["tau_proposal"])


@pytest.mark.slow
def test_heterogeneous_residuals_agree_with_the_textbook_model():
    table = votes(whole_grades=False).assign(grade=lambda t: t["grade"].clip(1, 6))
    options = {"best": "high", "scale": "1-6"}
    ours = er.fit_panel(table, residuals="heterogeneous", leniency="fixed", **options)
    textbook = er.fit_panel(table, model=TEXTBOOK / "panel_heterogeneous.py", **options)
    assert_agree(ours, textbook, ["tau_proposal", "tau_omega"])


@pytest.mark.slow
def test_the_default_agrees_with_the_textbook_model():
    ours = er.fit_panel(votes(), best="high")
    textbook = er.fit_panel(votes(), best="high", model=TEXTBOOK / "panel_learned.py")
    assert_agree(ours, textbook, ["tau_proposal", "tau_assessor", "sigma"])


@pytest.mark.slow
def test_repeated_votes_agree_with_the_textbook_model():
    again = votes().sample(30, random_state=0)
    again["grade"] = (again["grade"] + np.resize([0, 1, 0, -1], 30)).clip(1, 6)
    table, options = pd.concat([votes(), again]), {"best": "high", "repeated_votes": True}
    ours = er.fit_panel(table, leniency="fixed", **options)
    textbook = er.fit_panel(table, model=TEXTBOOK / "panel_repeated.py", **options)
    assert_agree(ours, textbook, ["tau_proposal", "tau_assessor", "sigma"])


@pytest.mark.slow
def test_the_default_with_heterogeneous_residuals_agrees_with_the_textbook_model():
    ours = er.fit_panel(votes(), best="high", residuals="heterogeneous")
    textbook = er.fit_panel(votes(), best="high", model=TEXTBOOK / "panel_learned_heterogeneous.py")
    assert_agree(ours, textbook, ["tau_proposal", "tau_assessor", "tau_omega"])
