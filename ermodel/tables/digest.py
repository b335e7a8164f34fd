"""The hash of a validated table."""

import hashlib
import json
from collections.abc import Sequence

import numpy as np

from ermodel.arrays import Floats, Ints

# About 11 digits: a spreadsheet that saves a number again may change its 16th.
BITS = 36


def digest(words: object, arrays: Sequence[Floats | Ints | None]) -> str:
    """The SHA-256 of JSON-able words and of numbers, the same on every platform."""
    lengths = [None if array is None else len(array) for array in arrays]
    sha = hashlib.sha256(json.dumps([words, lengths]).encode())
    for array in arrays:
        if array is not None:
            fraction, exponent = np.frexp(array.astype(np.float64))
            rounded = np.ldexp(np.round(np.ldexp(fraction, BITS)), exponent - BITS)
            sha.update((rounded + 0.0).astype("<f8").tobytes())  # + 0.0 unsigns a zero
    return sha.hexdigest()
