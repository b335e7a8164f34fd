"""Somebody else's draws of the units' values, in any of the usual containers."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ermodel.arrays import Floats
from ermodel.errors import InputError
from ermodel.tables.account import Account
from ermodel.tables.digest import digest
from ermodel.tables.limits import check_limit
from ermodel.tables.readers import options
from ermodel.tables.scale import Best
from ermodel.tables.units import Units
from ermodel.tables.values import texts_of
from ermodel.tables.wording import counted, nearest, quote, quoted

SOURCE = "The draws"
DRAW_DIMS = ("draw", "sample", "__sample__", "iteration")
# The columns that Stan, ArviZ and R's posterior package put beside the draws.
_CHAIN = re.compile(r"\.?chain(__)?", re.IGNORECASE)
_BOOKKEEPING = re.compile(r"\.?(chain|draw|iteration)|\w+__", re.IGNORECASE)
_ELEMENT = re.compile(r"([\w.]+)\[(.+)\]")


@dataclass(frozen=True, eq=False)
class Given:
    """What the table needs of the draws, on the user's scale. The chains hold the draws."""

    units: Units
    best: Best
    mean: Floats
    interval: Floats  # the 5% and 95% quantiles, as rows
    twin: Any  # for each unit, the first whose draws are the same
    digest: str
    account: Account

    def sha256(self) -> str:
        return self.digest


def read_draws(draws: Any, best: object, variable: str | None, labels: object) -> tuple[Given, Any]:
    """The validated draws, and their values as (chain, draw, unit) or (draw, unit)."""
    direction = options.require_best(options.choice("best", best, options.BEST), SOURCE, "values")
    values, names, left_out = _unpack(draws, variable)
    names = _labels(names if labels is None else texts_of(labels), values.shape)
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
    account = Account("draws", facts, left_out, options=options.given(best=direction))
    units = Units(pd.DataFrame({"unit": names}, dtype="str"))
    sha256 = digest([units.words(), direction], [flat])
    interval = np.quantile(flat, [0.05, 0.95], axis=0)
    return Given(
        units, direction, flat.mean(axis=0), interval, _twins(flat), sha256, account
    ), values


def _unpack(draws: Any, variable: str | None) -> tuple[Floats, list[str] | None, tuple[str, ...]]:
    if isinstance(draws, pd.DataFrame):
        return _from_frame(draws, variable)
    draws = getattr(draws, "posterior", draws)
    if isinstance(draws, xr.Dataset | xr.DataTree):
        draws = draws[_choose(variable, [str(n) for n, v in draws.data_vars.items() if _fits(v)])]
    elif variable is not None and variable != getattr(draws, "name", None):
        raise InputError("variable picks from a DataTree, a Dataset or a DataFrame. Leave it out.")
    if isinstance(draws, xr.DataArray):
        return *_from_labelled(draws), ()
    return _numbers(draws), None, ()


def _choose(variable: str | None, names: list[str]) -> str:
    if variable in names:
        return str(variable)
    if variable is None and len(names) == 1:
        return names[0]
    choices = f"These have one value for each unit: {quoted(names, 30)}."
    raise InputError(
        f"Say with variable which draws to rank{f', not {variable!r}' if variable else ''}. "
        + (
            choices + nearest(str(variable or ""), names)
            if names
            else "None here has a value a unit."
        )
    )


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
    array = array.transpose("chain", ..., own[-1], missing_dims="ignore")
    values, chain = _numbers(array.to_numpy()), array.coords.get("chain")
    if values.ndim == 2 and chain is not None and chain.ndim and _balanced(chain.to_numpy()):
        values = _by_chain(values, chain.to_numpy())  # stacked, as `arviz.extract` leaves them
    return values, texts_of(array.get_index(own[-1]).tolist()) if own[-1] in array.coords else None


def _from_frame(
    frame: pd.DataFrame, variable: str | None
) -> tuple[Floats, list[str], tuple[str, ...]]:
    if "chain" in frame.index.names and "chain" not in frame.columns:
        frame = frame.reset_index("chain")
    titles = texts_of(frame.columns.tolist())
    names = {at: title for at, title in enumerate(titles) if not _counts(title, frame.iloc[:, at])}
    elements = {at: match for at, title in names.items() if (match := _ELEMENT.fullmatch(title))}
    stems = list(dict.fromkeys(match[1] for match in elements.values()))
    if variable is None and 0 < len(elements) < len(names) and not _numbered(elements.values()):
        raise InputError(
            f"The columns {quoted(list(names.values()))} could all be units, or only those with "
            "brackets. Name the variable to rank those, or give an array and labels to rank all."
        )
    if elements or variable is not None:
        chosen = _choose(variable, stems)
        names = {at: titles[at] for at, match in elements.items() if match[1] == chosen}
    for at, name in names.items():
        if not pd.api.types.is_numeric_dtype(frame.iloc[:, at]):
            raise InputError(
                f"Column {quote(name)} does not hold numbers. Give a row for each draw and a "
                "column for each unit."
            )
    values = _numbers(frame.iloc[:, list(names)].to_numpy(dtype=float, na_value=np.nan))
    if chains := [
        at for at, title in enumerate(titles) if at not in names and _CHAIN.fullmatch(title)
    ]:
        values = _by_chain(values, frame.iloc[:, chains[0]].to_numpy())
    others = [title for at, title in enumerate(titles) if at not in names]
    return values, list(names.values()), (f"Not units: {quoted(others)}.",) if others else ()


def _counts(title: str, column: "pd.Series[Any]") -> bool:
    """Whether this is a sampler's own column. A unit may be called `draw`, but is not a counter."""
    if not _BOOKKEEPING.fullmatch(title):
        return False
    fractional = pd.api.types.is_float_dtype(column) and bool((column % 1 != 0).any())
    return title.endswith("__") or not fractional


def _numbered(elements: Iterable[re.Match[str]]) -> bool:
    return all(match[2].replace(",", "").isdigit() for match in elements)


def _balanced(chain: Any) -> bool:
    return len(set(Counter(chain.tolist()).values())) == 1


def _by_chain(values: Floats, chain: Any) -> Floats:
    if not _balanced(chain):
        raise InputError("The chains differ in length. Cut them to the same number of draws.")
    codes, distinct = pd.factorize(chain, use_na_sentinel=False)
    in_order: Floats = values[np.argsort(codes, kind="stable")]
    return in_order.reshape(len(distinct), -1, values.shape[1])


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
    if units < 2:
        raise InputError("The draws are of one unit. A ranking needs at least two.")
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
