"""Values as JSON and flat numeric arrays, so that a fit is stored without pickle.

Text, finite numbers, booleans, None and lists stand for themselves. Anything else is an object
with a `type`; docs/formats.md lists them.
"""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ermodel.arrays import Arrays
from ermodel.storage.classes import stored_class, stored_name


def stored_fields(value: Any) -> dict[str, Any]:
    """A dataclass's fields, but for those that it asks not to be stored."""
    kept = (field.name for field in fields(value) if field.metadata.get("stored", True))
    return {name: getattr(value, name) for name in kept}


class Packer:
    """Turns values into JSON, and gathers their arrays into one pool for each dtype."""

    def __init__(self) -> None:
        self._parts: dict[str, list[NDArray[Any]]] = defaultdict(list)

    def pools(self) -> Arrays:
        return {dtype: np.concatenate(parts) for dtype, parts in self._parts.items()}

    def pack(self, value: Any) -> Any:
        match value:
            case np.generic():
                return self.pack(value.item())
            case float() if not math.isfinite(value):
                return {"type": "float", "value": str(value)}
            case None | str() | int() | float():
                return value
            case list():
                return [self.pack(item) for item in value]
            case tuple():
                return {"type": "tuple", "items": self.pack(list(value))}
            case Mapping():
                return {"type": "dict", "items": self.pack([list(pair) for pair in value.items()])}
            case np.ndarray():
                return self._array(value)
            case pd.DataFrame():
                columns = {name: column.to_numpy() for name, column in value.items()}
                index = self._array(value.index.to_numpy())
                return {"type": "table", "index": index, "columns": self.pack(columns)}
            case _ if is_dataclass(value):
                own = {name: self.pack(item) for name, item in stored_fields(value).items()}
                return {"type": "object", "class": stored_name(value), "fields": own}
        raise TypeError(f"A {type(value).__name__} cannot be saved.")

    def _array(self, array: NDArray[Any]) -> dict[str, Any]:
        if array.dtype.kind in "OUT":
            return {"type": "texts", "items": self.pack(array.tolist())}
        parts = self._parts[array.dtype.name]
        start = sum(map(len, parts))
        parts.append(array.ravel())
        return {"type": "array", "dtype": array.dtype.name, "start": start, "shape": array.shape}


def unpack(packed: Any, pools: Arrays) -> Any:
    """The value that was packed. Raises LookupError, TypeError or ValueError on anything else."""
    if isinstance(packed, list):
        return [unpack(item, pools) for item in packed]
    if not isinstance(packed, dict):
        return packed
    match packed["type"]:
        case "float":
            return float(packed["value"])
        case "tuple":
            return tuple(unpack(packed["items"], pools))
        case "dict":
            return dict(unpack(packed["items"], pools))
        case "texts":
            return np.array(unpack(packed["items"], pools), dtype=object)
        case "array":
            flat = pools[packed["dtype"]][packed["start"] :][: math.prod(packed["shape"])]
            return flat.reshape(packed["shape"]).copy()
        case "table":
            return pd.DataFrame(unpack(packed["columns"], pools), unpack(packed["index"], pools))
        case "object":
            own = {name: unpack(item, pools) for name, item in packed["fields"].items()}
            return stored_class(packed["class"])(**own)
    raise ValueError(f"unknown type {packed['type']!r}")
