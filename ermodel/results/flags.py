"""Flags and shortlists."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd

from ermodel.arrays import Arrays, Bools, Floats
from ermodel.decisions import flags as rules
from ermodel.decisions.flags import End, Named
from ermodel.decisions.places import Places, count_places
from ermodel.decisions.settle import settle
from ermodel.errors import InputError, check_choice
from ermodel.families.league.hierarchy import Hierarchy
from ermodel.families.league.spec import LeagueSpec
from ermodel.ranks.approximations import Approximation
from ermodel.ranks.spans import average_ranks
from ermodel.ranks.tally import Tally
from ermodel.results.centres import Centres
from ermodel.results.decision import Decision
from ermodel.text.wording import counted, listing, option

By = Literal["chance", "count"]
MARK_CAP = 50_000  # a flag that a constant centre leaves in doubt after this many is marked too


@dataclass(frozen=True, eq=False, repr=False)
class Naming(Decision):
    """The units named at one end. Rank measures are those of the draws that settled it."""

    mark: ClassVar[str]  # the table's column

    ranking: "Flags"
    end: End
    count: int
    by: By
    threshold: float | None  # None by count
    cap: float | None
    _ranks: Tally
    _outcome: Named

    @property
    def names(self) -> list[str]:
        """Those who are named, starting from their end of the table."""
        return self._names(self._outcome.named)

    def _names(self, chosen: Bools) -> list[str]:
        order = np.argsort(self._ranks.mean, kind="stable")
        rows, names = order[chosen[order]], self.ranking.data.units.names
        return [names[row] for row in (rows if self.end == "top" else rows[::-1])]

    @property
    def draws(self) -> int:
        """How many draws it took to settle."""
        return self._ranks.draws

    @property
    def terms(self) -> Mapping[str, Any]:
        return {name: getattr(self, name) for name in ("end", "count", "by", "threshold", "cap")}

    @property
    def background(self) -> list[str]:
        return self.ranking.background

    @property
    def findings(self) -> list[str]:
        diagnostics = self.ranking.diagnostics
        warning = [] if diagnostics.converged else [str(diagnostics)]
        return [*self._verdict(), self._settled(), *self.ranking.findings, *warning]

    def _verdict(self) -> list[str]:
        names, where = self.names, f"the {self.end} {self.count:,}"
        rule = f"with pooled estimates in {where}"
        if self.threshold is not None:
            rule = f"with a chance above {self.threshold:g} of being in {where}"
        who = f": {listing(names, 20)}" if names else ""
        return [f"{self._counted(len(names))} {self.mark}, {rule}{who}."]

    def _settled(self) -> str:
        borderline = int(self._outcome.borderline.sum())
        if not borderline:
            return f"Settled after {self.draws:,} draws."
        return (
            f"{self._counted(borderline)} still too close to call after {self.draws:,} draws: "
            f"marked borderline, and not {self.mark}."
        )

    def _counted(self, number: int) -> str:
        return counted(number, self.ranking.data.units.noun)

    @cached_property
    def _chance(self) -> Floats:
        return rules.chance_at_end(self._ranks, self.end, self.count)

    @property
    def _marks(self) -> Arrays:
        return {self.mark: self._outcome.named, "borderline": self._outcome.borderline}

    @cached_property
    def _table(self) -> pd.DataFrame:
        outcome = {f"p_{self.end}": self._chance, **self._marks}
        return self.ranking.tabulate(self.ranking.approximations.units, self._ranks, outcome)


class Flagging(Naming):
    """The units flagged at one end of the table."""

    kind, mark = "flags", "flagged"

    @cached_property
    def differences(self) -> pd.DataFrame | None:
        """The units whose flag would differ under a constant centre; None if it is one already.

        The first call fits that centre, and settles the same decision on it.
        """
        plain = self.ranking.under_constant_centre
        if plain is None:
            return None
        other = plain._flag(self.end, self.count, self.by, self.threshold, self.cap)
        columns = [f"p_{self.end}", "flagged", "borderline"]
        both = self._table[[self.ranking.data.units.noun, "size", *columns]].join(
            other._table[columns].add_suffix("_constant")
        )
        if not plain.diagnostics.converged:
            both["converged_constant"] = False
        return both[both["flagged"] != both["flagged_constant"]].reset_index(drop=True)

    @property
    def _marks(self) -> Arrays:
        own = {"rests_on_size": self._rests_on_size} if self.ranking.depends_on_size else {}
        return super()._marks | own

    @cached_property
    def _rests_on_size(self) -> Bools:
        """The flags that a constant centre would not give. It is fitted only if there are any."""
        named = self._outcome.named
        plain = self.ranking.under_constant_centre if named.any() else None
        if plain is None:
            return np.zeros_like(named)
        cap = self.cap or MARK_CAP
        other = plain._flag(self.end, self.count, self.by, self.threshold, cap, among=named)
        return np.asarray(named & ~other._outcome.named)

    def _spared(self) -> list[str]:
        """Those whom the rule would name, but for their own results."""
        if self.threshold is not None:
            reached = self._chance > self.threshold
        else:
            effects = self._table["effect"].sort_index().to_numpy()
            reached = average_ranks(effects if self.end == "top" else -effects) <= self.count
        return self._names(reached & self.ranking._spared(self.end))

    def _verdict(self) -> list[str]:
        if why := self.ranking._why_all_alike():
            return [f"Nobody is flagged: {why}."]
        lines, named = super()._verdict(), self._outcome.named
        if named.any():
            wrong = float(np.sum(1 - self._chance[named]))
            lines.append(f"Expect {wrong:.2f} of those flagged not to belong there.")
        if by_size := self._names(self._rests_on_size):
            lines.append(
                "These flags rest on how other units of their size did, and a constant centre "
                f"would not give them: {listing(by_size, 20)}."
            )
        if spared := self._spared():
            side = "better" if self.end == "top" else "worse"
            lines.append(
                f"Not flagged, because their own results are no {side} than the table's average, "
                f"or are so by one event at most: {listing(spared, 20)}."
            )
        placed = named.sum() + self._outcome.borderline.sum() + len(spared)
        if self.by == "count" and placed < self.count:
            lines.append("Others tie across the boundary, and a tie is never broken.")
        return lines


class Shortlist(Naming):
    """The units with a fair chance of being among the best."""

    kind, mark = "shortlist", "shortlisted"

    @property
    def contenders(self) -> int:
        """How many units have a 90% rank interval that reaches the top."""
        return int(np.sum(self._ranks.quantile(0.05) <= self.count))

    def _verdict(self) -> list[str]:
        why = self.ranking._why_all_alike()
        return [
            *super()._verdict(),
            f"{self._counted(self.contenders)} with a 90% rank interval that reaches the top "
            f"{self.count:,}.",
            *([f"The data single out nobody: {why}."] if why else []),
        ]


class Flags(Centres):
    """The part of a `Ranking` that flags and shortlists."""

    def flag(
        self,
        *,
        bottom: Places | None = None,
        top: Places | None = None,
        by: By = "chance",
        threshold: float | None = None,
        cap: float | None = None,
        allow_unconverged: bool = False,
    ) -> Flagging:
        """Flag the units that are probably among the worst `bottom`, or the best `top`.

        Either is a count, or a percentage such as "10%". A unit is flagged when its chance of
        being there is above `threshold` (0.5). `by="count"` flags that many pooled estimates
        instead, however unsure they are. Drawing goes on until no flag depends on the seed, or
        until the draws are worth `cap` independent ones. Under a league's default centre, no unit
        is flagged whose own result is on the other side of the table's average, or within one
        event of it.

        >>> ranking.flag(bottom=10).names
        """
        self.require_converged(allow_unconverged)
        check_choice(option("by"), by, By)
        if (bottom is None) == (top is None):
            raise InputError(f"Say which end to flag, with {option('bottom')} or {option('top')}.")
        if by == "count" and threshold is not None:
            raise InputError(f"{option('threshold')} is for flags by chance. Leave it out.")
        end: End = "bottom" if top is None else "top"
        count = self._count(end, bottom if top is None else top)
        if by == "chance":
            threshold = _checked(0.5 if threshold is None else threshold)
        return self._flag(end, count, by, threshold, cap)

    def shortlist(
        self,
        top: Places,
        *,
        threshold: float = 0.2,
        cap: float | None = None,
        allow_unconverged: bool = False,
    ) -> Shortlist:
        """List the units whose chance of being among the best `top` is above `threshold`.

        It is settled as flags are.

        >>> ranking.shortlist(top=5).names
        """
        self.require_converged(allow_unconverged)
        count, threshold = self._count("top", top), _checked(threshold)
        settled = self._by_chance("top", count, threshold, cap)
        return Shortlist(self, "top", count, "chance", threshold, cap, *settled)

    def _flag(
        self,
        end: End,
        count: int,
        by: By,
        threshold: float | None,
        cap: float | None,
        among: Bools | None = None,
    ) -> Flagging:
        among = ~self._spared(end) if among is None else among
        if self._why_all_alike():
            settled = self._settle(end, count, lambda _: rules.nobody(len(self.data.units)), cap)
        elif threshold is None:
            settled = self._by_count(end, count, cap, among)
        else:
            settled = self._by_chance(end, count, threshold, cap, among)
        return Flagging(self, end, count, by, threshold, cap, *settled)

    def _spared(self, end: End) -> Bools:
        if isinstance(self.spec, LeagueSpec):
            return self.spec.spared(self._league()[1], end)
        return np.zeros(len(self.data.units), dtype=bool)

    def _by_chance(
        self, end: End, count: int, threshold: float, cap: float | None, among: Bools | bool = True
    ) -> tuple[Tally, Named]:
        return self._settle(
            end,
            count,
            lambda closer: rules.by_chance(closer.ranks, end, count, threshold),
            cap,
            among,
        )

    def _by_count(
        self, end: End, count: int, cap: float | None, among: Bools
    ) -> tuple[Tally, Named]:
        model = self.posterior.model
        if isinstance(model, Hierarchy) and model.exact_effects is not None:
            places = average_ranks(model.exact_effects)
            named = rules.by_count(places, 0 * places, model.classes, end, count)
            return self._settle(end, count, lambda _: named, cap, among)

        def judge(closer: Approximation) -> Named:
            means = closer.effects
            return rules.by_count(means.mean, means.slack * means.error, model.classes, end, count)

        return self._settle(end, count, judge, cap, among)

    def _settle(
        self,
        end: End,
        count: int,
        judge: Callable[[Approximation], Named],
        cap: float | None,
        among: Bools | bool = True,
    ) -> tuple[Tally, Named]:
        """Only the units `among` can be named, and so only they need settling."""

        def narrowed(closer: Approximation) -> Named:
            rules.chance_at_end(closer.ranks, end, count)  # for the table, in the same pass
            outcome = judge(closer)
            return Named(outcome.named & among, outcome.borderline & among)

        outcome, closer = settle(self.approximations, narrowed, cap)
        return closer.ranks, outcome

    def _count(self, end: End, wanted: Any) -> int:
        units = len(self.data.units)
        try:
            return count_places(wanted, units)
        except InputError:
            raise InputError(
                f"{option(end)} must be a whole number up to the {units:,} that are ranked, or a "
                f"percentage with its sign such as '10%', not {wanted!r}."
            ) from None


def _checked(threshold: object) -> float:
    if not (isinstance(threshold, Real) and 0 < float(threshold) < 1):
        raise InputError(
            f"{option('threshold')} must be a chance between 0 and 1, such as 0.5, "
            f"not {threshold!r}."
        )
    return float(threshold)
