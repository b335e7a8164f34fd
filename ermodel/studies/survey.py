"""A simulated survey."""

import numpy as np
import pandas as pd

from ermodel.errors import InputError
from ermodel.studies.simulated import Simulated, numbered


def simulate_survey(
    sites: int = 60,
    *,
    sd: float = 0.15,
    rate: float = 8,
    visits: tuple[int, int] = (2, 12),
    scatter: float = 0,
    by_visit: bool = False,
    seed: int | np.random.SeedSequence = 0,
) -> Simulated:
    """Each site's `total` over its `visits`; or, `by_visit`, a row with each visit's `count`.

    True log rates are normal about log `rate`. The rate at each visit varies about the site's own
    with a coefficient of variation of `scatter`, and the count is Poisson.
    """
    if not (sites >= 2 and sd >= 0 and scatter >= 0 and rate > 0 and 1 <= visits[0] <= visits[1]):
        raise InputError(
            "A survey needs 2 sites, a rate above 0, a range of visits from 1 up, and an sd and "
            "a scatter of 0 or more."
        )
    rng = np.random.default_rng(seed)
    made = rng.integers(*visits, sites, endpoint=True)
    truth = rng.normal(np.log(rate), sd, sites)
    site = np.repeat(np.arange(sites), made)
    luck = rng.gamma(scatter**-2, scatter**2, len(site)) if scatter else 1
    count = rng.poisson(np.exp(truth[site]) * luck)

    labels = numbered("S", sites)
    totals = {"site": labels, "total": np.bincount(site, count).astype(int), "visits": made}
    table = pd.DataFrame({"site": labels[site], "count": count} if by_visit else totals)
    return Simulated(table, pd.Series(truth, index=pd.Index(labels, name="site"), name="truth"))
