"""Somebody else's draws of the units' values, in any of the usual containers."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ermodel.arrays import Arrays, Floats
from ermodel.errors import InputError
from ermodel.tables import options
from ermodel.tables.account import Account
from ermodel.tables.digest import digest
from ermodel.tables.levels import ends_of
from ermodel.tables.limits import check_limit
from ermodel.tables.scale import Best
from ermodel.tables.units import Units
from ermodel.tables.values import texts_of
from ermodel.tables.variables import (
    choose_variable,
    unit_columns,
    unreferenced_note,
    with_reference,
)
from ermodel.text.wording import counted, quote, quoted

SOURCE = "The draws"
DRAW_DIMS = ("draw", "sample", "__sample__", "iteration")
# The columns that Stan, ArviZ and R's posterior package put beside the draws.
_CHAIN = re.compile(r"\.?chain(__)?", re.IGNORECASE)
_BOOKKEEPING = re.compile(r"\.?(chain|draw|iteration)|\w+__", re.IGNORECASE)
_LOG_DENSITY = "lp__"  # the one such column that converges

# The units' values, their names, the other variables, and a sentence on those that are not units.
Unpacked = tuple[Floats, list[str] | None, Arrays, tuple[str, ...]]


@dataclass(frozen=True, eq=False)
class Given:
    """What the table needs of the draws, on the user's scale. The chains hold the draws."""

    units: Units
    best: Best
    mean: Floats
    interval: Floats  # its two ends, as rows
    twin: Any  # for each unit, the first whose draws are the same
    digest: str
    account: Account
    size: Floats | None = None

    def sha256(self) -> str:
        # Sizes weigh the average, so a decision can rest on them.
        return self.digest if self.size is None else digest([self.digest], [self.size])


def read_draws(
    draws: Any, best: object, variable: str | None, labels: object, reference: object, level: float
) -> tuple[Given, Floats, Arrays]:
    """The validated draws, their values, and those of every other variable that came with them.

    Values are (chain, draw, ...), or (draw, ...) where no chains are marked.
    """
    direction = options.require_best(options.choice("best", best, options.BEST), SOURCE, "values")
    values, names, others, left_out = _unpack(draws, variable)
    names = _labels(names if labels is None else texts_of(labels), values.shape)
    notes: tuple[str, ...]
    if reference is None:
        notes = unreferenced_note(names)
    elif len(arm := texts_of(reference)) == 1 and arm[0]:
        values, names = with_reference(values, names, arm[0])
        notes = (f"Values are differences from the reference, {quote(arm[0])}.",)
    else:
        raise InputError(f"reference must be the name of one arm, not {reference!r}.")
    if len(names) < 2:
        raise InputError("The draws are of one unit. A ranking needs at least two.")
    flat = values.reshape(-1, len(names))
    if len(flat) < 2:
        raise InputError(f"There is {counted(len(flat), 'draw')}. Give at least two, one a row.")
    if (broken := np.flatnonzero(~np.isfinite(flat).all(axis=0))).size:
        raise InputError(
            f"Some draws of {quoted([names[unit] for unit in broken])} are missing or infinite. "
            "Leave out those draws or those units."
        )
    chains = f" in {counted(len(values), 'chain')}" if values.ndim == 3 else ""
    size = f"{counted(len(flat), 'draw')}{chains}, of {counted(len(names), 'unit')}."
    facts = size, f"{direction.title()} is best."
    account = Account("draws", facts, left_out, notes, options=options.given(best=direction))
    units = Units(pd.DataFrame({"unit": names}, dtype="str"))
    sha256 = digest([units.words(), direction], [flat])
    interval = np.quantile(flat, ends_of(level), axis=0)
    given = Given(units, direction, flat.mean(axis=0), interval, _twins(flat), sha256, account)
    return given, values, others


def _unpack(draws: Any, variable: str | None) -> Unpacked:
    if isinstance(draws, pd.DataFrame):
        return _from_frame(draws, variable)
    draws = getattr(draws, "posterior", draws)
    if isinstance(draws, xr.Dataset | xr.DataTree):
        return _from_dataset({str(name): v for name, v in draws.data_vars.items()}, variable)
    if variable is not None and variable != getattr(draws, "name", None):
        raise InputError("variable picks from a DataTree, a Dataset or a DataFrame. Leave it out.")
    if isinstance(draws, xr.DataArray):
        return *_from_labelled(draws), {}, ()
    return _numbers(draws), None, {}, ()


def _from_dataset(arrays: dict[str, xr.DataArray], variable: str | None) -> Unpacked:
    ranked = arrays.pop(choose_variable(variable, [name for name, v in arrays.items() if _fits(v)]))
    values, names = _from_labelled(ranked)
    along = [dim for dim in ranked.dims if dim not in _unit_dims(ranked)]
    others = {
        name: _in_chains(array, along)
        for name, array in arrays.items()
        if array.dtype.kind in "biuf" and set(along) <= set(array.dims)
    }
    return values, names, others, ()


