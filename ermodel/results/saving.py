"""Saving a ranking."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import xarray as xr

from ermodel.results.table import split_info
from ermodel.results.tree import posterior_tree
from ermodel.storage.fits import SavedFit, SavedPanels, write_fit
from ermodel.storage.staging import Location, located

if TYPE_CHECKING:
    from ermodel.results.families.separate import AnyRanking
    from ermodel.results.ranking import Ranking

MOST_VALUES = 10_000_000  # of the effects' draws that a file holds for ArviZ


def save(ranking: "AnyRanking", path: Location) -> None:
    """Write one netCDF file, which `ermodel.load`, ArviZ and xarray open.

    It replaces an earlier saved fit of that name, and no other file.
    """
    write_ranking(ranking, located(path), private=False)


def write_ranking(ranking: "AnyRanking", path: Path, private: bool) -> None:
    if not isinstance(ranking, Mapping):
        write_fit(path, _saved(ranking), _groups(ranking), private)
        return
    groups = {}
    for number, (panel, fit) in enumerate(ranking.items(), start=1):
        groups[f"panel_{number}"] = xr.Dataset(attrs={"panel": panel})
        groups |= {f"panel_{number}/{name}": own for name, own in _groups(fit).items()}
    each = {panel: _saved(fit) for panel, fit in ranking.items()}
    write_fit(path, SavedPanels(ranking.data, each, ranking._set_aside), groups, private)


def _saved(fit: "Ranking") -> SavedFit:
    chains, shown = fit.posterior.chains, (fit._table, fit._columns)
    return SavedFit(fit.data, fit.spec, fit.settings, chains, *shown, fit._set_aside)


def _groups(fit: "Ranking") -> dict[str, xr.Dataset]:
    """The netCDF groups for other programs, by path."""
    values = np.prod(fit.posterior.chains.run.shape) * len(fit.data.units)
    step = int(-(-values // MOST_VALUES))
    tree = fit.idata if step == 1 else _thinned(fit, step)
    groups = {name: _compact(node.to_dataset(), step) for name, node in tree.children.items()}
    own, _ = split_info(fit.table, fit.data.units)
    columns = {name: ("row", column.to_numpy()) for name, column in own.items()}
    return {**groups, "table": xr.Dataset(columns)}


def _thinned(fit: "Ranking", step: int) -> xr.DataTree:
    chains = fit.posterior.chains
    values, stats = (
        {name: draws[:, ::step] for name, draws in arrays.items()}
        for arrays in (chains.run.values, chains.run.stats)
    )
    fewer = replace(chains, run=replace(chains.run, values=values, stats=stats))
    posterior = replace(fit.posterior, chains=fewer)
    return posterior_tree(posterior, posterior.parameters(), fit.data.units)


def _compact(group: xr.Dataset, step: int) -> xr.Dataset:
    large = [name for name, values in group.items() if values.ndim > 2 and values.dtype == float]
    halved = {name: group[name].astype(np.float32) for name in large}
    return group.assign(halved).assign_attrs(thinned_by=step)
