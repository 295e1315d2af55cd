"""Everything that decides a run, apart from the problem and the bias."""

import math
from dataclasses import dataclass

from solver.runtime.errors import InputError

ALGORITHMS = ("hboa", "anneal", "ils", "exact")
DEFAULT_TIME_LIMIT = 30.0
MAX_SEED = 2**63 - 1
MAX_POPULATION = 2**20


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Plain values only, so that `dataclasses.asdict` stores them and a replay repeats the run."""

    algorithm: str = "hboa"
    seed: int = 0
    # In the problem's units; None takes the problem's optimum, if it has one.
    target: float | None = None
    # CPU seconds; None is no limit.
    time_limit: float | None = DEFAULT_TIME_LIMIT
    # Stop after this many generations; a replay sets it in place of the time limit.
    generations: int | None = None
    # A size runs the paper's algorithm once at that size; None lets hBOA size itself.
    population: int | None = None
    hill_climbing: bool = True
    # The strength of the bias; None lets the bias choose.
    kappa: float | None = None
    # A bias spares the model builder hopeless candidates; without it, it is the paper's alone.
    pruning: bool = True
    # The hard bias: no dependency between variables further apart than this.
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
        positive = {"time limit": self.time_limit, "κ": self.kappa, "distance": self.max_distance}
        for name, value in positive.items():
            if value is not None and not 0 < value < math.inf:
                raise InputError(f"the {name} must be a finite number above 0")
