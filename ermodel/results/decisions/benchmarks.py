"""Flags against a benchmark."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np

from ermodel.arrays import Arrays, Bools, Floats, snapped
from ermodel.decisions.benchmarks import Benchmark, rises
from ermodel.decisions.flags import End, Named
from ermodel.decisions.settle import settle
from ermodel.errors import InputError
from ermodel.ranks.approximations import Approximation
from ermodel.results.decisions.flagging import CONSTANT_CAP, SPARED, Flagging
from ermodel.results.outcomes import own_results, weights
from ermodel.results.standings import Boundary
from ermodel.text.notes import Note
from ermodel.text.wording import option

if TYPE_CHECKING:
    from ermodel.results.ranking import Ranking

Target = float | Literal["average"]
SIDES = {"bottom": "worse", "top": "better"}
BY_SIZE = (
    "Not flagged, because their chance rests on how other units of their size did, and is too low "
    "if size is ignored."
)


@dataclass(frozen=True, eq=False, repr=False)
class BenchmarkFlagging(Flagging):
    """The units that are probably worse, or better, than a value or than the table's average."""

    _value: float | None = None  # None for the average

    @property
    def terms(self) -> Mapping[str, Any]:
        target = "average" if self._value is None else self._value
        return {f"{SIDES[self.end]}_than": target, "threshold": self.threshold, "cap": self.cap}

    @property
    def benchmark(self) -> float:
        """The value, or the estimate of the average; on the scale of `estimate`, or of `effect`."""
        if self._value is not None:
            return self._value
        columns = self.ranking._columns
        values = columns.get("estimate", columns["effect"])
        return float(np.average(values, weights=weights(self.ranking)[0]))

    @property
    def _column(self) -> str:
        return f"p_{SIDES[self.end]}"

    @property
    def _event(self) -> str:
        target = "the average" if self._value is None else f"{self._value:,.10g}"
        return f"{SIDES[self.end]} than {target}"

    def _chances(self, errors: float = 0) -> Floats:
        return _benchmark(self.ranking, self._value).chance(self._settled.ranks, self.end, errors)

    @property
    def _cuts(self) -> dict[str, Boundary]:
        name = "average" if self._value is None else "benchmark"
        scale = "estimate" if "estimate" in self.ranking._columns else "effect"
        return {scale: Boundary(self.benchmark, f"{name}, {round(self.benchmark, 12):z,.4g}")}

    @property
    def _marks(self) -> Arrays:
        return super()._marks | {"spared": self._passed_over | self._rests_on_size}

    @cached_property
    def _passed_over(self) -> Bools:
        """Those whose chance would flag them, but for their own results."""
        reached = self._chance > (self.threshold or 0)
        return reached & ~_open_to_flags(self.ranking, self.end, self._value)

    @cached_property
    def _rests_on_size(self) -> Bools:
        """Those whose chance and own results would flag them, but for the constant centre."""
        held_back = (self._chance > (self.threshold or 0)) & ~self._outcome.possible
        return held_back & ~self._passed_over & (self._constant is not None)

    def _made_on(self, other: "Ranking") -> Self:
        found, settled = screen_against(other, self.end, self._value, self.threshold, self.cap)
        return replace(self, ranking=other, _outcome=found, _settled=settled, _constant=None)

    def _particulars(self) -> dict[str, Any]:
        return super()._particulars() | {"benchmark": float(f"{round(self.benchmark, 12):.7g}")}

    def _verdict(self) -> list[Note]:
        if self._value is None and (why := self.ranking._why_all_alike()):
            return [Note(f"Nobody is flagged: {why}.", "verdict")]
        notes, side = [self._named()], SIDES[self.end]
        if self.names:
            notes.append(self._false_flags())
        if self._value is None:
            notes.append(Note(self._of_average()))
        if by_size := self._names(self._rests_on_size):
            notes.append(Note(BY_SIZE, names=by_size))
        if spared := self._names(self._passed_over):
            notes.append(Note(SPARED.format(side, "the benchmark"), names=spared))
        return notes

    def _of_average(self) -> str:
        by, noun = weights(self.ranking)[1], self.ranking.data.units.noun
        how = f"weighted by {by}" if by else "each counted once"
        figure = f", about {self.benchmark:,.4g}" * ("estimate" in self.ranking._columns)
        return (
            f"The average{figure}{',' * bool(figure)} is that of the {noun}s' true values, {how}. "
            "The chances allow for its uncertainty."
        )


def checked_target(ranking: "Ranking", end: End, target: object) -> float | None:
    """The value, or None for the average."""
    name = option(f"{SIDES[end]}_than")
    if isinstance(target, str) and target == "average":
        return None
    if isinstance(target, bool) or not (isinstance(target, Real) and np.isfinite(float(target))):
        raise InputError(f"{name} must be a number or 'average', not {target!r}.")
    if "estimate" not in ranking._columns:
        raise InputError(
            f"A panel's effects are not on the scale of its grades, so {name} takes 'average'."
        )
    low, high = np.sort(ranking.posterior.model.natural(np.array([-np.inf, np.inf])))
    if not low < float(target) < high:
        within = f"above {low:g}" + f" and below {high:.4g}" * bool(high < np.inf)
        raise InputError(
            f"{name} is on the scale of the estimates, so it must be {within}, not {target!r}."
        )
    return float(target)


def flag_against(
    ranking: "Ranking", end: End, value: float | None, threshold: float, cap: float | None
) -> BenchmarkFlagging:
    """Nobody is named for what others of their size did: a constant centre must agree."""
    found, settled = screen_against(ranking, end, value, threshold, cap)
    constant = ranking.under_constant_centre if found.possible.any() else None
    if constant:
        enough = cap or CONSTANT_CAP
        found &= screen_against(constant, end, value, threshold, enough, found.possible)[0]
    return BenchmarkFlagging(
        ranking, end, 0, "chance", threshold, cap, found, settled, constant, value
    )


def screen_against(
    ranking: "Ranking",
    end: End,
    value: float | None,
    threshold: Any,
    cap: float | None,
    among: Bools | None = None,
) -> tuple[Named, Approximation]:
    """With `among`, it only confirms those flags from another fit, and its figures are rough."""
    benchmark, source = _benchmark(ranking, value), ranking.approximations
    open_ = _open_to_flags(ranking, end, value) if among is None else among

    def judge(closer: Approximation) -> Named:
        found = benchmark.name(closer.ranks, end, threshold)
        return Named(found.named & open_, found.borderline & open_)

    # A chance near 0 or 1 varies less, so fewer draws part it as finely from its threshold.
    usual = source.stream.cap(len(open_)) * 4 * threshold * (1 - threshold)
    source = source if among is None else source.without_table()
    return settle(source, judge, usual if cap is None else cap)


def _benchmark(ranking: "Ranking", value: float | None) -> Benchmark:
    return Benchmark(value, ranking.posterior.model.natural, weights(ranking)[0])


def _open_to_flags(ranking: "Ranking", end: End, value: float | None) -> Bools:
    """The units whose own results are on that side, and if counts by more than one event."""
    everyone = np.full(len(ranking.data.units), value is not None or not ranking._why_all_alike())
    # A model of the user's own may adjust for anything, so raw values say nothing against it.
    if not ranking.has_centre or (own := own_results(ranking)) is None:
        return everyone
    way = rises(ranking.posterior.model.natural) * (1 if end == "top" else -1)
    one_event = 0 if own.risk is None else 1 / own.precision
    line = own.average if value is None else value
    figures = snapped(np.append(way * own.values - one_event, way * line))
    return np.asarray(everyone & (figures[:-1] > figures[-1]))
