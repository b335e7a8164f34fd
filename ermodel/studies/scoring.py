"""Fitting simulated tables with the product's models, and scoring them against the truth."""

from functools import cached_property

import numpy as np

from ermodel.arrays import Bools, Floats
from ermodel.families.base import Model
from ermodel.families.league.hierarchy import UnitData
from ermodel.families.league.likelihoods import Normal
from ermodel.families.league.spec import LeagueSpec
from ermodel.ranks.spans import rank
from ermodel.reading import read_league
from ermodel.sampling.posterior import sample
from ermodel.sampling.settings import Settings
from ermodel.studies.simulated import Simulated
from ermodel.tables import League

FLAGS, SMALL = 10, 20  # a league's bottom ten, and the largest size that counts as small


def draw_effects(model: Model, draws: int, rng: np.random.Generator) -> Floats:
    """At least `draws` draws as (draws, units); chains are run until they converge."""
    if model.sampler == "direct":
        return model.effects(model.independent(draws, rng), 1, rng)
    settings = Settings(seed=int(rng.integers(2**32)), draws=max(draws // 4, 500), quiet=True)
    return model.effects(sample(model, settings).chains.run.flat(), 1, rng)


def among_top(effects: Floats, count: int) -> Floats:
    """Each unit's share of the top `count` places over one row or many. Ties share theirs."""
    spans = rank(np.atleast_2d(effects))
    if not spans.tied:
        return np.asarray((spans.first <= count).mean(axis=0))
    return np.clip((count + 1 - spans.first) / (spans.last + 1 - spans.first), 0, 1).mean(axis=0)


class KnownLeague:
    """A simulated table of estimates, and who is truly in its bottom ten."""

    def __init__(self, league: Simulated) -> None:
        estimate, se, self.size = (
            league.table[name].to_numpy(float) for name in ("estimate", "se", "size")
        )
        self._table = league.table
        self.data, self.truth = Normal(1, estimate, se), league.truth.to_numpy()
        self.bottom: Bools = among_top(-self.truth, FLAGS) > 0
        self.small: Bools = self.size <= SMALL

    def unit_data(self, widening: bool = False) -> UnitData:
        return UnitData(self.data, self.size, widening)

    @cached_property
    def read(self) -> League:
        return read_league(self._table, best="high")

    @property
    def spared(self) -> Bools:
        """Those whom the default centre never flags, as their own results are above average."""
        return LeagueSpec().spared(self.read, "bottom", self.read.observed)

    def score_flags(
        self, estimates: Floats, draws: Floats, spared: Bools | bool = False
    ) -> dict[str, float]:
        """Both rules as they stand, with no settling and no exception for a spread of zero."""
        count = np.where(spared, 0, among_top(-estimates, FLAGS))
        chance = np.where(spared, 0, among_top(-draws, FLAGS)) > 0.5
        innocent_small = self.small & ~self.bottom
        scores = {
            "count: right": count[self.bottom].sum(),
            "count: innocent small": count[innocent_small].sum(),
            "chance: named": chance.sum(),
            "chance: right": chance[self.bottom].sum(),
            "chance: innocent small": chance[innocent_small].sum(),
        }
        return {measure: float(score) for measure, score in scores.items()}
