"""The ranking of a grant call."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from ermodel.arrays import Arrays
from ermodel.results.anonymity import Twins
from ermodel.results.checks.assessors import Assessors, assessors
from ermodel.results.checks.bias import bias
from ermodel.results.checks.coverage import design
from ermodel.results.checks.robustness import influence, sensitivity
from ermodel.results.coefficients import coefficient_table, in_words
from ermodel.results.doubts import Moves, doubts
from ermodel.results.plans.next import next_reviews
from ermodel.results.plans.triage import triage
from ermodel.results.ranking import Ranking
from ermodel.results.table import info_title, split_info
from ermodel.tables import Votes


class PanelRanking(Ranking):
    """Proposals ranked by their votes, with the checks that a panel chair asks for."""

    data: Votes

    design = design
    influence = influence
    sensitivity = sensitivity
    bias = bias
    triage = triage
    next_reviews = next_reviews

    @property
    def background(self) -> list[str]:
        *described, diagnostics = super().background
        terms = in_words(self.coefficient_draws(), self.settings.level)
        return [*described, *terms, *(self._latent_scale if terms else ()), diagnostics]

    @property
    def coefficients(self) -> pd.DataFrame:
        """What each term of `adjust` adds to a grade: medians with their intervals.

        Under the ordinal model they are on its latent scale.
        """
        return coefficient_table(self.coefficient_draws(), self.settings.level)

    def coefficient_draws(self) -> Arrays:
        """The draws behind `coefficients`, by term."""
        terms = self.data.terms
        if not (terms.names and "coefficient" in self._idata["posterior"]):
            return {}
        draws = self._idata["posterior"]["coefficient"]
        scales = zip(terms.names, terms.scale, strict=True)
        return {name: draws.sel(term=name).to_numpy().ravel() / scale for name, scale in scales}

    @property
    def _latent_scale(self) -> list[str]:
        """Under the ordinal model, a sentence so that no coefficient passes for grades."""
        if "cut_points" not in (posterior := self._idata["posterior"]):
            return []
        steps = abs(np.diff(posterior["cut_points"].median(["chain", "draw"])))
        width = f" There, a grade is about {np.median(steps):.2g} wide." if len(steps) else ""
        return [
            f"Effects on a grade are on the ordinal model's latent scale, not in grades.{width}"
        ]

    def assessors(self) -> Assessors:
        """Each assessor's votes, mean grade and leniency, and how far they stray from the rest."""
        return self._assessors

    @cached_property
    def _assessors(self) -> Assessors:
        return assessors(self)

    def _doubts(self, moves: Moves | None = None) -> list[str]:
        return doubts(self.data, moves)

    def _twin(self, twins: Twins) -> "PanelRanking":
        twin = replace(self, data=twins.votes(self))
        table = split_info(self._table, self.data.units)[0].copy()
        for name, column in twin.data.units.info.items():
            table[info_title(name, table)] = column.to_numpy()[table.index]
        # The figures are not computed again, since a loaded fit shows those that were saved.
        vars(twin).update(_table=table, _columns=self._columns, approximations=self.approximations)
        return twin
