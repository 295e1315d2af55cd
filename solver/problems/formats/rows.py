"""Rows of numbers that know their lines, so that a message can name the place."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from solver.problems.rows import starts_of
from solver.runtime.errors import InputError


@dataclass(frozen=True)
class Rows:
    """Row r holds `values[starts[r]:starts[r + 1]]`, and stands on line `lines[r]`."""

    values: np.ndarray
    starts: np.ndarray
    lines: np.ndarray
    # What floats leave over of whole numbers past 2^53, beside `values`; None if nothing.
    remainders: np.ndarray | None = None

    @classmethod
    def joined(cls, blocks: Iterable["Rows"]) -> "Rows":
        parts = [cls(np.zeros(0), np.zeros(1, np.int64), np.zeros(0, np.int64)), *blocks]
        remainders = None
        if any(part.remainders is not None for part in parts):
            remainders = np.concatenate([part._remainders() for part in parts])
        return cls(
            np.concatenate([part.values for part in parts]),
            starts_of(np.concatenate([part.widths for part in parts])),
            np.concatenate([part.lines for part in parts]),
            remainders,
        )

    def _remainders(self) -> np.ndarray:
        return np.zeros(len(self.values)) if self.remainders is None else self.remainders

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def widths(self) -> np.ndarray:
        return np.diff(self.starts)

    def where(self, kept: np.ndarray) -> "Rows":
        return self.keeping(np.repeat(kept, self.widths))

    def keeping(self, kept: np.ndarray) -> "Rows":
        """Only the values marked in `kept`, in the rows that have any."""
        widths = np.diff(starts_of(kept)[self.starts])
        remainders = None if self.remainders is None else self.remainders[kept]
        filled = widths > 0
        return Rows(self.values[kept], starts_of(widths[filled]), self.lines[filled], remainders)

    def exact(self, index: Any) -> np.ndarray:
        """A copy of `values[index]`: as floats, or as Python numbers if floats would round."""
        values = self.values[index]
        if self.remainders is None:
            return np.array(values)
        pairs = zip(values.tolist(), self.remainders[index].tolist(), strict=True)
        return np.array(
            [int(value) + int(rest) if rest else value for value, rest in pairs], object
        )

    def line_of(self, position: int) -> int:
        return int(self.lines[np.searchsorted(self.starts, position, "right") - 1])

    def refuse_rows(self, bad: np.ndarray, cause: str) -> None:
        if bad.any():
            raise InputError(cause, place=int(self.lines[bad.argmax()]))

    def refuse_values(self, bad: np.ndarray, cause: str) -> None:
        """Refuse the first value marked in `bad`; the cause follows the value in the message."""
        if bad.any():
            position = int(bad.argmax())
            raise InputError(f"{self.values[position]:.15g} {cause}", place=self.line_of(position))

    def matrix(self, width: int, layout: str) -> np.ndarray:
        self.refuse_rows(self.widths != width, f"expected {layout}")
        return self.values.reshape(len(self), width)


class GrowingArray:
    """Blocks of numbers in one buffer. A list of them would stay in the heap once it was joined."""

    def __init__(self, kind: type[np.number]) -> None:
        self._kind, self._buffer = kind, bytearray()
        # Blocks of Python numbers that floats would round, by where they begin.
        self._exact: dict[int, np.ndarray] = {}

    def extend(self, block: np.ndarray) -> None:
        if block.dtype == object:
            self._exact[len(self._buffer) // np.dtype(self._kind).itemsize] = block
        self._buffer += block.astype(self._kind).tobytes()

    def array(self) -> np.ndarray:
        """All the numbers, flat. It hands over the buffer, and starts afresh."""
        numbers: np.ndarray = np.frombuffer(self._buffer, self._kind)
        self._buffer = bytearray()
        if self._exact:
            numbers = numbers.astype(object)
        while self._exact:
            start, block = self._exact.popitem()
            numbers[start : start + len(block)] = block
        return numbers
