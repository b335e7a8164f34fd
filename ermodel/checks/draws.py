"""Leniency and rankability from a posterior's draws, a few draws at a time."""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy.special import stdtrit

from ermodel.arrays import Arrays, Bools, Floats, Ints
from ermodel.planning.evidence import unknown_shares
from ermodel.ranks.rounds import Chunk
from ermodel.sampling.posterior import PARAMETER_STREAM, Posterior

BUDGET = 20_000_000  # values drawn in all, which thins the draws of a large call
FEWEST, MOST = 400, 4000  # draws
CHUNK = 1_000_000  # values drawn at once
FALSE_LABEL = 0.05  # at most, the chance that any of a call's equal assessors is labelled


def thinned(posterior: Posterior, values: int) -> Iterator[Arrays]:
    """Chunks of joint draws from all over the chains, where a draw takes so many `values`."""
    run, model = posterior.chains.run, posterior.model
    sampled, total = run.flat(), int(np.prod(run.shape))
    wanted = min(total, int(np.clip(BUDGET // values, FEWEST, MOST)))
    rows = np.linspace(0, total - 1, wanted).astype(int)
    rng = posterior.settings.rng(PARAMETER_STREAM)
    step = int(np.clip(CHUNK // values, 8, model.batch))
    for part in np.array_split(rows, -(-wanted // step)):
        yield model.parameters({name: own[part] for name, own in sampled.items()}, rng)


def posterior_means(posterior: Posterior, values: int) -> Arrays:
    """The mean of every parameter, as a single draw."""
    totals: Arrays = {}
    count = 0
    for chunk in thinned(posterior, values):
        count += len(chunk["theta"])
        totals = {n: totals.get(n, 0) + own.sum(axis=0, dtype=float) for n, own in chunk.items()}
    return {name: total[None] / count for name, total in totals.items()}


def leniency(chunks: Iterable[Floats]) -> Arrays:
    """Each assessor's leniency with its 90% interval and SD, measured from the average assessor.

    The assessors' common level is left out, since no vote tells it from the proposals'.
    """
    draws = np.concatenate([nu - nu.mean(axis=1, keepdims=True) for nu in chunks], dtype=np.float32)
    mean = draws.mean(axis=0, dtype=float)
    sd = draws.std(axis=0).astype(float)
    low, high = np.quantile(draws, [0.05, 0.95], axis=0, overwrite_input=True).astype(float)
    return {"leniency": mean, "leniency_low": low, "leniency_high": high, "sd": sd}


def clearly_lenient(mean: Floats, sd: Floats, compared: Ints) -> Bools:
    """Who differs from the average assessor beyond doubt, allowing for how many there are.

    The limit is Student's, by how many proposals an assessor shares with another reader. So one
    review is never enough: it cannot tell leniency from disagreement about that proposal.
    """
    judged = compared > 1
    limit = -stdtrit(np.maximum(compared - 1, 1), FALSE_LABEL / 2 / max(int(judged.sum()), 1))
    return np.asarray(judged & (np.abs(mean) > limit * sd))


def posterior_rankability(chunks: Iterable[Chunk]) -> float:
    """τ² / (τ² + median sampling variance), from draws of the effects alone.

    An effect with sampling variance s² has the posterior variance τ²s² / (τ² + s²), so the ratio
    is one less the median posterior variance in units of τ². Read that way it needs no formula
    for s², and counts coarse grades and doubt about leniency as the noise that they are.
    """
    return float(np.clip(1 - np.median(unknown_shares(chunks)), 0, 1))
