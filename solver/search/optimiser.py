"""What the run loop asks of every optimiser."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol, TypeVar, cast

import numpy as np

from solver.calling.ledger import Ledger
from solver.experience.bias import Bias
from solver.experience.kind import ExperienceKind, Findings, Start
from solver.experience.methods import PaidMethods
from solver.experience.splits import SplitCounts
from solver.problems.problem import AnyProblem, BlackBox
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress
from solver.search.algorithms import ALGORITHMS
from solver.search.deadline import Deadline
from solver.search.model import Model
from solver.search.result import Conflict, Ending, Point, Stage
from solver.search.scheduler import Contribution
from solver.search.settings import Settings

Kind = TypeVar("Kind", bound=ExperienceKind)


class Adviser(Protocol):
    """Chooses the next method from what a search has seen so far, and can say why."""

    def choose(self, features: np.ndarray, allowed: Sequence[str]) -> str: ...

    def reason(self, features: np.ndarray, method: str) -> str: ...


@dataclass(frozen=True)
class Task:
    problem: AnyProblem
    settings: Settings
    bias: Bias | None
    progress: Progress
    # The fitness at which to stop, rounding allowed for; infinite without a target.
    goal: float
    deadline: Deadline = field(default_factory=Deadline)
    # One of the further searches of a parallel run, which leave proofs to the first.
    is_helper: bool = False
    # For a function: where its calls go, and what chooses among the methods for reals.
    ledger: Ledger | None = None
    adviser: Adviser | None = None
    # The methods that had to join late, being compiled; None if the run is to wait for them.
    passed_over: set[str] | None = None

    @property
    def function(self) -> BlackBox:
        """The problem, for a method that takes only functions."""
        return cast(BlackBox, self.problem)

    def experience(self, wanted: type[Kind]) -> Kind | None:
        """What the bias holds of one kind, if that applies to this problem and algorithm."""
        return next((kind for kind in self._kinds if isinstance(kind, wanted)), None)

    @property
    def paid(self) -> PaidMethods:
        return self.experience(PaidMethods) or PaidMethods(())

    @cached_property
    def starts(self) -> list[Start]:
        """The user's own solution first, then what the bias suggests; worked out on first use."""
        problem = self.problem
        suggested = [start for kind in self._kinds for start in kind.starts(problem)]
        if self.settings.start is None:
            return suggested
        return [Start(problem.completed(problem.space.point(self.settings.start))), *suggested]

    @cached_property
    def _kinds(self) -> list[ExperienceKind]:
        held = self.bias.kinds if self.bias else {}
        usable = (held.get(name) for name in ALGORITHMS[self.settings.algorithm].experience)
        return [kind for kind in usable if kind and not kind.refusal(self.problem)]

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
        # What found the best solution, where an optimiser joins several methods.
        self.method = ""
        # Set when another step would be pointless; `proved` when the best is known optimal.
        self.finished = False
        self.proved = False
        # Set to end the run for a reason of its own.
        self.ending: Ending | None = None
        # In nominal nanoseconds, from counts; parallel searches keep step by it.
        self.work = 0.0
        # No fitness is above `bound`, as proved exactly; `estimated_bound` trusts floating point.
        self.bound = self.estimated_bound = math.inf
        self.stages: list[Stage] = []

    @abstractmethod
    def step(self) -> None:
        """Do one generation, or a like amount of work; it may end early at the goal.

        Once the task should stop, any step but the first may raise `Cancelled`, with its best
        solution and counts unchanged. The run then ends where a replay of its whole steps does.
        """

    def take(self, solution: np.ndarray, method: str, proved: bool) -> None:
        """A find of a search that runs beside this one."""
        problem = self.task.problem
        penalties = problem.violations(solution) * problem.scale.penalty
        if (fitness := problem.sign * problem.evaluate(solution) - penalties) > self.best_fitness:
            self.best_solution, self.best_fitness, self.method = solution, fitness, method
        self.proved |= proved

    def report(self, point: Point) -> None:
        task = self.task
        name = task.problem.name or "Solving"
        task.progress.report(name, point.cpu_seconds, task.settings.time_limit)

    def close(self) -> bool:
        """Called after the last step. True if that changed its best solution or its counts."""
        return False

    def contributions(self) -> list[Contribution]:
        """What each of its methods has cost and gained."""
        return []

    def conflict(self) -> Conflict:
        """Asked once the problem has turned out infeasible."""
        return Conflict()

    def model(self) -> Model | None:
        """The network that the last step learned."""
        return None

    def splits(self) -> SplitCounts | None:
        """The split counts of the models that a bias should learn from."""
        return None

    def findings(self) -> Findings:
        """Whatever else the run leaves for a bias. It is stored with the run."""
        return {}


class Infeasible(InputError):
    """What a step raises once it has proved that no solution is valid."""
