"""Simulated patients, of whom the sicker go to the better hospitals."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from ermodel.errors import InputError
from ermodel.studies.simulated import Simulated, numbered

LEVEL, SPREAD = -2.5, 0.35  # the log odds of death for an average patient, and their SD
REFERRAL = 0.5  # the SD of the hospitals' mean severity, in units of the SD within them
LINK = 0.7  # the correlation of that mean with quality


@dataclass(frozen=True, eq=False)
class Patients(Simulated):
    coefficients: dict[str, float]  # in the log odds of death
    rates: "pd.Series[float]"  # each hospital's death rate, had it treated all the patients


def simulate_patients(
    hospitals: int = 50,
    patients: int = 10_000,
    columns: int = 3,
    seed: int | np.random.SeedSequence = 0,
) -> Patients:
    """A row for each patient: `hospital`, `died`, and so many `columns` that bear on the risk.

    Those are `severity`, `age` and `male`, and then further ones, numeric and binary in turn.
    """
    if not (2 <= hospitals <= patients and columns >= 3):
        raise InputError("A table of patients needs 2 <= hospitals <= patients, and 3 columns.")
    rng, names = np.random.default_rng(seed), numbered("H", hospitals)
    quality, weight = rng.normal(size=hospitals), rng.lognormal(0, 0.7, hospitals)
    unit = rng.choice(hospitals, patients, p=weight / weight.sum())
    referral = LINK * quality + np.sqrt(1 - LINK**2) * rng.normal(size=hospitals)
    terms = {
        "severity": (0.8, rng.normal(REFERRAL * referral[unit]).round(2)),
        "age": (0.03, rng.normal(rng.normal(65, 3, hospitals)[unit], 12).round()),
        "male": (0.3, 1.0 * (rng.random(patients) < 0.5)),
    }
    for number in range(len(terms), columns):
        values = rng.normal(size=patients)
        terms[f"x{number + 1}"] = 0.2, values.round(3) if number % 2 else 1.0 * (values > 0.8)
    own = LEVEL + sum(slope * (values - values.mean()) for slope, values in terms.values())
    died = rng.random(patients) < expit(own - SPREAD * quality[unit])
    table = {"hospital": names[unit], "died": 1 * died, **{n: v for n, (_, v) in terms.items()}}
    some = np.asarray(own)[:20_000]
    return Patients(
        pd.DataFrame(table),
        pd.Series(SPREAD * quality, names),
        {name: slope for name, (slope, _) in terms.items()},
        pd.Series([expit(some - SPREAD * each).mean() for each in quality], names),
    )
