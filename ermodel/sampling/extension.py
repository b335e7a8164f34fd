"""The one loop that takes any sampler to convergence."""

from collections import Counter
from dataclasses import dataclass

from ermodel.arrays import Arrays
from ermodel.progress import progress
from ermodel.sampling.diagnostics import Diagnostics, Round, diagnose, diverges, independent
from ermodel.sampling.sampler import Run, Sampler

FIT_STREAM = 0
MOST_RESCUES = 2
USUAL_RERUNS = 2  # for any divergence; a further one only where the fit would otherwise fail


@dataclass(frozen=True, eq=False)
class Chains:
    """The draws that a fit keeps, and how they came about."""

    run: Run
    diagnostics: Diagnostics


def converge(
    sampler: Sampler, earlier: tuple[Round, ...] = (), replaceable: bool = False
) -> Chains:
    """Double the chains until they converge or reach the cap, keeping the earlier draws.

    Draws are discarded only after divergences, or if a chain was trapped on a negligible peak.
    `earlier` are the rounds of a sampler that this one replaces. A `replaceable` sampler is
    not extended once it has proved to be hopeless.
    """
    settings = sampler.settings
    rounds = list(earlier)
    with progress(not settings.quiet, known_long=not sampler.cheap) as report:
        report("Preparing the model", 0)

        def sample(state: Arrays, draws: int) -> Run:
            number = len(rounds) + 1
            rng = settings.rng(FIT_STREAM, number)
            label = f"Sampling, round {number}"
            return sampler.run(state, draws, rng, lambda share: report(label, share))

        action, run = "start", sample(sampler.start(settings.rng(FIT_STREAM, 0)), settings.draws)
        while True:
            last = diagnose(run, action, settings) if sampler.markov else independent(run)
            rounds.append(last)
            room = 0 if replaceable and last.hopeless else settings.max_draws - last.draws
            made = Counter(done.action for done in rounds)
            unsound = diverges(run) if made["rerun"] >= USUAL_RERUNS else last.divergences
            if (
                last.problems
                and made["rescue"] < MOST_RESCUES
                and (rescued := sampler.rescued(run.state))
            ):
                action, run = "rescue", sample(rescued, last.draws)
            elif unsound and (careful := sampler.more_careful(run.state)):
                action, run = "rerun", sample(careful, last.draws)
            elif last.problems and room > 0 and not diverges(run):
                action, run = "extend", run.extended(sample(run.state, min(last.draws, room)))
            else:
                return Chains(run, Diagnostics(sampler.name, settings.chains, tuple(rounds)))
