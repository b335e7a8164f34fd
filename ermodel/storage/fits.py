"""A fit as one netCDF file. docs/formats.md describes it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ermodel import __version__
from ermodel.arrays import Arrays
from ermodel.decisions.aside import SetAside
from ermodel.errors import InputError
from ermodel.sampling.extension import Chains
from ermodel.sampling.settings import Settings
from ermodel.storage import folder, formats
from ermodel.storage.migrations import migrated
from ermodel.storage.staging import move, workshop
from ermodel.storage.values import Packer, unpack
from ermodel.tables import Votes
from ermodel.tables.people import ANONYMOUS

GROUP, STATE = "ermodel", "state"
PRIVATE = "PRIVATE: it holds every vote with its assessor's name. Do not publish it."


@dataclass(frozen=True, eq=False)
class SavedFit:
    """All that a fit's draws follow from, and its table as it was shown."""

    data: Any
    spec: Any
    settings: Settings
    chains: Chains
    table: pd.DataFrame
    columns: Arrays  # the figures of each unit that the tables of decisions repeat
    set_aside: SetAside = field(default_factory=SetAside)


@dataclass(frozen=True, eq=False)
class SavedPanels:
    data: Votes
    panels: dict[str, SavedFit]
    set_aside: SetAside = field(default_factory=SetAside)


Saved = SavedFit | SavedPanels


def _check_replaceable(path: Path) -> None:
    """Only an earlier fit is overwritten, and not one that a decision rests on."""
    if not path.exists():
        return
    real = path.resolve()
    if any(own.name == folder.FIT and folder.holds_record(own.parent) for own in (path, real)):
        raise InputError(f"A decision record rests on {path}. Save under another name.")
    if path.is_dir() or path.stat().st_size:
        try:
            read_fit(path)
        except InputError as error:
            raise InputError(
                f"{path} exists, and is not a saved fit that can be read. Use another name."
            ) from error


def write_fit(path: Path, saved: Saved, groups: dict[str, xr.Dataset], private: bool) -> None:
    """Write `saved`, which `read_fit` reads, and `groups`, which are for other programs.

    `private` marks the fit of a folder whose other files name no assessor.
    """
    import h5netcdf

    packer = Packer()
    state = json.dumps(packer.pack(saved), allow_nan=False).encode()
    pools = {STATE: np.frombuffer(state, np.uint8), **packer.pools()}
    marks = {"ermodel_version": __version__, **({"private": PRIVATE} if private else {})}
    root = xr.Dataset(attrs={**formats.header(formats.FIT), **marks})
    image = BytesIO()  # HDF5 crashes when a disk fills up, so it never touches one
    xr.DataTree.from_dict({"/": root, **groups}).to_netcdf(image, engine="h5netcdf")
    with h5netcdf.File(image, "r+") as file:
        _write_pools(file.create_group(GROUP), pools)
    with workshop(path) as bench:
        (made := bench / folder.FIT).write_bytes(image.getbuffer())
        # Last, since a run that replaces the folder from here on takes the workshop away with it.
        _check_replaceable(path)
        move(made, path)


def read_fit(path: Path) -> Saved:
    with _opened(path) as file:
        version = formats.check_header(path, dict(file.attrs), formats.FIT)
        pools = {name: pool[...] for name, pool in file[GROUP].variables.items()}
        state = json.loads(pools.pop(STATE).tobytes())
        pools = {dtype: pool.astype(dtype) for dtype, pool in pools.items()}
        saved = unpack(migrated(state, version, pools), pools)
    if not isinstance(saved, Saved):
        raise formats.damaged(path, formats.FIT)
    return saved


def is_anonymous(results: Path) -> bool:
    """Whether this folder was written with `anonymise`. Either of its marks may be gone."""
    if (results / folder.NOTICE).exists():
        return True
    if not (results / folder.FIT).exists():
        return False
    with _opened(results / folder.FIT) as file:
        return "private" in file.attrs


def is_anonymous_report(report: Path) -> bool:
    """By its own words. Release 0.1.0 left no other sign of `anonymise` in a folder."""
    page = report.read_bytes()
    return any(sign.encode() in page for sign in (ANONYMOUS, "names are withheld from this report"))


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    """Python opens the file, so HDF5's lock for another program that has it open is no obstacle."""
    import h5netcdf

    if not path.is_file():
        raise InputError(f"There is no saved fit {path}.")
    try:
        with path.open("rb") as opened, h5netcdf.File(opened, "r") as file:
            yield file
    except InputError:
        raise
    except (PermissionError, BlockingIOError) as error:
        raise InputError(
            f"There is no permission to read {path}, or another program has locked it."
        ) from error
    except (OSError, RuntimeError, LookupError, OverflowError, TypeError, ValueError) as error:
        raise formats.damaged(path, formats.FIT) from error


def _write_pools(group: Any, pools: Arrays) -> None:
    for name, pool in pools.items():
        values = pool.astype(np.int8) if pool.dtype == bool else pool  # netCDF has no booleans
        group.dimensions[dim := f"{name}_index"] = len(values)
        group.create_variable(name, (dim,), data=values, fletcher32=True)
