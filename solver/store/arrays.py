"""Named arrays as bytes: a line of JSON, then the raw values. It reads far faster than .npz."""

import json
import zlib
from collections.abc import Mapping

import numpy as np

from solver.runtime.errors import InputError


def arrays_to_bytes(arrays: Mapping[str, np.ndarray]) -> bytes:
    header, parts = [], []
    for name, array in arrays.items():
        stored = _narrowed(array)
        header.append([name, array.shape, array.dtype.str, stored.dtype.str])
        parts.append(stored.tobytes())
    return b"".join([json.dumps(header).encode(), b"\n", *parts])


def packed_arrays(arrays: Mapping[str, np.ndarray]) -> bytes:
    return zlib.compress(arrays_to_bytes(arrays), 1)


def arrays_from_bytes(content: bytes) -> dict[str, np.ndarray]:
    offset = content.index(b"\n") + 1
    arrays = {}
    for name, shape, dtype, stored_dtype in json.loads(content[:offset].decode()):
        # NumPy would take the bytes for addresses, and the file may be somebody else's.
        if np.dtype(stored_dtype).hasobject:
            raise InputError("the workspace is damaged: it holds an array of objects")
        stored = np.ndarray(shape, stored_dtype, content, offset)
        arrays[name] = stored.astype(dtype)
        offset += stored.nbytes
    return arrays


def _narrowed(array: np.ndarray) -> np.ndarray:
    if array.dtype.kind == "i" and array.size and array.min() >= 0:
        return array.astype(np.min_scalar_type(array.max()))
    return array
