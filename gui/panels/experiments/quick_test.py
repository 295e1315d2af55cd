"""Which of a user's instances make an experiment that the paper's protocol finishes soon."""

from collections import Counter
from typing import NamedTuple

from solver.problems.problem import AnyProblem

# Bisection's cost grows with about the cube of the size, and is lowest on spin glasses.
MOST_VARIABLES = 100
MOST_SPINS = 200
# In instances: fewer give no clear answer, and more take too long.
FEWEST_OF_A_SIZE = 5
MOST_OF_A_SIZE = 15


class QuickTest(NamedTuple):
    """A request to set one up, from instances of one family, by their keys."""

    family: str
    problems: dict[str, AnyProblem]

    @classmethod
    def of(cls, problem: AnyProblem, listed: dict[str, AnyProblem]) -> "QuickTest":
        kin = {key: one for key, one in listed.items() if one.family == problem.family}
        return cls(problem.family, kin)

    def affordable(self) -> list[str]:
        """Some of the largest size that is quick."""
        limit = MOST_SPINS if self.family == "spinglass" else MOST_VARIABLES
        quick = (size for size in self._sizes(FEWEST_OF_A_SIZE) if size <= limit)
        return self._of_size(max(quick, default=0))

    def smallest(self) -> list[str]:
        """Some of the least size that has two, which statistics per variable need."""
        return self._of_size(min(self._sizes(2), default=0))

    def _sizes(self, fewest: int) -> list[int]:
        counts = Counter(one.size for one in self.problems.values())
        return [size for size, count in counts.items() if count >= fewest]

    def _of_size(self, size: int) -> list[str]:
        return [key for key, one in self.problems.items() if one.size == size][:MOST_OF_A_SIZE]
