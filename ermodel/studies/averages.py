"""What the panel model gains over plain averages, as assessors differ more and overlap less."""

import numpy as np
import pandas as pd

from ermodel.arrays import Floats
from ermodel.families.base import Model
from ermodel.families.panel.spec import PanelSpec
from ermodel.ranks.rounds import pooled
from ermodel.ranks.spans import average_ranks
from ermodel.reading import read_votes
from ermodel.sampling.importance import Importance
from ermodel.studies.call import simulate_call
from ermodel.studies.scoring import among_top
from ermodel.studies.study import Arm, Scores, Study, beside
from ermodel.tables import Votes

PROPOSALS, VOTES, PLACES, NODES = 100, 3, 25, 64
PROPOSAL_SD, NOISE_SD = 0.7, 0.75
# Assessors in a team, and teams. A team reads its own share of the proposals.
READERS = {"3 of 3": (3, 1), "3 of 30": (30, 1), "3 of 100": (100, 1), "10 teams of 3": (3, 10)}
MODELS = {"default model": PanelSpec(), "published model": PanelSpec(leniency="fixed")}


def wrongly_funded(seed: np.random.SeedSequence, readers: str, leniency_sd: float) -> Scores:
    assessors, teams = READERS[readers]
    call = simulate_call(
        PROPOSALS,
        assessors,
        VOTES,
        panels=teams,
        proposal_sd=PROPOSAL_SD,
        leniency_sd=leniency_sd,
        noise_sd=NOISE_SD,
        panel_sd=0,
        seed=seed,
    )
    votes = read_votes(call.table[["proposal", "assessor", "grade"]], best="high", scale="1-6")
    return against_averages(votes, call.truth, MODELS, beside(seed))


def against_averages(
    votes: Votes,
    quality: "pd.Series[float]",
    models: dict[str, PanelSpec],
    rng: np.random.Generator,
) -> Scores:
    """The errors of plain averages, and of each model's expected ranks."""
    truth = quality[votes.units.names].to_numpy()
    plain = _errors(PanelSpec().columns(votes)["raw"], truth)
    scores = {("averages", measure): value for measure, value in plain.items()}
    for method, spec in models.items():
        own = _errors(-_expected_ranks(spec.build(votes), rng), truth)
        own["fewer than averages"] = plain["wrongly funded"] - own["wrongly funded"]
        scores |= {(method, measure): value for measure, value in own.items()}
    return scores


def _expected_ranks(model: Model, rng: np.random.Generator) -> Floats:
    """At a few nodes and with no chains, which is precise enough to score and far quicker."""
    spreads, weights = Importance(lambda: model.pymc, model.batch).even_points(NODES, [rng])
    each = [node.expected_ranks() for node in model.joint(spreads)]
    return pooled(np.average(each, axis=0, weights=weights), model.classes)


def _errors(merit: Floats, truth: Floats) -> dict[str, float]:
    """If the best by `merit` are funded, with no lottery but among exact ties."""
    right = among_top(merit, PLACES) @ among_top(truth, PLACES)
    gaps = average_ranks(merit) - average_ranks(truth)
    return {"wrongly funded": PLACES - float(right), "ranks off": np.abs(gaps).mean()}


STUDY = Study(
    [
        Arm(wrongly_funded, {"readers": readers, "leniency_sd": leniency_sd})
        for readers in READERS
        for leniency_sd in (0.15, 0.5, 1.0)
    ],
    replicates=80,
)
