"""Calls on which a model of leniency could do worse than plain averages."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from ermodel.arrays import Floats, Ints
from ermodel.checks.reversal import reversed_assessors
from ermodel.families.panel.assignment import assigned_by_quality
from ermodel.families.panel.pairs import Pairs
from ermodel.families.panel.spec import PanelSpec
from ermodel.reading import read_votes
from ermodel.studies.averages import NOISE_SD, PROPOSAL_SD, PROPOSALS, VOTES, against_averages
from ermodel.studies.simulated import numbered
from ermodel.studies.study import Arm, Scores, beside

POOL = 30  # assessors, where they are shared
MUCH = 1.0  # the SD of leniency, a little more than that of quality

# Who reads what: from the proposals' true quality, the proposal and the assessor of each vote.
Readers = Callable[[Floats, np.random.Generator], tuple[Ints, Ints]]


def one_off(quality: Floats, rng: np.random.Generator) -> tuple[Ints, Ints]:
    return np.repeat(np.arange(PROPOSALS), VOTES), np.arange(PROPOSALS * VOTES)


def shared(quality: Floats, rng: np.random.Generator) -> tuple[Ints, Ints]:
    return _first(rng.random((PROPOSALS, POOL)), VOTES)


def uneven(quality: Floats, rng: np.random.Generator) -> tuple[Ints, Ints]:
    return _first(rng.random((PROPOSALS, POOL)), rng.integers(1, 7, (PROPOSALS, 1)))


def by_quality(correlation: float, quality: Floats, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Proposals are dealt out by a sign of their quality, which could pass for leniency."""
    sign = rng.normal(correlation * quality, np.sqrt(1 - correlation**2) * PROPOSAL_SD)
    place = sign.argsort().argsort()[:, None] * POOL / PROPOSALS
    return _first(np.abs(place - np.arange(POOL) + rng.normal(0, 2, (PROPOSALS, POOL))), VOTES)


def member_and_guests(quality: Floats, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """One of ten members reads each proposal, so no two members are ever compared directly."""
    proposal, guest = one_off(quality, rng)
    return proposal, np.where(guest % VOTES, guest + 10, proposal % 10)


def _first(order: Floats, count: int | Ints) -> tuple[Ints, Ints]:
    proposal, assessor = np.nonzero(order.argsort(axis=1).argsort(axis=1) < count)
    return proposal, assessor


@dataclass(frozen=True)
class Call:
    readers: Readers = shared
    leniency_sd: float = 0.0
    centre: float = 3.5
    stretch: float = 1.0  # grade points for each unit of quality
    scale: tuple[int, int] = (1, 6)
    noise_sd: float = NOISE_SD
    panels: int = 1
    reversed: bool = False  # whether the first assessor reads the scale upside down

    def simulate(self, rng: np.random.Generator) -> tuple[pd.DataFrame, "pd.Series[float]"]:
        quality = rng.normal(0, PROPOSAL_SD, PROPOSALS)
        proposal, assessor = self.readers(quality, rng)
        leniency = self.leniency_sd * rng.standard_normal(int(assessor.max()) + 1)
        seen = rng.normal(quality[proposal] + leniency[assessor], self.noise_sd)
        grade = np.rint(self.centre + self.stretch * seen).clip(*self.scale)
        grade = np.where(self.reversed & (assessor == 0), sum(self.scale) - grade, grade)
        labels = numbered("P", PROPOSALS)
        table = pd.DataFrame({"proposal": labels[proposal], "assessor": assessor, "grade": grade})
        return table.assign(panel=proposal % self.panels), pd.Series(quality, labels)


GRADES = {"wide": Call(), "narrow": Call(centre=75, stretch=4, scale=(0, 100))}
CALLS = {
    **{
        f"{who} reviewers, {width} grades, {amount} leniency": replace(
            call, readers=readers, leniency_sd=leniency_sd
        )
        for who, readers in {"one-off": one_off, "shared": shared}.items()
        for width, call in GRADES.items()
        for amount, leniency_sd in {"no": 0.0, "much": MUCH}.items()
    },
    "one to six votes a proposal": Call(uneven, 0.4),
    "reviewers assigned loosely by quality": Call(partial(by_quality, 0.5)),
    "reviewers assigned wholly by quality": Call(partial(by_quality, 1.0)),
    "one member and two guests": Call(member_and_guests),
    "grades crowd the top": Call(leniency_sd=0.4, centre=5.5),
    "mostly unanimous grades": Call(stretch=0.7, noise_sd=0.2),
    "ten small panels that do not differ": Call(panels=10),
    "one reversed scale": Call(leniency_sd=0.4, centre=4.3, reversed=True),
}


def wrong_awards(seed: np.random.SeedSequence, scenario: str) -> Scores:
    call = CALLS[scenario]
    table, truth = call.simulate(np.random.default_rng(seed))
    votes = read_votes(table, best="high", scale=call.scale, assessor_labels="shared")
    scores = against_averages(votes, truth, {"default": PanelSpec()}, beside(seed))
    named = {votes.assessors[at] for at in reversed_assessors(votes)}
    guilty = {"0"} if call.reversed else set()
    return {
        ("averages", "wrong awards"): scores["averages", "wrongly funded"],
        ("default", "more wrong awards"): -scores["default", "fewer than averages"],
        ("default", "wrongly called reversed, %"): 100.0 * bool(named - guilty),
        ("default", "warned of the assignment, %"): 100.0 * assigned_by_quality(Pairs(votes)),
        **({("default", "found, %"): 100.0 * (guilty <= named)} if guilty else {}),
    }


ARMS = [Arm(wrong_awards, {"scenario": name}) for name in CALLS]
