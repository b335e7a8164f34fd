"""A fitted model with its table: the part of a `Ranking` that decisions build on."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

import numpy as np
import pandas as pd
import xarray as xr

from ermodel.arrays import Arrays, Ints
from ermodel.decisions.aside import SetAside
from ermodel.errors import NotConvergedError
from ermodel.families.base import Spec
from ermodel.ranks.approximations import Approximations
from ermodel.ranks.curves import rank_probabilities
from ermodel.ranks.measures import EffectSummary
from ermodel.ranks.tally import Tally
from ermodel.results.result import Result
from ermodel.results.table import ranked_table
from ermodel.results.tree import posterior_tree, predictive_tree
from ermodel.sampling.diagnostics import Diagnostics, diverges
from ermodel.sampling.posterior import Posterior
from ermodel.sampling.settings import Settings
from ermodel.tables import Account, Units


class Data(Protocol):
    """A validated table of any kind."""

    @property
    def units(self) -> Units: ...

    @property
    def account(self) -> Account: ...

    def sha256(self) -> str: ...


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Result):
    data: Data
    spec: Spec
    posterior: Posterior
    _set_aside: SetAside = field(default_factory=SetAside)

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

    def require_converged(self, allow_unconverged: bool) -> None:
        if not (self.diagnostics.converged or allow_unconverged or self.settings.allow_unconverged):
            problems = "; ".join(self.diagnostics.problems)
            more = (
                "Sample for longer"
                if self.posterior.model.final
                else "Raise max_draws (--max-draws)"
            )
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
        best = self.spec.best(self.data)
        return ranked_table(self.data.units, rows, self._columns, best, ranks, outcome)

    @cached_property
    def _columns(self) -> Arrays:
        effects = EffectSummary(self.approximations.table)
        estimates = self.posterior.model.estimates(effects)
        return {**effects.columns(), **self.spec.columns(self.data), **estimates}

    @cached_property
    def _table(self) -> pd.DataFrame:
        return self.tabulate(self.approximations.units, self.approximations.table.ranks, {})

    @cached_property
    def _idata(self) -> xr.DataTree:
        return posterior_tree(self.posterior, self.posterior.parameters(), self.data.units)
