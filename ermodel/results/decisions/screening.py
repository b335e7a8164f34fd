"""What flags and shortlists share: both name the units at one end of the table."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
import pandas as pd

from ermodel.arrays import Arrays, Bools, Floats
from ermodel.decisions.flags import End, Named, by_chance, by_count, chance_at_end
from ermodel.decisions.places import count_places
from ermodel.decisions.settle import settle
from ermodel.errors import InputError
from ermodel.ranks.approximations import Approximation
from ermodel.ranks.spans import average_ranks
from ermodel.results.decisions.base import Decision
from ermodel.results.precision import precision
from ermodel.results.standings import Boundary, Standings
from ermodel.text.notes import Note
from ermodel.text.wording import counted, option

if TYPE_CHECKING:
    from ermodel.results.ranking import Ranking

By = Literal["chance", "count"]


@dataclass(frozen=True, eq=False, repr=False)
class Screening(Decision):
    """The units named at one end. The rank measures are those that settled the decision."""

    mark: ClassVar[str]  # the table's column

    ranking: "Ranking"
    end: End
    count: int
    by: By
    threshold: float | None  # None by count
    cap: float | None
    _outcome: Named
    _settled: Approximation

    @property
    def names(self) -> list[str]:
        """Those who are named, starting from their end of the table."""
        return self._names(self._outcome.named)

    def _names(self, chosen: Bools) -> list[str]:
        order = np.argsort(self._settled.ranks.mean, kind="stable")
        rows, names = order[chosen[order]], self.ranking.data.units.names
        return [names[row] for row in (rows if self.end == "top" else rows[::-1])]

    @property
    def draws(self) -> int:
        """How many sets of effects were simulated to settle it."""
        return self._settled.ranks.draws

    @property
    def terms(self) -> Mapping[str, Any]:
        return {name: getattr(self, name) for name in ("end", "count", "by", "threshold", "cap")}

    @property
    def notes(self) -> list[Note]:
        unsure = int(self._outcome.borderline.sum())
        borderline = f"still too close to call: marked borderline, and not {self.mark}."
        return [
            *self._verdict(),
            *([Note(f"{self._counted(unsure)} {borderline}")] if unsure else []),
            precision(self._settled, chances=abs(self._chances(1) - self._chance)),
            *self.ranking.notes,
            *(Note(line, "unconverged") for line in self.warnings),
        ]

    def standings(self) -> list[Standings]:
        table, mark, cuts = self._table, self.mark, self._cuts
        groups = np.select([table[mark], table["borderline"]], [mark, "borderline"], f"not {mark}")
        if self.threshold is not None:
            cuts["chance"] = Boundary(self.threshold, f"threshold, {100 * self.threshold:g}%")
        own = Standings(table, groups, self.ranking, self, settled=self._settled, boundaries=cuts)
        own = replace(own, end=self.end, count=self.count, event=(self._column, self._event))
        return [replace(own, focus=self._above(len(self.names)))]

    @property
    def _column(self) -> str:
        return f"p_{self.end}"

    @property
    def _event(self) -> str:
        """What each unit has a chance of being."""
        return f"in the {self.end} {self.count:,}"

    @property
    def _cuts(self) -> dict[str, Boundary]:
        label = f"edge of the {self.end} {self.count:,}"
        return {"rank": Boundary(self._above(self.count) + 0.5, label)}

    def _chances(self, errors: float = 0) -> Floats:
        return chance_at_end(self._settled.ranks, self.end, self.count, errors)

    def _verdict(self) -> list[Note]:
        return [self._named()]

    def _named(self) -> Note:
        names, rule = self.names, f"with pooled estimates {self._event}"
        if self.threshold is not None:
            rule = f"with a chance above {100 * self.threshold:g}% of being {self._event}"
        return Note(f"{self._counted(len(names))} {self.mark}, {rule}.", "verdict", names)

    def _above(self, count: int) -> int:
        """How many places lie above the edge of the `count` units at this end."""
        return count if self.end == "top" else len(self.ranking.data.units) - count

    def _counted(self, number: int) -> str:
        return counted(number, self.ranking.data.units.noun)

    @cached_property
    def _chance(self) -> Floats:
        return self._chances()

    @property
    def _marks(self) -> Arrays:
        return {self.mark: self._outcome.named, "borderline": self._outcome.borderline}

    @cached_property
    def _table(self) -> pd.DataFrame:
        outcome = {self._column: self._chance, **self._marks}
        return self.ranking.tabulate(
            self.ranking.approximations.units, self._settled.ranks, outcome
        )


def screen(
    ranking: "Ranking",
    end: End,
    count: int,
    threshold: float | None,
    cap: Any,
    among: Bools,
    shown: bool = True,
) -> tuple[Named, Approximation]:
    """Name units by their chance, or with no threshold by count. Only those `among` can be.

    Unless the figures are to be `shown`, they are refined for the verdict alone.
    """
    classes = ranking.posterior.model.classes

    def judge(closer: Approximation) -> Named:
        chance_at_end(closer.ranks, end, count)  # for the table, in the same pass
        if threshold is not None:
            found = by_chance(closer.ranks, end, count, threshold)
        elif (exact := ranking._exact_effects()) is not None:
            found = by_count(average_ranks(exact), np.zeros(len(exact)), classes, end, count)
        else:
            means = closer.effects
            found = by_count(means.mean, means.slack * means.error, classes, end, count)
        return Named(found.named & among, found.borderline & among)

    source = ranking.approximations
    return settle(source if shown else source.without_table(), judge, cap)


def checked_count(ranking: "Ranking", end: End, wanted: Any) -> int:
    units = len(ranking.data.units)
    try:
        return count_places(wanted, units)
    except InputError:
        raise InputError(
            f"{option(end)} must be a whole number up to the {units:,} that are ranked, or a "
            f"percentage with its sign such as '10%', not {wanted!r}."
        ) from None


def checked_threshold(threshold: object) -> float:
    if not (isinstance(threshold, Real) and 0 < float(threshold) < 1):
        raise InputError(
            f"{option('threshold')} must be a chance between 0 and 1, such as 0.5, "
            f"not {threshold!r}."
        )
    return float(threshold)
