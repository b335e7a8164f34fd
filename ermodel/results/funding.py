"""A funding decision."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Real

import numpy as np
import pandas as pd

from ermodel.arrays import Ints
from ermodel.decisions.line import Groups, funding_line, interval_rule
from ermodel.decisions.places import Places, count_places
from ermodel.decisions.settle import settle
from ermodel.errors import InputError
from ermodel.ranks.look import Focus, near
from ermodel.ranks.tally import Tally
from ermodel.results.fit import Fit
from ermodel.results.result import Result
from ermodel.tables.wording import counted


@dataclass(frozen=True, eq=False, repr=False)
class Funding(Result):
    """Each unit's group and chance of funding.

    The rank measures in the table are those of the draws that settled the decision, so they
    agree with its groups. They may differ from the ranking's within Monte Carlo error.
    """

    ranking: Fit
    places: int
    interval: float
    _rows: Ints
    _ranks: Tally
    _groups: Groups

    @property
    def line(self) -> float:
        """The funding line: the expected rank of the last unit that fits. NaN with no places."""
        return self._groups.line

    @property
    def draws(self) -> int:
        """How many draws it took to settle."""
        return self._ranks.draws

    @property
    def background(self) -> list[str]:
        return self.ranking.background

    @property
    def findings(self) -> list[str]:
        names, noun = self._groups.names, self.ranking.data.units.noun
        funded, lottery, rejected = (np.sum(names == n) for n in ("funded", "lottery", "rejected"))
        line = f": the funding line is at expected rank {self.line:.2f}" if self.places else ""
        draw = "no lottery"
        if lottery:
            draw = f"a lottery for {counted(self.places - funded, 'place')} among {lottery:,}"
        borderline = int(self._groups.borderline.sum())
        settled = f"Settled after {self.draws:,} draws."
        if borderline:
            settled = (
                f"{counted(borderline, noun)} still too close to call after {self.draws:,} draws: "
                "marked borderline, and in the lottery."
            )
        warning = [] if self.ranking.diagnostics.converged else [str(self.ranking.diagnostics)]
        return [
            f"{counted(self.places, 'place')} for {counted(len(names), noun)}{line}.",
            f"{funded:,} funded, {draw}, {rejected:,} rejected.",
            settled,
            *warning,
        ]

    @cached_property
    def _table(self) -> pd.DataFrame:
        outcome = {
            "p_top": self._ranks.at_most(self.places)[0],
            "group": self._groups.names,
            "chance": self._groups.chance,
            "borderline": self._groups.borderline,
        }
        return self.ranking.tabulate(self._rows, self._ranks, outcome)


class Funds(Fit):
    """The part of a `Ranking` that funds."""

    def fund(
        self,
        places: Places,
        *,
        interval: float = 0.5,
        cap: float | None = None,
        allow_unconverged: bool = False,
    ) -> Funding:
        """Sort the units into funded, lottery and rejected.

        `places` is a count or a percentage such as "30%", and `interval` the width of the rank
        interval that must clear the line. Drawing goes on until no group depends on the seed, or
        until the draws are worth `cap` independent ones.
        """
        self.require_converged(allow_unconverged)
        if not (isinstance(interval, Real) and 0 < interval < 1):
            raise InputError(f"interval must be between 0 and 1, such as 0.5, not {interval!r}.")
        looks = self.looks
        units = len(looks.units)
        count = count_places(places, units)
        if count:
            line = funding_line(looks.first.ranks.mean, count)
            looks = looks.focused(Focus(ranks=(count, *near(line, units))))
        groups, look = settle(looks, lambda look: interval_rule(look.ranks, count, interval), cap)
        return Funding(self, count, interval, looks.units, look.ranks, groups)
