"""Records as canonical JSON: the same content is always the same bytes, and so the same hash."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, is_dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from ermodel.errors import InputError
from ermodel.storage import folder, formats
from ermodel.storage.classes import stored_name
from ermodel.storage.pool import pool_file
from ermodel.storage.values import stored_fields


@dataclass(frozen=True, repr=False)
class Record:
    """A decision record or a draw record, exactly as it stands in its file."""

    data: bytes

    @classmethod
    def of(cls, content: Mapping[str, Any]) -> Self:
        text = json.dumps(
            _plain(content), ensure_ascii=False, allow_nan=False, indent=2, sort_keys=True
        )
        return cls(f"{text}\n".encode())

    @cached_property
    def sha256(self) -> str:
        """What `sha256sum` prints for the file."""
        return hashlib.sha256(self.data).hexdigest()

    @property
    def content(self) -> dict[str, Any]:
        """A fresh copy of what the record says."""
        content: dict[str, Any] = json.loads(self.data)
        return content

    def __repr__(self) -> str:
        return f"Record(sha256={self.sha256!r})"


def write_decision(into: Path, record: Record) -> None:
    (into / folder.DECISION).write_bytes(record.data)
    (into / folder.CHECKSUM).write_bytes(f"{record.sha256}  {folder.DECISION}\n".encode())
    if (content := record.content)["kind"] == "funding":
        (into / folder.POOL).write_bytes(pool_file(content["units"]))


def read_record(path: Path, name: str) -> Record:
    try:
        record = Record(path.read_bytes())
        content = record.content
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise formats.damaged(path, name) from error
    formats.check_header(path, content, name)
    return record


def _plain(value: Any) -> Any:
    match value:
        case np.generic() | np.ndarray():
            return _plain(value.tolist())
        case float():
            return value + 0.0 if np.isfinite(value) else None  # + 0.0 unsigns a zero
        case Mapping():
            return {str(key): _plain(item) for key, item in value.items()}
        case list() | tuple():
            return [_plain(item) for item in value]
        case _ if is_dataclass(value):
            return {**_plain(stored_fields(value)), "class": stored_name(value)}
    return value