def _unit_dims(array: xr.DataArray) -> list[Any]:
    return [dim for dim in array.dims if dim not in ("chain", *DRAW_DIMS)]


def _fits(array: xr.DataArray) -> bool:
    return len(_unit_dims(array)) == 1 < array.ndim


def _from_labelled(array: xr.DataArray) -> tuple[Floats, list[str] | None]:
    own = _unit_dims(array)
    if not own or (1 < len(own) < array.ndim and len(own) + ("chain" in array.dims) != array.ndim):
        raise InputError(
            f"The draws need one dimension of units beside chain and draw, but they have "
            f"{quoted(list(map(str, array.dims)))}. Select or stack the others."
        )
    values = _numbers(_in_chains(array, [dim for dim in array.dims if dim != own[-1]]))
    return values, texts_of(array.get_index(own[-1]).tolist()) if own[-1] in array.coords else None


def _in_chains(array: xr.DataArray, along: list[Any]) -> Any:
    """The values with the dimensions `along` which the draws run first, and the chains foremost."""
    values = array.transpose(*sorted(along, key=lambda dim: dim != "chain"), ...).to_numpy()
    chain = array.coords.get("chain")
    if len(along) == 1 and chain is not None and chain.ndim and _balanced(chain.to_numpy()):
        return _by_chain(values, chain.to_numpy())  # stacked, as `arviz.extract` leaves them
    return values


def _from_frame(frame: pd.DataFrame, variable: str | None) -> Unpacked:
    if "chain" in frame.index.names and "chain" not in frame.columns:
        frame = frame.reset_index("chain")
    titles = dict(enumerate(texts_of(frame.columns.tolist())))
    drawn = {at: title for at, title in titles.items() if not _counts(title, frame.iloc[:, at])}
    units = {at: titles[at] for at in unit_columns(drawn, variable)}
    numeric = [pd.api.types.is_numeric_dtype(dtype) for dtype in frame.dtypes]
    if words := [title for at, title in units.items() if not numeric[at]]:
        raise InputError(
            f"Column {quote(words[0])} does not hold numbers. Give a row for each draw and a "
            "column for each unit."
        )
    chains = [at for at, title in titles.items() if at not in drawn and _CHAIN.fullmatch(title)]

    def values(columns: list[int]) -> Floats:
        own = _numbers(frame.iloc[:, columns].to_numpy(dtype=float, na_value=np.nan))
        return _by_chain(own, frame.iloc[:, chains[0]].to_numpy()) if chains else own

    rest = {at: title for at, title in titles.items() if at not in units}
    others = {
        title: values([at])
        for at, title in rest.items()
        if numeric[at] and (at in drawn or title == _LOG_DENSITY)
    }
    left_out = (f"Not units: {quoted(list(rest.values()))}.",) if rest else ()
    return values(list(units)), list(units.values()), others, left_out


def _counts(title: str, column: "pd.Series[Any]") -> bool:
    """Whether this is a sampler's own column. A unit may be called `draw`, but is not a counter."""
    if not _BOOKKEEPING.fullmatch(title):
        return False
    fractional = pd.api.types.is_float_dtype(column) and bool((column % 1 != 0).any())
    return title.endswith("__") or not fractional


def _balanced(chain: Any) -> bool:
    return len(set(Counter(chain.tolist()).values())) == 1


def _by_chain(values: Floats, chain: Any) -> Floats:
    if not _balanced(chain):
        raise InputError("The chains differ in length. Cut them to the same number of draws.")
    codes, distinct = pd.factorize(chain, use_na_sentinel=False)
    in_order: Floats = values[np.argsort(codes, kind="stable")]
    return in_order.reshape(len(distinct), -1, *values.shape[1:])


def _numbers(values: Any) -> Floats:
    """A copy, so that the fit does not change with the user's array."""
    try:
        array = np.ma.asarray(values)
    except ValueError:  # rows of unequal length
        array = np.ma.asarray(None)
    if array.dtype.kind not in "biuf" or array.ndim not in (2, 3) or not array.size:
        raise InputError(
            "The draws must be numbers shaped (draw, unit) or (chain, draw, unit): an array, a "
            "DataFrame with a column for each unit, a DataArray or a DataTree."
        )
    return np.ascontiguousarray(np.ma.filled(array.astype(float), np.nan))


def _labels(names: list[str] | None, shape: tuple[int, ...]) -> list[str]:
    units = shape[-1]
    check_limit(SOURCE, "units", units, "The units must be on the last axis.")
    names = [str(number) for number in range(units)] if names is None else names
    if len(names) != units:
        raise InputError(
            f"There are {len(names):,} labels for draws shaped {shape}. Give one for each unit, "
            "with the units on the last axis."
        )
    if unfit := [name for name, times in Counter(names).items() if times > 1 or not name]:
        raise InputError(f"Give each unit a label of its own: {quoted(unfit)} will not do.")
    return names


def _twins(flat: Floats) -> Any:
    first: dict[bytes, int] = {}
    return np.array([first.setdefault((v + 0.0).tobytes(), at) for at, v in enumerate(flat.T)])
