"""Whether chains have converged, by ArviZ's R-hat and effective sample sizes."""

from dataclasses import dataclass

import numpy as np

from ermodel.arrays import Floats
from ermodel.sampling.sampler import Run
from ermodel.sampling.settings import Settings

TOLERATED_DIVERGENCES = 0.001  # share of the draws, once no more careful rerun is left


@dataclass(frozen=True)
class Round:
    """The state of the chains after one round, at the worst of the sampled quantities."""

    action: str  # "start", "extend", "rerun" after divergences, or "rescue" of a trapped chain
    draws: int  # in each chain
    rhat: float
    ess_bulk: float
    ess_tail: float
    divergences: int = 0
    problems: tuple[str, ...] = ()

    @property
    def hopeless(self) -> bool:
        """Whether long chains have failed, and mix too slowly for more of them to be the remedy."""
        slow = min(self.ess_bulk, self.ess_tail) < self.draws / 5
        return bool(self.problems) and self.draws >= 8000 and slow


@dataclass(frozen=True)
class Diagnostics:
    """Every round of sampling. The figures are those of the last."""

    sampler: str
    chains: int
    rounds: tuple[Round, ...]
    reason: str = ""  # why that sampler was chosen

    @property
    def converged(self) -> bool:
        return not self.problems

    @property
    def problems(self) -> tuple[str, ...]:
        return self.rounds[-1].problems

    @property
    def draws(self) -> int:
        return self.rounds[-1].draws

    @property
    def rhat(self) -> float:
        return self.rounds[-1].rhat

    @property
    def ess_bulk(self) -> float:
        return self.rounds[-1].ess_bulk

    @property
    def ess_tail(self) -> float:
        return self.rounds[-1].ess_tail

    @property
    def divergences(self) -> int:
        return self.rounds[-1].divergences

    def __str__(self) -> str:
        if not self.converged:
            return f"NOT CONVERGED: {'; '.join(self.problems)}."
        if np.isnan(self.rhat):
            return (
                f"{self.chains * self.draws:,} simulated sets of values, with no chains to check."
            )
        extra = f", {self.divergences} divergences" if self.divergences else ""
        if any(done.action == "rescue" for done in self.rounds):
            extra += ", after moving a trapped chain"
        return (
            f"Converged: R-hat {self.rhat:.3f}, effective sample size "
            f"{min(self.ess_bulk, self.ess_tail):,.0f}{extra} "
            f"({self.chains} chains of {self.draws:,} steps)."
        )


def independent(run: Run) -> Round:
    """The round of draws that are independent by construction."""
    chains, draws = run.shape
    return Round("start", draws, np.nan, float(chains * draws), float(chains * draws))


def diverges(run: Run) -> bool:
    """Whether divergences are so common that no length of chain would make up for them."""
    return bool(np.mean(run.stats.get("diverging", 0)) > TOLERATED_DIVERGENCES)


def diagnose(run: Run, action: str, settings: Settings) -> Round:
    chains, draws = run.shape
    names, series = _series(run)
    divergences = int(np.sum(run.stats.get("diverging", 0)))
    moves = np.ptp(series, axis=2) > 0
    stuck = int((~moves.any(axis=0)).sum())
    if stuck or not np.isfinite(series).all():
        problem = (
            f"{stuck} of {chains} chains never moved" if stuck else "some values are not finite"
        )
        return Round(action, draws, np.inf, 0.0, 0.0, divergences, (problem,))

    varies = np.ptp(series, axis=(1, 2)) > 0  # a constant has nothing to converge to
    names, (rhat, bulk, tail) = names[varies], _rhat_and_ess(series[varies])
    ess = np.minimum(bulk, tail)
    problems = []
    if rhat.max() > settings.rhat_threshold:
        worst = f"R-hat of {names[rhat.argmax()]} is {rhat.max():.4f}"
        problems.append(f"{worst}, above {settings.rhat_threshold:g}")
    if ess.min() < settings.min_ess:
        worst = f"the effective sample size of {names[ess.argmin()]} is {ess.min():.0f}"
        problems.append(f"{worst}, under {settings.min_ess:g}")
    if diverges(run):
        problems.append(f"{divergences:,} of {chains * draws:,} steps diverged")
    figures = float(rhat.max()), float(bulk.min()), float(tail.min())
    return Round(action, draws, *figures, divergences, tuple(problems))


def _series(run: Run) -> tuple[np.ndarray[tuple[int], np.dtype[np.str_]], Floats]:
    """Each scalar's variable name, and its draws as (scalars, chain, draw)."""
    blocks = {name: v.reshape(*run.shape, -1) for name, v in run.values.items()}
    names = np.repeat(list(blocks), [block.shape[2] for block in blocks.values()])
    return names, np.concatenate([np.moveaxis(block, 2, 0) for block in blocks.values()])


def _rhat_and_ess(series: Floats) -> tuple[Floats, Floats, Floats]:
    from arviz_stats.base import array_stats

    with np.errstate(all="ignore"):
        rhat = array_stats.rhat(series)
        bulk = array_stats.ess(series, method="bulk")
        tail = array_stats.ess(series, method="tail", prob=(0.05, 0.95))
    return np.nan_to_num(rhat, nan=np.inf, posinf=np.inf), np.nan_to_num(bulk), np.nan_to_num(tail)
