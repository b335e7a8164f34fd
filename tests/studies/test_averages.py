import numpy as np
import pandas as pd
import pytest

from ermodel.api.panel import fit_panel
from ermodel.studies.averages import wrongly_funded


def mean_scores(readers, leniency_sd, replicates):
    seeds = np.random.SeedSequence(0).spawn(replicates)
    return pd.DataFrame([wrongly_funded(seed, readers, leniency_sd) for seed in seeds]).mean()


@pytest.mark.slow
def test_the_model_gains_where_assessors_differ_and_overlap_in_part():
    scores = mean_scores("3 of 30", 1.0, 3)
    for model in ("default model", "published model"):
        assert scores[model, "ranks off"] < scores["averages", "ranks off"] - 1


def test_the_model_gains_nothing_where_everybody_reads_everything():
    scores = mean_scores("3 of 3", 1.0, 1)
    assert scores["default model", "ranks off"] == scores["averages", "ranks off"]
    assert scores["default model", "fewer than averages"] == pytest.approx(0)


@pytest.mark.slow
def test_the_model_gains_nothing_on_real_votes_from_assessors_who_agree(shared):
    """Two votes a proposal predict the others as well by their average as by the model."""
    votes = pd.read_csv(shared / "data" / "snsf_mint_2020.csv")
    votes["grade"] = votes["grade"].map({"A": 6, "AB": 5, "B": 4, "BC": 3, "C": 2, "D": 1})
    votes = votes.dropna(subset="grade").sample(frac=1, random_state=0)
    kept = votes.groupby("proposal").cumcount() < 2
    held_out = votes[~kept].groupby("proposal")["grade"].mean()
    fit = fit_panel(votes[kept], best="high", separate_panels=True, quiet=True)
    table = fit.table.set_index("proposal").assign(held_out=held_out)
    each = table.groupby("panel")[["raw", "effect", "held_out"]].corr()["held_out"]
    averages, model = each.groupby(level=1).mean()[["raw", "effect"]]
    assert averages == pytest.approx(0.941, abs=0.015)
    assert model == pytest.approx(averages, abs=0.01)
