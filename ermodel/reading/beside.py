"""Sizes and joined columns, for units that did not come from a table."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ermodel.arrays import Floats
from ermodel.errors import InputError
from ermodel.reading.costs import keep_amounts
from ermodel.reading.info import join_info
from ermodel.reading.others import typed_columns
from ermodel.reading.selection import Selection
from ermodel.tables import Units
from ermodel.tables.draws import Given
from ermodel.tables.values import texts_of
from ermodel.text.wording import nearest, quote, quoted


def with_columns(data: Given, size: Any, info: Any) -> Given:
    """`size` is in the units' order, or by label, or the name of a column of `info`."""
    units, known = data.units, pd.DataFrame()
    if info is not None:
        selection = Selection.of({"info": info})
        joined, (table, unit) = join_info(selection, units.labels, {"unit": "unit"})
        units = replace(units, info=joined, amounts=keep_amounts([(table, unit)]))
        notes = (*data.account.notes, *selection.log.notes)
        data = replace(data, units=units, account=replace(data.account, notes=notes))
        if isinstance(size, str) and size in table.columns:
            known = typed_columns(table, [size]).groupby(unit).first().reindex(range(len(units)))
    if isinstance(size, str):
        if size not in known:
            hint = nearest(size, list(map(str, units.info.columns)))
            raise InputError(f"size names the column {quote(size)}, which info lacks.{hint}")
        size = known[size].to_numpy()
    return data if size is None else replace(data, size=_sizes(size, units))


def _sizes(given: Any, units: Units) -> Floats:
    unlabelled = isinstance(getattr(given, "index", None), pd.RangeIndex)
    if isinstance(given, Mapping | pd.Series) and not unlabelled:
        by_label = dict(zip(texts_of(list(given.keys())), dict(given).values(), strict=False))
        if len(by_label) < len(given):
            raise InputError("size names a unit twice. Give each one size.")
        given = [by_label.get(name) for name in units.names]
    sizes = np.asarray(pd.to_numeric(np.ravel(given), errors="coerce"), dtype=float)
    if len(sizes) != len(units):
        raise InputError(f"size has {len(sizes):,} values for {len(units):,} units. Give one each.")
    if unfit := np.array(units.names)[~(np.isfinite(sizes) & (sizes > 0))].tolist():
        raise InputError(f"The size of {quoted(unfit)} must be a number above zero.")
    return sizes
