"""The result of every fit. What only one family can do is in its subclass, in `families/`."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Protocol, Self

import numpy as np
import pandas as pd
import xarray as xr

from ermodel.arrays import Arrays, Bools, Floats, Ints
from ermodel.checks.draws import posterior_rankability
from ermodel.decisions.aside import SetAside
from ermodel.decisions.contests import Contest, Offer
from ermodel.decisions.flags import End
from ermodel.errors import NotConvergedError
from ermodel.families.base import Spec
from ermodel.ranks.approximations import Approximations
from ermodel.ranks.curves import rank_probabilities
from ermodel.ranks.measures import EffectSummary, rank_intervals
from ermodel.ranks.spans import average_ranks
from ermodel.ranks.tally import Tally
from ermodel.results.checks.comparison import compare_rules
from ermodel.results.checks.joint import joint_ranks
from ermodel.results.checks.pairs import compare
from ermodel.results.checks.reliability import reliability
from ermodel.results.decisions.flags import flag
from ermodel.results.decisions.fund import fund
from ermodel.results.decisions.shortlist import shortlist
from ermodel.results.doubts import Moves
from ermodel.results.folder import write
from ermodel.results.result import Result
from ermodel.results.saving import save
from ermodel.results.standings import Standings
from ermodel.results.table import ranked_table
from ermodel.results.tree import posterior_tree, predictive_tree
from ermodel.sampling.diagnostics import Diagnostics, diverges
from ermodel.sampling.posterior import Posterior, sample
from ermodel.sampling.settings import Settings
from ermodel.tables import Account, Units
from ermodel.text.notes import Note


class Data(Protocol):
    """A validated table of any kind."""

    @property
    def units(self) -> Units: ...

    @property
    def account(self) -> Account: ...

    def sha256(self) -> str: ...


@dataclass(frozen=True, eq=False, repr=False)
class Ranking(Result):
    """Units ranked with their uncertainty. Rank 1 is the best, whichever way the scores point."""

    data: Data
    spec: Spec
    posterior: Posterior
    _set_aside: SetAside = field(default_factory=SetAside)

    title = "Ranking"
    has_centre = False  # whether the units were pooled towards a fitted centre, as in a league

    # Each of these is a function whose first argument is the ranking.
    fund = fund
    compare_rules = compare_rules
    flag = flag
    compare = compare
    joint_ranks = joint_ranks
    shortlist = shortlist
    reliability = reliability
    save = save
    write = write

    @property
    def account(self) -> Account:
        """What was read, and what was left out."""
        return self.data.account

    @property
    def settings(self) -> Settings:
        return self.posterior.settings

    @property
    def diagnostics(self) -> Diagnostics:
        """Whether the chains converged, with R-hat, ESS and each round of sampling."""
        return self.posterior.chains.diagnostics

    @property
    def model(self) -> Any:
        """The `pymc.Model` that was sampled; None for a method that has none."""
        return self.posterior.model.pymc

    @property
    def idata(self) -> xr.DataTree:
        """Draws of every parameter and of the ranks, for ArviZ."""
        return self._idata.copy()

    @property
    def background(self) -> list[str]:
        return [*self.account.lines(), *self.spec.describe(self.data), str(self.diagnostics)]

    @property
    def notes(self) -> list[Note]:
        return [Note(line, "doubt") for line in self._doubts()]

    @property
    def warnings(self) -> list[str]:
        return [] if self.diagnostics.converged else [str(self.diagnostics)]

    @property
    def rankability(self) -> float:
        """The share of the table's spread that is real: τ² / (τ² + median sampling variance)."""
        return posterior_rankability(self.approximations.rounds(0)[0])

    @property
    def depends_on_size(self) -> bool:
        """Whether there is a fitted centre that changes with size."""
        return False

    @property
    def under_constant_centre(self) -> "Ranking | None":
        """The same table fitted with a constant centre; None unless this one depends on size."""
        return None

    def predictive(self, draws: int | None = None) -> xr.DataTree:
        """`idata` with `log_likelihood`, `posterior_predictive` and `observed_data`, for ArviZ.

        `draws` thins each chain to about that many; by default only a large fit is thinned. The
        attribute `observation` of `log_likelihood` says what LOO leaves out: for panels, one vote.
        """
        return predictive_tree(self.idata, self.posterior, self.data.units, draws)

    def rank_probabilities(self, cumulative: bool = False) -> xr.DataArray:
        """P(rank = r), or P(rank <= r), with dimensions (unit, rank) and the best unit first."""
        chances = rank_probabilities(self.approximations)
        if cumulative:
            chances = np.cumsum(chances, axis=1, out=chances).clip(max=1)
        order, names = self._table.index.to_numpy(), np.array(self.data.units.names)
        coords = {"unit": names[order], "rank": np.arange(1, len(order) + 1)}
        return xr.DataArray(chances[order], coords, name="probability")

    @cached_property
    def approximations(self) -> Approximations:
        """Ever closer ones, which a decision goes through until it is settled."""
        return Approximations(self.posterior.stream, self.settings.quiet)

    def standings(self) -> list[Standings]:
        return [Standings(self._table, np.full(len(self._table), ""), self)]

    def refit(self, data: Data, spec: Spec, **settings: Any) -> Self:
        """A new fit of the same family, with the same settings but for those given."""
        changed = replace(self.settings, initial_values=(), **settings)
        return type(self)(data, spec, sample(spec.build(data), changed))

    def require_converged(self, allow_unconverged: bool) -> None:
        if not (self.diagnostics.converged or allow_unconverged or self.settings.allow_unconverged):
            problems = "; ".join(self.diagnostics.problems)
            extensible = not self.posterior.model.final
            more = "Raise max_draws (--max-draws)" if extensible else "Sample for longer"
            if diverges(self.posterior.chains.run):  # which no length of chain mends
                more = "Choose a simpler model"
            raise NotConvergedError(
                f"No decision: the fit has not converged ({problems}). {more}, or insist with "
                "allow_unconverged (--allow-unconverged)."
            )

    def tabulate(self, rows: Ints, ranks: Tally, outcome: Arrays) -> pd.DataFrame:
        """The table of the units in `rows`, with the ranks and the outcome of a decision."""
        if not self.diagnostics.converged:
            outcome = {**outcome, "converged": np.zeros(len(rows), dtype=bool)}
        outcome = rank_intervals(ranks, self.settings.level) | outcome
        best = self.spec.best(self.data)
        if "adjust" in self.account.options:
            raw = self._columns["raw"][rows]
            outcome = {"rank_unadjusted": average_ranks(raw if best == "high" else -raw)} | outcome
        return ranked_table(self.data.units, rows, self._columns, best, ranks, outcome)

    def _lines(self, offer: Offer) -> list[tuple[Contest, "Ranking", Ints]]:
        """Each line's contest, the fit that decides it, and the competitors' rows in that fit."""
        return [(own, self, own.rows) for own in offer.contests(self.data.units, self._set_aside)]

    # What decisions ask of a family. A subclass overrides those that it knows more about.

    def _doubts(self, moves: Moves | None = None) -> list[str]:
        """Sentences on data that break the model's assumptions."""
        return []

    def _why_all_alike(self) -> str | None:
        """Why no unit can be singled out, if none can."""
        tied = np.ptp(self.posterior.model.classes) == 0
        return f"all {self.data.units.noun}s tie" if tied else None

    def _spared(self, end: End) -> Bools:
        """The units that are never flagged at that end, because of their own results."""
        return np.zeros(len(self.data.units), dtype=bool)

    def _exact_effects(self) -> Floats | None:
        """The pooled estimates, if the method gives them with no numerical error."""
        return None

    @cached_property
    def _columns(self) -> Arrays:
        effects = EffectSummary(self.approximations.table, self.settings.level)
        estimates = self.posterior.model.estimates(effects)
        return {**effects.columns(), **self.spec.columns(self.data), **estimates}

    @cached_property
    def _table(self) -> pd.DataFrame:
        return self.tabulate(self.approximations.units, self.approximations.table.ranks, {})

    @cached_property
    def _idata(self) -> xr.DataTree:
        return posterior_tree(self.posterior, self.posterior.parameters(), self.data.units)
