"""What the run loop asks of every optimiser."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field

import numpy as np

from solver.experience.bias import Bias
from solver.experience.splits import SplitCounts
from solver.hboa.model import Model
from solver.problems.problem import AnyProblem
from solver.runtime.progress import Progress
from solver.search.deadline import Deadline
from solver.search.settings import Settings


@dataclass(frozen=True)
class Task:
    problem: AnyProblem
    settings: Settings
    bias: Bias | None
    progress: Progress
    # The fitness at which to stop, rounding allowed for; infinite without a target.
    goal: float
    deadline: Deadline = field(default_factory=Deadline)

    def should_stop(self) -> bool:
        """Wait out a pause, then say whether the run was cancelled or its time is up."""
        if self.progress.paused:
            with self.deadline.held():
                self.progress.should_stop()
        return self.progress.cancelled or self.deadline.has_passed()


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
        """Do one generation, or a like amount of work; it may end early at the goal.

        Once the task should stop, any step but the first may raise `Cancelled`, with its best
        solution and counts unchanged. The run then ends where a replay of its whole steps does.
        """

    def model(self) -> Model | None:
        """The network that the last step learned."""
        return None

    def splits(self) -> SplitCounts | None:
        """The split counts of the models that a bias should learn from."""
        return None
