"""Everything that decides a run, apart from the problem and the bias."""

import math
from dataclasses import dataclass, fields

from solver.problems.space import Values
from solver.runtime.errors import InputError
from solver.search.algorithms import ALGORITHMS, DEFAULT_ALGORITHM, OPTIONS

DEFAULT_TIME_LIMIT = 30.0
MAX_SEED = 2**63 - 1
MAX_POPULATION = 2**20
MAX_SEARCHES = 1024


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How to solve. Plain values only, so that a stored run can be repeated.

    Parameters:
        algorithm: "hybrid", "surrogate", "hboa", "paper", "anneal", "ils", "exact", or a method
            for reals. The default gives way to the first that takes the problem and the settings.
        seed: decides the run.
        target: stop at this value; by default at the problem's optimum, if it has one.
        gap: stop once the bound is within this share of the best value, such as 0.01.
        time_limit: CPU seconds, or for a function seconds by the wall clock; None for no limit.
            Left out, it gives way to `max_calls`, and waits for 20 calls a variable.
        max_calls: the most calls of a function.
        workers: how many calls of a function are made at once.
        searches: how many searches run side by side, a thread each, and share what they find.
        generations: stop after this many steps.
        start: a solution to start from: a string of 0s and 1s, a list of values, or a dict of
            some by name.
        population: a size runs the paper's hBOA once; None lets hBOA size itself.
        hill_climbing: whether hBOA climbs each solution.
        kappa: the strength of a bias's split counts; None lets the bias choose.
        pruning: whether a bias spares the model builder hopeless candidates.
        max_distance: the hard bias: no dependency between variables further apart than this.

    Example:
        >>> solve(problem, Settings(algorithm="anneal", seed=1, time_limit=2))
    """

    algorithm: str = DEFAULT_ALGORITHM
    seed: int = 0
    target: float | None = None
    gap: float | None = None
    time_limit: float | None = DEFAULT_TIME_LIMIT
    max_calls: int | None = None
    workers: int = 1
    searches: int = 1
    generations: int | None = None
    start: Values | None = None
    population: int | None = None
    hill_climbing: bool = True
    kappa: float | None = None
    pruning: bool = True
    max_distance: float | None = None

    def __post_init__(self) -> None:
        if self.algorithm not in ALGORITHMS:
            raise InputError(f"no algorithm {self.algorithm!r}; choose {', '.join(ALGORITHMS)}")
        if not 0 <= self.seed <= MAX_SEED:
            raise InputError(f"the seed must be from 0 to {MAX_SEED}")
        if self.population is not None and not 2 <= self.population <= MAX_POPULATION:
            raise InputError(f"the population must be from 2 to {MAX_POPULATION:,}")
        if self.target is not None and not math.isfinite(self.target):
            raise InputError("the target must be a finite number")
        if self.gap is not None and not 0 <= self.gap < 1:
            raise InputError("the gap must be from 0 to below 100%, which as a share is 1")
        positive = {"time limit": self.time_limit, "κ": self.kappa, "distance": self.max_distance}
        for name, value in positive.items():
            if value is not None and not 0 < value < math.inf:
                raise InputError(f"the {name} must be a finite number above 0")
        if min(self.workers, 1 if self.max_calls is None else self.max_calls) < 1:
            raise InputError("the numbers of calls and of workers must be at least 1")
        if not 1 <= self.searches <= MAX_SEARCHES:
            raise InputError(f"the number of searches must be from 1 to {MAX_SEARCHES:,}")
        if isinstance(self.start, str) and self.start.strip("01"):
            raise InputError("a start must be a string of 0s and 1s, a list of values, or a dict")

    @property
    def has_default_limit(self) -> bool:
        """The time limit was left out, which is not the same as asking for as many seconds."""
        return self.time_limit is DEFAULT_TIME_LIMIT

    @property
    def is_paper(self) -> bool:
        """Whether it runs the paper's generations: by name, or at a fixed population."""
        return bool(self.population) or ALGORITHMS[self.algorithm].is_paper

    @property
    def options(self) -> list[str]:
        """Those of `OPTIONS` that are not at their defaults."""
        return [
            field.name
            for field in fields(self)
            if field.name in OPTIONS and getattr(self, field.name) != field.default
        ]
