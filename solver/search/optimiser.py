"""What the run loop asks of every optimiser."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from solver.experience.bias import Bias
from solver.experience.splits import SplitCounts
from solver.hboa.model import Model
from solver.problems.problem import AnyProblem
from solver.runtime.progress import Progress
from solver.search.settings import Settings


@dataclass(frozen=True)
class Task:
    problem: AnyProblem
    settings: Settings
    bias: Bias | None
    progress: Progress
    # The fitness at which to stop, rounding allowed for; infinite without a target.
    goal: float


class Optimiser(ABC):
    """A search that advances in short steps, each decided by the seed and never by the clock.

    Fitness is always maximised: it is `problem.sign * value`, less a penalty for each broken
    hard clause that puts every invalid solution below every valid one.
    """

    def __init__(self, task: Task) -> None:
        self.task = task
        self.best_solution = np.zeros(task.problem.size, np.uint8)
        self.best_fitness = -math.inf
        self.mean_fitness = math.nan
        self.evaluations = 0
        self.hc_steps = 0
        self.population = 1
        # Set when another step would be pointless; `proved` when the best is known optimal.
        self.finished = False
        self.proved = False

    @abstractmethod
    def step(self) -> None:
        """Do one generation, or a like amount of work; it may end early at the goal."""

    def model(self) -> Model | None:
        """The network that the last step learned."""
        return None

    def splits(self) -> SplitCounts | None:
        """The split counts of the models that a bias should learn from."""
        return None
