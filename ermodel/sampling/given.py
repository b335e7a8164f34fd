"""Whether draws that were made elsewhere have converged."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from ermodel.arrays import Arrays, Floats
from ermodel.sampling.diagnostics import Round, diagnose, independent
from ermodel.sampling.sampler import Run
from ermodel.sampling.settings import Settings

SHORTEST_CHAIN = 8  # that can be diagnosed
PIECES = 4  # into which one long run is cut
MOST_LAGS, DRAWS_PER_LAG = 64, 20
FALSE_ALARM = 0.001  # how often independent draws are taken for chains


def check_given(run: Run, has_chains: bool, settings: Settings) -> Round:
    """The verdict on every variable in `run`.

    Draws without chains may be independent, as a bootstrap's are, and then need no check. If
    their order shows that they are not, they are chains that were flattened.
    """
    chains, draws = run.shape
    flat = np.hstack([v.reshape(chains * draws, -1) for v in run.values.values()])
    flat = flat[:, np.ptp(flat, axis=0) > 0]
    if not flat.size:
        return independent(run)
    if chains == 1:
        lag = _dependent_lag(flat)
        if not (lag or has_chains):
            return independent(run)
    if draws < SHORTEST_CHAIN:
        problem = f"chains of {draws} steps are too short to check"
        return Round("start", draws, np.inf, 0.0, 0.0, problems=(problem,))
    if chains == 1:  # R-hat compares chains
        run = Run(_unflattened(run.values, lag or 1), _unflattened(run.stats, lag or 1), {})
    return replace(diagnose(run, "start", settings), draws=draws)


def _dependent_lag(flat: Floats) -> int:
    """0 if the rows pass for independent; otherwise how many chains seem to take turns in them."""
    rows, columns = flat.shape
    lags = range(1, min(MOST_LAGS, rows // DRAWS_PER_LAG) + 1)
    if not lags:
        return 0
    z = _standard(np.clip(_standard(flat), -2, 2))  # or two far-out draws would pass for a link
    # Each is about standard normal for independent rows. Their sum shows a faint, lasting shift.
    scores = np.array([np.einsum("ij,ij->j", z[lag:], z[:-lag]) for lag in lags]) / np.sqrt(rows)
    limit = -ndtri(FALSE_ALARM / (columns * (len(lags) + 1)))
    strongest = scores.max(axis=1)
    if strongest.max() > limit:
        return 1 + int(np.argmax(strongest > 0.8 * strongest.max()))
    return int(scores.sum(axis=0).max() / np.sqrt(len(lags)) > 2 * limit)  # the sum is skewed


def _standard(flat: Floats) -> Floats:
    return np.asarray((flat - flat.mean(axis=0)) / flat.std(axis=0))


def _unflattened(arrays: Arrays, turns: int) -> Arrays:
    """One run as several chains: those that take `turns`, each cut up if they are few."""
    chains = {}
    for name, (values,) in arrays.items():
        pieces = max(1, min(PIECES // turns, 2 * len(values) // SHORTEST_CHAIN))
        whole = values[len(values) % (turns * pieces) :]
        each = np.moveaxis(whole.reshape(-1, turns, *values.shape[1:]), 1, 0)
        chains[name] = each.reshape(turns * pieces, -1, *values.shape[1:])
    return chains
