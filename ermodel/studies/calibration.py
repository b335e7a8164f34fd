"""Simulation-based calibration of the panel models (Talts and others, 2018).

Calls are simulated from a model's own priors, so the true values are one more draw from the
posterior, and their ranks among the fit's draws must be uniform. The simulator states the model
afresh and shares no code with the fit.

The default's priors follow the grades, so no call can be simulated from them. It is tested in two
steps: exactly, with its priors fixed ("learned"), and as users run it ("default"). The second has
other priors than the simulator, so only its effects and ranks are judged, not its spreads.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from ermodel.api.panel import fit_panel
from ermodel.arrays import Arrays, Floats, Ints
from ermodel.checks.draws import thinned
from ermodel.ranks import curves
from ermodel.studies.simulated import numbered
from ermodel.studies.study import Arm, Scores, Study, beside

# Proposals, assessors and the top of a scale from 1. Normal grades need room on both sides.
SIZES = {"normal": (12, 8, 61), "ordinal": (24, 4, 4)}
VOTES = 3
SPREAD, LENIENCY = 2.0, 0.5  # the default priors of the 1-6 scale
CUT_POINTS = 2.0  # the standard deviation of their proper prior
SPREADS = ("tau_proposal", "tau_assessor", "tau_panel")
KEPT, BINS = 99, 10  # thinned draws, among which the truth has one of 100 ranks
TENTHS = [f"tenth {number}, %" for number in range(1, BINS + 1)]


@dataclass(frozen=True)
class Call:
    votes: pd.DataFrame
    truth: Arrays  # named as in a fit's posterior
    options: dict[str, Any]  # with which `fit_panel` has the priors that made the call


def from_priors(
    rng: np.random.Generator, likelihood: str, panels: int = 1, model: str = "published"
) -> Call:
    learned = model != "published"
    proposals, assessors, top = SIZES[likelihood]
    proposal, assessor = np.repeat(np.arange(proposals), VOTES), _readers(rng, proposals, assessors)
    centre, panel = (1 + top) / 2, proposal % panels
    while True:
        sigma, tau_assessor, tau_proposal, tau_panel = rng.uniform(0, SPREAD, 4)
        theta = rng.normal(0, tau_proposal, proposals)
        nu = rng.normal(0, np.hypot(tau_assessor, LENIENCY / 5) if learned else LENIENCY, assessors)
        gamma = rng.normal(0, tau_panel if panels > 1 else 0, panels)
        view = rng.normal(nu[assessor], 0 if learned else tau_assessor)
        grade: Any = rng.normal(centre + theta[proposal] + view + gamma[panel], sigma)
        if likelihood == "ordinal":
            grade = 1 + np.searchsorted(np.sort(rng.normal(centre, CUT_POINTS, top - 1)), grade)
        # A fit has no cut-point for an unused grade, so such a call is drawn again. A choice
        # that is made on the votes alone leaves the posterior as it is.
        all_used = likelihood == "normal" or len(set(grade)) == top
        noise = sigma if learned else np.hypot(sigma, tau_assessor)
        if all_used and noise > (top - 1) / 1000:  # the prior's floor
            break
    votes = {
        "proposal": numbered("P", proposals)[proposal],
        "assessor": numbered("A", assessors)[assessor],
        "grade": grade,
    }
    spreads = {"sigma": sigma, "tau_assessor": tau_assessor, "tau_proposal": tau_proposal}
    priors = {**dict.fromkeys([*spreads, "tau_panel"], SPREAD), "leniency": LENIENCY}
    priors |= {"centre": centre, "cut_points": CUT_POINTS}
    options: dict[str, Any] = {"likelihood": likelihood, "best": "high", "scale": f"1-{top}"}
    options |= {
        "priors": priors,
        "leniency": "learned" if learned else "fixed",
        "priors_from": "scale",
    }
    if panels > 1:
        votes["panel"], spreads["tau_panel"] = numbered("Panel ", panels)[panel], tau_panel
        options |= {"assessor_labels": "shared", "panel_gaps": "remove"}
    if model == "default":
        options |= {"priors": None, "priors_from": None}
        spreads = {}
    return Call(pd.DataFrame(votes), {"theta": theta, "nu": nu, **spreads}, options)


def calibrate(seed: np.random.SeedSequence, model: str, likelihood: str, panels: int) -> Scores:
    return score(from_priors(np.random.default_rng(seed), likelihood, panels, model), beside(seed))


def score(call: Call, rng: np.random.Generator) -> Scores:
    """Where the truth falls among the draws, and in the rank intervals. No fit is left out."""
    ranking: Any = fit_panel(call.votes, **call.options, seed=int(rng.integers(2**32)), quiet=True)
    chunks = list(thinned(ranking.posterior, len(call.votes)))
    every = {name: np.concatenate([chunk[name] for chunk in chunks]) for name in call.truth}
    order = np.argsort(ranking.data.units.names)  # that of the truth
    every["theta"] = every["theta"][:, order]
    kept = np.linspace(0, len(every["theta"]) - 1, KEPT).astype(int)
    draws = {name: values[kept] for name, values in every.items()}

    averages = call.votes.groupby("proposal")["grade"].mean().to_numpy()
    true, drawn = _quantities(call.truth, averages), _quantities(draws, averages)
    scores: Scores = {("fit", "converged, %"): 100.0 * ranking.diagnostics.converged}
    for name, value in true.items():
        tenth = np.sum(drawn[name] < value) * BINS // (KEPT + 1)
        scores |= {(name, each): 100.0 * (at == tenth) for at, each in enumerate(TENTHS)}

    approximations, units = ranking.approximations, len(order)
    at_most = curves.at_most(approximations, order, np.arange(units + 1))
    true_rank = np.argsort(np.argsort(-call.truth["theta"])) + 1
    for tail in (25, 5):
        low, high = (
            approximations.table.ranks.quantile(q / 100)[order] for q in (tail, 100 - tail)
        )
        figures = coverage(at_most, (low, high), true_rank, tail / 100)
        scores |= {(f"{100 - 2 * tail}% ranks", name): v for name, v in figures.items()}
    return scores


def coverage(
    at_most: Floats, ends: tuple[Ints, Ints], true_rank: Ints, tail: float
) -> dict[str, float]:
    """How well rank intervals cover, where `at_most[unit, r]` is P(rank <= r).

    An interval takes in whole ranks, so it holds more than its stated share. Like is compared
    with like in two ways: with the share that it does hold, and with its end ranks counted only
    for the part of their probability that lies between the two tails.
    """
    (low, high), unit = ends, np.arange(len(true_rank))
    covers = np.mean((low <= true_rank) & (true_rank <= high))
    holds = np.mean(at_most[unit, high] - at_most[unit, low - 1])
    before, through = at_most[unit, true_rank - 1], at_most[unit, true_rank]
    inside = np.clip(through, tail, 1 - tail) - np.clip(before, tail, 1 - tail)
    return {
        "covers, ends in part, %": 100 * np.mean(inside / np.maximum(through - before, 1e-12)),
        "covers, %": 100 * covers,
        "holds, %": 100 * holds,
        "covers less holds, %": 100 * (covers - holds),
        "ranks wide": np.mean(high - low + 1),
    }


def with_uniformity(means: pd.DataFrame) -> pd.DataFrame:
    """One scenario's means, and for each quantity Pearson's test that its tenths are equal."""
    tests = []
    for _, tenths in means[means["measure"].isin(TENTHS)].groupby("method", sort=False):
        counts = (tenths["mean"] * tenths["replicates"] / 100).to_numpy()
        p = chdtrc(BINS - 1, np.square(counts - counts.mean()).sum() / counts.mean())
        tests.append(tenths[:1].assign(measure="uniformity, p", mean=p, mcse=np.nan))
    return pd.concat([means, *tests], ignore_index=True)


def _readers(rng: np.random.Generator, proposals: int, assessors: int) -> Ints:
    """Each proposal's assessors, at random, until every assessor has a vote."""
    while True:
        readers = np.argsort(rng.random((proposals, assessors)))[:, :VOTES].ravel()
        if len(set(readers)) == assessors:
            return readers


