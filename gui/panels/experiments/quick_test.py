"""Which of a user's instances make an experiment that the paper's protocol finishes soon."""

from collections import Counter
from typing import NamedTuple

from solver.problems.problem import AnyProblem

# Bisection's cost grows with about the cube of the size, and is lowest on spin glasses.
MOST_VARIABLES = 100
MOST_SPINS = 200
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

    def affordable(self) -> dict[str, AnyProblem]:
        """Some of the largest size that is quick, and of the size nearest half of it."""
        limit = MOST_SPINS if self.family == "spinglass" else MOST_VARIABLES
        counts = Counter(one.size for one in self.problems.values() if one.size <= limit)
        sizes = sorted(size for size, count in counts.items() if count >= FEWEST_OF_A_SIZE)
        smaller = sorted(sizes[:-1], key=lambda size: abs(size - sizes[-1] / 2))
        chosen: dict[str, AnyProblem] = {}
        for size in smaller[:1] + sizes[-1:]:
            own = [(key, one) for key, one in self.problems.items() if one.size == size]
            chosen.update(own[:MOST_OF_A_SIZE])
        return chosen
