import json
from dataclasses import dataclass, is_dataclass

import numpy as np
import pandas as pd
import pytest

from ermodel.storage.classes import HOMES, stored_class
from ermodel.storage.records import Record
from ermodel.storage.values import Packer, unpack


def there_and_back(value):
    packer = Packer()
    return unpack(json.loads(json.dumps(packer.pack(value), allow_nan=False)), packer.pools())


@pytest.mark.parametrize("name", HOMES)
def test_every_stored_name_still_leads_to_its_class(name):
    found = stored_class(name)
    assert is_dataclass(found)
    assert f"{found.__module__}:{found.__qualname__}" == HOMES[name]


def test_plain_values_keep_their_types_and_order():
    value = {"type": (1, 2.0, None, True), 3: ["ü\0", float("inf"), {"b": (), "a": []}], "x": 0.1}
    assert repr(there_and_back(value)) == repr(value)


def test_arrays_and_tables_are_exact():
    rng = np.random.default_rng(0)
    arrays = [
        rng.normal(size=(2, 3)).T,
        np.array(np.nan),
        np.empty((0, 2)),
        np.array([True]),
        np.int32([4]),
    ]
    for found, given in zip(there_and_back(arrays), arrays, strict=True):
        np.testing.assert_array_equal(found, given, strict=True)
    table = pd.DataFrame({"a/b": ["007", ""], "n": [1, 2], "x": [0.1, np.nan]}, index=[5, 2])
    pd.testing.assert_frame_equal(there_and_back(table), table, check_exact=True)


def test_a_class_that_is_not_listed_cannot_be_saved():
    @dataclass
    class Unlisted:
        x: int = 1

    with pytest.raises(TypeError, match="not listed"):
        there_and_back(Unlisted())


def test_a_record_has_one_spelling():
    record = Record.of({"b": (np.float64(-0.0), np.nan), "a": {"ü": np.int64(1)}})
    text = '{\n  "a": {\n    "ü": 1\n  },\n  "b": [\n    0.0,\n    null\n  ]\n}\n'
    assert record.data == text.encode()
