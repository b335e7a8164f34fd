"""Saving a ranking, and getting it back."""

from abc import abstractmethod
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
import xarray as xr

from ermodel.decisions.aside import SetAside
from ermodel.results.fit import Fit
from ermodel.results.result import Result
from ermodel.results.table import split_info
from ermodel.results.tree import posterior_tree
from ermodel.sampling.posterior import restore
from ermodel.storage.staging import Location, located

if TYPE_CHECKING:
    from ermodel.storage.fits import Saved, SavedFit

MOST_VALUES = 10_000_000  # of the effects' draws that a file holds for ArviZ


class Savable(Result):
    """A ranking of any kind."""

    def save(self, path: Location) -> None:
        """Write one netCDF file, which `ermodel.load`, ArviZ and xarray open.

        It replaces an earlier saved fit of that name, and no other file.
        """
        self._write_fit(located(path), private=False)

    def write(self, folder: Location, *, anonymise: bool = False) -> None:
        """Write a results folder: the table as CSV and xlsx, the saved fit and the report."""
        from ermodel.results.folder import write_results

        write_results(folder, self, self, None, anonymise)

    def _write_fit(self, path: Path, private: bool) -> None:
        from ermodel.storage.fits import write_fit

        write_fit(path, self._saved(), self._groups(), private)

    @abstractmethod
    def _saved(self) -> "Saved": ...

    @abstractmethod
    def _groups(self) -> dict[str, xr.Dataset]:
        """The netCDF groups for other programs, by path."""


class Saves(Fit, Savable):
    """The part of a `Ranking` that saves it."""

    @classmethod
    def _restored(cls, saved: "SavedFit", quiet: bool, set_aside: SetAside) -> Self:
        settings = replace(saved.settings, quiet=quiet)
        posterior = restore(saved.spec.build(saved.data), settings, saved.chains)
        ranking = cls(saved.data, saved.spec, posterior, set_aside)
        # Taken from the file, so that any release on any machine shows the same table.
        vars(ranking).update(_table=saved.table, _columns=saved.columns)
        return ranking

    def _saved(self) -> "SavedFit":
        from ermodel.storage.fits import SavedFit

        chains = self.posterior.chains
        shown = self._table, self._columns
        return SavedFit(self.data, self.spec, self.settings, chains, *shown, self._set_aside)

    def _groups(self) -> dict[str, xr.Dataset]:
        values = np.prod(self.posterior.chains.run.shape) * len(self.data.units)
        step = int(-(-values // MOST_VALUES))
        tree = self.idata if step == 1 else self._thinned(step)
        groups = {name: _compact(node.to_dataset(), step) for name, node in tree.children.items()}
        own, _ = split_info(self.table, self.data.units)
        columns = {name: ("row", column.to_numpy()) for name, column in own.items()}
        return {**groups, "table": xr.Dataset(columns)}

    def _thinned(self, step: int) -> xr.DataTree:
        chains = self.posterior.chains
        values, stats = (
            {name: draws[:, ::step] for name, draws in arrays.items()}
            for arrays in (chains.run.values, chains.run.stats)
        )
        fewer = replace(chains, run=replace(chains.run, values=values, stats=stats))
        posterior = replace(self.posterior, chains=fewer)
        return posterior_tree(posterior, posterior.parameters(), self.data.units)


def _compact(group: xr.Dataset, step: int) -> xr.Dataset:
    large = [name for name, values in group.items() if values.ndim > 2 and values.dtype == float]
    halved = {name: group[name].astype(np.float32) for name in large}
    return group.assign(halved).assign_attrs(thinned_by=step)
