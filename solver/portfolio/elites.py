"""The good valid solutions that a run has met, from which a model can be learned afterwards."""

import numpy as np

from solver.experience.kind import Findings

# In solutions, and in bits: they are stored with every run, and this makes 32 KiB.
_MOST_SOLUTIONS = 256
_MOST_BITS = 2**18


class Elites:
    def __init__(self, size: int) -> None:
        self._room = min(_MOST_SOLUTIONS, _MOST_BITS // max(size, 1))
        self._fitness: dict[bytes, float] = {}

    def add(self, solution: np.ndarray, fitness: float) -> None:
        """The fitness only ranks it, and may be rough."""
        if self._room:
            self._fitness.setdefault(np.packbits(solution != 0).tobytes(), fitness)
            if len(self._fitness) >= 2 * self._room:
                self._fitness = {packed: self._fitness[packed] for packed in self._best()}

    def findings(self) -> Findings:
        """Distinct solutions, best first, each a row of packed bits."""
        rows = [np.frombuffer(packed, np.uint8) for packed in self._best()]
        return {"elites": {"solutions": np.array(rows)}} if rows else {}

    def _best(self) -> list[bytes]:
        return sorted(self._fitness, key=self._fitness.__getitem__, reverse=True)[: self._room]