def _quantities(values: Arrays, averages: Floats) -> Arrays:
    theta, nu = values["theta"].T, values["nu"].T
    effects = {
        "theta 1 - theta 2": theta[0] - theta[1],
        # It depends on the votes, so it would fail a fit that ignored them and drew from the prior.
        "top - bottom": theta[averages.argmax()] - theta[averages.argmin()],
        "nu 1 - nu 2": nu[0] - nu[1],
    }
    if "sigma" not in values:
        return effects
    s = np.hypot(values["sigma"], values["tau_assessor"])
    return effects | {
        "s": s,
        "tau_proposal / s": values["tau_proposal"] / s,
        **{name: values[name] for name in SPREADS if name in values},
    }


STUDY = Study(
    [
        Arm(calibrate, {"model": "default", "likelihood": "normal", "panels": 1}),
        Arm(calibrate, {"model": "learned", "likelihood": "normal", "panels": 1}),
        Arm(calibrate, {"model": "learned", "likelihood": "normal", "panels": 3}, one_in=2),
        Arm(calibrate, {"model": "published", "likelihood": "normal", "panels": 1}),
        Arm(calibrate, {"model": "published", "likelihood": "normal", "panels": 3}, one_in=2),
        Arm(calibrate, {"model": "published", "likelihood": "ordinal", "panels": 1}, one_in=4),
    ],
    replicates=400,
    conclude=with_uniformity,
)
