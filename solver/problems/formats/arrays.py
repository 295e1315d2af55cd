"""A matrix as numpy saves it, or as a JSON list of rows."""

import io
import json
import re
from tokenize import TokenError

import numpy as np

from solver.problems.limits import MAX_MAGNITUDE
from solver.runtime.errors import InputError

_NUMPY = b"\x93NUMPY"


def is_array(content: bytes) -> bool:
    return content.startswith(_NUMPY) or bool(re.match(rb"\s*\[\s*\[\s*[-0-9]", content[:200]))


def square_array(content: bytes) -> np.ndarray:
    try:
        is_binary = content.startswith(_NUMPY)
        array = np.load(io.BytesIO(content)) if is_binary else np.array(json.loads(content))
    except (ValueError, EOFError, MemoryError, RecursionError, SyntaxError, TokenError):
        array = np.zeros(0)
    is_square = array.ndim == 2 and 0 < len(array) == array.shape[1] and array.dtype.kind in "biuf"
    if not (
        is_square and -MAX_MAGNITUDE <= float(array.min()) <= float(array.max()) <= MAX_MAGNITUDE
    ):
        raise InputError("does not hold a square matrix of finite numbers")
    return array
