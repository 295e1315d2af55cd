"""JSON objects packed into arrays as they are parsed; as dicts they take ten times the memory."""

from itertools import chain
from typing import Any

import numpy as np

from solver.problems.exact import EXACT_BELOW
from solver.problems.limits import MAX_MAGNITUDE
from solver.runtime.errors import InputError

_BLOCK = 2**14


def is_usable(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) <= MAX_MAGNITUDE


def number_array(items: list[Any]) -> np.ndarray:
    """The items as floats, or as Python numbers if floats would round. NaN marks a bad one."""
    try:
        if set(map(type, items)) <= {int, float}:
            values = np.array(items, np.float64)
            if (np.abs(values) < EXACT_BELOW).all():
                return values
    except OverflowError:
        pass
    usable = [item if is_usable(item) else np.nan for item in items]
    is_large = any(abs(item) >= EXACT_BELOW for item in usable)
    return np.array(usable, object if is_large else np.float64)


class Records:
    """One list of objects, checked a field at a time; a message names the first bad object."""

    def __init__(self, key: str, lists: tuple[str, ...], singles: tuple[str, ...] = ()) -> None:
        self.key, self.count = key, 0
        self._pending: list[dict[str, Any]] = []
        self._lengths: dict[str, list[np.ndarray]] = {field: [] for field in lists}
        self._entries: dict[str, list[np.ndarray]] = {field: [] for field in lists}
        self.singles: dict[str, list[Any]] = {field: [] for field in singles}

    def add(self, record: dict[str, Any]) -> None:
        self._pending.append(record)
        self.count += 1
        if len(self._pending) == _BLOCK:
            self._pack()

    def close(self, items: Any) -> None:
        """`items` is the parsed list, in which each object that was added is this one."""
        if not isinstance(items, list):
            raise InputError("must be a list", place=f'"{self.key}"')
        wanted = " and ".join(f'"{field}"' for field in self._lengths)
        self.refuse([item is not self for item in items], f"must be an object with {wanted}")
        if len(items) != self.count:
            raise InputError(f'has an object with {wanted} outside "{self.key}"')
        self._pack()

    def _pack(self) -> None:
        for field in self._lengths:
            lists = [record.get(field) for record in self._pending]
            lengths = [len(each) if type(each) is list else -1 for each in lists]
            self._lengths[field].append(np.array(lengths, np.int64))
            entries = chain.from_iterable(each for each in lists if type(each) is list)
            self._entries[field].append(number_array(list(entries)))
        for field, values in self.singles.items():
            values += [record.get(field) for record in self._pending]
        self._pending = []

    def refuse(self, bad: Any, cause: str, lengths: np.ndarray | None = None) -> None:
        """`bad` marks objects or, given each object's length, the entries of their lists."""
        if np.any(bad):
            index = np.argmax(bad)
            if lengths is not None:
                index = np.searchsorted(np.cumsum(lengths), index, "right")
            raise InputError(cause, place=f"{self.key[:-1]} {index + 1}")

    def numbers(self, field: str) -> tuple[np.ndarray, np.ndarray]:
        """The length of each object's list, and all their entries."""
        lengths = np.concatenate(self._lengths.pop(field))
        self.refuse(lengths < 0, f'needs the list "{field}"')
        values = np.concatenate(self._entries.pop(field))
        self.refuse(values != values, f'"{field}" must hold finite numbers', lengths)
        return lengths, values

    def variables(self, size: int) -> tuple[np.ndarray, np.ndarray]:
        lengths, values = self.numbers("variables")
        bad = (values < 0) | (values >= size) | (values % 1 != 0)
        self.refuse(bad, f'"variables" must be whole numbers from 0 to {size - 1:,}', lengths)
        return lengths, values.astype(np.int32)

    def beside(self, field: str, lengths: np.ndarray) -> np.ndarray:
        """A list with one entry for each variable."""
        own_lengths, values = self.numbers(field)
        self.refuse(own_lengths != lengths, f'"{field}" must have one value for each variable')
        return values

    def bits(self, field: str, lengths: np.ndarray) -> np.ndarray:
        values = self.beside(field, lengths)
        self.refuse((values != 0) & (values != 1), f'"{field}" must hold 0 or 1', lengths)
        return values.astype(np.uint8)

    def refuse_repeats(self, lengths: np.ndarray, variables: np.ndarray, size: int) -> None:
        keys = np.sort(np.repeat(np.arange(len(lengths)) * size, lengths) + variables)
        self.refuse(keys[1:] == keys[:-1], "names a variable twice", lengths)
