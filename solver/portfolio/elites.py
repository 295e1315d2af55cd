"""The good valid solutions that a run has met, from which a model can be learned afterwards."""

from collections import deque

import numpy as np

from solver.experience.kind import Findings

# In solutions, and in bits: they are stored with every run, and this makes 32 KiB.
_MOST_SOLUTIONS = 256
_MOST_BITS = 2**18
# Bits lose a mixed model's numbers, so its latest solutions are also kept whole, up to so many.
_MOST_POINTS = 16


class Elites:
    def __init__(self, size: int) -> None:
        self._room = min(_MOST_SOLUTIONS, _MOST_BITS // max(size, 1))
        self._fitness: dict[bytes, float] = {}
        self._points: deque[np.ndarray] = deque(maxlen=min(_MOST_POINTS, self._room))

    def add(self, solution: np.ndarray, fitness: float) -> None:
        """The fitness only ranks it, and may be rough."""
        if solution.dtype.kind == "f":
            self._points.append(solution)
        if self._room:
            self._fitness.setdefault(np.packbits(solution != 0).tobytes(), fitness)
            if len(self._fitness) >= 2 * self._room:
                self._fitness = {packed: self._fitness[packed] for packed in self._best()}

    def findings(self) -> Findings:
        """Distinct solutions, best first, each a row of packed bits."""
        rows = [np.frombuffer(packed, np.uint8) for packed in self._best()]
        points = {"points": np.array(self._points)} if self._points else {}
        return {"elites": {"solutions": np.array(rows), **points}} if rows else {}

    def _best(self) -> list[bytes]:
        return sorted(self._fitness, key=self._fitness.__getitem__, reverse=True)[: self._room]
