"""A simulated grant call."""

import numpy as np
import pandas as pd

from ermodel.errors import InputError
from ermodel.studies.simulated import Simulated, numbered


def simulate_call(
    proposals: int = 40,
    assessors: int = 9,
    votes: int = 5,
    *,
    panels: int = 1,
    proposal_sd: float = 0.9,
    leniency_sd: float = 0.4,
    noise_sd: float = 0.7,
    panel_sd: float = 0.3,
    whole_grades: bool = True,
    seed: int | np.random.SeedSequence = 0,
) -> Simulated:
    """Grades from 1 to 6, high is best, with the `amount` that each proposal asks for.

    Each panel has `assessors` of its own, and `votes` of them, chosen at random, read each of its
    share of the proposals. Without `whole_grades`, grades are neither rounded nor kept to 1..6.
    """
    if not (1 <= votes <= assessors and 1 <= panels <= proposals):
        raise InputError("A call needs 1 <= votes <= assessors and 1 <= panels <= proposals.")
    rng = np.random.default_rng(seed)
    quality = rng.normal(0, proposal_sd, proposals)
    leniency = rng.normal(0, leniency_sd, assessors * panels)
    generosity = rng.normal(0, panel_sd if panels > 1 else 0, panels)

    proposal = np.repeat(np.arange(proposals), votes)
    panel = proposal % panels
    readers = [rng.choice(assessors, votes, replace=False) for _ in range(proposals)]
    assessor = np.sort(readers, axis=1).ravel() + assessors * panel
    grade = rng.normal(3.5 + quality[proposal] + leniency[assessor] + generosity[panel], noise_sd)

    labels = numbered("P", proposals)
    table = pd.DataFrame(
        {
            "panel": numbered("Panel ", panels)[panel],
            "proposal": labels[proposal],
            "assessor": numbered("A", assessors * panels)[assessor],
            "grade": np.rint(grade).clip(1, 6).astype(int) if whole_grades else grade,
            "amount": 10_000 * rng.integers(10, 51, proposals)[proposal],
        }
    )
    truth = pd.Series(quality, index=pd.Index(labels, name="proposal"), name="truth")
    return Simulated(table if panels > 1 else table.drop(columns="panel"), truth)
