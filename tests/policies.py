"""A call with the columns that a funder's policy speaks of."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from ermodel.api.panel import fit_panel
from ermodel.studies.call import simulate_call
from tests.calls import posterior

READING = {"best": "high", "criteria": "Impact=0.5,Method=0.5", "scale": "1-6"}


def reviews(panels=1):
    table = simulate_call(24, assessors=6, votes=3, panels=panels, seed=5).table
    shift = np.random.default_rng(0).integers(-1, 2, len(table))
    method = (table["grade"] + shift).clip(1, 6)
    return table.rename(columns={"grade": "Impact"}).assign(Method=method)


def applicants():
    rng = np.random.default_rng(1)
    columns = {
        "proposal": reviews()["proposal"].unique(),
        "institution": rng.choice(["Aare", "Birs", "Doubs", "Emme", "Inn", "Thur"], 24),
        "field": rng.choice(["life", "maths", "social"], 24),
        "career": rng.choice(["early", "mid", "senior"], 24),
        "ethics": np.where(np.arange(24) % 11 == 3, "no", "yes"),
        "years": rng.integers(1, 20, 24),
    }
    return pd.DataFrame(columns)


@cache
def call(panels=1, **options):
    return fit_panel(reviews(panels), info=applicants(), quiet=True, **READING, **options)


def lined_up(**columns):
    """Proposals a, b, c... that are clearly in this order, but for those with equal `grade`."""
    size = len(next(iter(columns.values())))
    ranking = posterior(list(columns.pop("grade", range(size, 0, -1))), sd=0.01, draws=500)
    return with_info(ranking, **columns)


def with_info(ranking, **columns):
    info = pd.DataFrame({name: list(map(str, own)) for name, own in columns.items()})
    units = replace(ranking.data.units, info=info)
    return replace(ranking, data=replace(ranking.data, units=units))
