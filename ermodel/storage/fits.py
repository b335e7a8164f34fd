"""A fit as one netCDF file. docs/formats.md describes it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5netcdf
import numpy as np
import pandas as pd
import xarray as xr

from ermodel import __version__
from ermodel.arrays import Arrays
from ermodel.errors import InputError
from ermodel.sampling.extension import Chains
from ermodel.sampling.settings import Settings
from ermodel.storage import folder, formats
from ermodel.storage.migrations import migrated
from ermodel.storage.staging import move, workshop
from ermodel.storage.values import Packer, unpack
from ermodel.tables import Votes

GROUP, STATE = "ermodel", "state"


@dataclass(frozen=True, eq=False)
class SavedFit:
    """All that a fit's draws follow from, and its table as it was shown."""

    data: Any
    spec: Any
    settings: Settings
    chains: Chains
    table: pd.DataFrame
    columns: Arrays  # the figures of each unit that the tables of decisions repeat


@dataclass(frozen=True, eq=False)
class SavedPanels:
    data: Votes
    panels: dict[str, SavedFit]


Saved = SavedFit | SavedPanels


def check_replaceable(path: Path) -> None:
    """Only an earlier fit is overwritten, and not one that a decision rests on."""
    if not path.exists():
        return
    real = path.resolve()
    if any(own.name == folder.FIT and folder.holds_record(own.parent) for own in (path, real)):
        raise InputError(f"A decision record rests on {path}. Save under another name.")
    if path.is_dir() or path.stat().st_size:
        try:
            read_fit(path)
        except InputError:
            raise InputError(f"{path} exists, and is not a saved fit. Use another name.") from None


def write_fit(path: Path, saved: Saved, groups: dict[str, xr.Dataset]) -> None:
    """Write `saved`, which `read_fit` reads, and `groups`, which are for other programs."""
    packer = Packer()
    state = json.dumps(packer.pack(saved), allow_nan=False).encode()
    pools = {STATE: np.frombuffer(state, np.uint8), **packer.pools()}
    root = xr.Dataset(attrs={**formats.header(formats.FIT), "ermodel_version": __version__})
    with workshop(path) as bench:
        made = bench / folder.FIT
        xr.DataTree.from_dict({"/": root, **groups}).to_netcdf(made, engine="h5netcdf")
        with h5netcdf.File(made, "a") as file:
            _write_pools(file.create_group(GROUP), pools)
        move(made, path)


def read_fit(path: Path) -> Saved:
    if not path.is_file():
        raise InputError(f"There is no saved fit {path}.")
    try:
        with h5netcdf.File(path, "r") as file:
            version = formats.check_header(path, dict(file.attrs), formats.FIT)
            pools = {name: pool[...] for name, pool in file[GROUP].variables.items()}
        state = migrated(json.loads(pools.pop(STATE).tobytes()), version)
        saved = unpack(state, {dtype: pool.astype(dtype) for dtype, pool in pools.items()})
    except InputError:
        raise
    except PermissionError as error:
        raise InputError(f"There is no permission to read {path}.") from error
    except (OSError, RuntimeError, LookupError, TypeError, ValueError) as error:
        raise formats.damaged(path, formats.FIT) from error
    if not isinstance(saved, Saved):
        raise formats.damaged(path, formats.FIT)
    return saved


def _write_pools(group: Any, pools: Arrays) -> None:
    for name, pool in pools.items():
        values = pool.astype(np.int8) if pool.dtype == bool else pool  # netCDF has no booleans
        group.dimensions[dim := f"{name}_index"] = len(values)
        group.create_variable(name, (dim,), data=values, fletcher32=True)
