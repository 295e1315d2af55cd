"""What the methods of a run share: the problem, one incumbent and one bound."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from solver.portfolio.elites import Elites
from solver.portfolio.recombination import Recombiner
from solver.problems.distances import Graph, graph_of
from solver.problems.landscape import Landscape, landscape_of
from solver.search import costs
from solver.search.optimiser import Task
from solver.search.result import Ending
from solver.search.scheduler import Steps

# In place of a method, for a solution that the user or a bias gave.
START = "start"
# A float sum stands in for the exact value where it is right to this share.
_TRUSTED_PRECISION = 1e-10
# A solution that is further from the LP's bound than this share may be far worse than a new one.
_NEAR_BOUND = 0.1


class Incumbent(NamedTuple):
    solution: np.ndarray
    fitness: float
    method: str


class UncheckedClaim(NamedTuple):
    """What HiGHS says of an incumbent, in floating point."""

    ending: Ending
    incumbent: Incumbent
    # The exact methods have had their chance, so the run ends on it.
    is_due: bool


class Arena:
    """A member is a generator function of an arena. Each yield ends a short step.

    It yields the step's work in nominal nanoseconds, worked out from counts and never from the
    clock, so that a seed repeats a run. It returns when it has nothing more to give.
    """

    def __init__(self, task: Task) -> None:
        self.task, self.problem = task, task.problem.known_terms
        self.seed, self.goal = task.settings.seed, task.goal
        self._kind = np.uint8 if self.problem.space.is_binary else float
        self.best = Incumbent(np.zeros(self.problem.size, self._kind), -math.inf, "")
        # No fitness is above `bound`. HiGHS estimates it from the formula, and from the model.
        self.bound = self.estimated_bound = self.relaxed_bound = math.inf
        # The run's work by which HiGHS should join; known once the LP is solved.
        self.highs_due = math.inf
        # Set by a member that is to have the next step too.
        self.keeps_turn = False
        # For each kind of neighbourhood, the size of each part and what it gained.
        self.parts: dict[str, list[tuple[float, float]]] = {}
        # Where the LP ended: the places of its "columns" and "rows"; and its "effort".
        self.basis: dict[str, np.ndarray] = {}
        self.claim: UncheckedClaim | None = None
        self.proved = self.is_for_proof = False
        # The gap to the bound, in the specialists' units, and by how much this step narrowed it.
        self.gap, self.narrowed = math.inf, 0.0
        # Whether only a proof, or a first valid solution, will do.
        self.is_pressed = False
        # The member whose turn it is, which gets the credit for what is offered.
        self.method = ""
        self.elites = Elites(self.problem.size)
        self.evaluations = self.hc_steps = 0
        # What the member last said of its own solutions: how many, and their mean fitness.
        self.population, self.mean_fitness = 1, math.nan
        # The work of evaluating offers, which members do not count themselves.
        self.work = 0.0
        self.was_interrupted = False
        self._exact: tuple[np.ndarray, tuple[int, Fraction]] | None = None

    @property
    def best_solution(self) -> np.ndarray:
        """Never changed in place: a better solution is another array."""
        return self.best.solution

    @property
    def best_fitness(self) -> float:
        return self.best.fitness

    @property
    def has_valid(self) -> bool:
        return self.best.fitness >= self.problem.scale.floor - self.problem.scale.rounding

    @property
    def is_near_bound(self) -> bool:
        gap = self.relaxed_bound - self.best.fitness
        return self.has_valid and gap <= _NEAR_BOUND * abs(self.best.fitness)

    def should_stop(self) -> bool:
        """A step that hears True is dropped, since a replay could not repeat it."""
        self.was_interrupted |= self.task.should_stop()
        return self.was_interrupted

    @cached_property
    def land(self) -> Landscape:
        return landscape_of(self.problem)

    @cached_property
    def graph(self) -> Graph:
        return graph_of(self.land)

    @cached_property
    def recombiner(self) -> Recombiner:
        return Recombiner(self.land, self.graph)

    def count(self, evaluations: int, steps: int = 0) -> None:
        self.evaluations += int(evaluations)
        self.hc_steps += int(steps)

    def explore(self, before: float, now: float) -> None:
        """Closing a share of the open tree counts as narrowing the gap by that share."""
        if before < now < 1 and self.gap < math.inf:
            self.narrowed = max(self.narrowed, self.gap * (now - before) / (1 - now))

    def meet(self, solution: np.ndarray, fitness: float) -> None:
        """Note a local optimum among the elites, unless its fitness shows a broken hard clause."""
        if fitness >= self.problem.scale.floor:
            self.elites.add(solution, fitness)

    def is_promising(self, fitness: float) -> bool:
        """Whether a solution whose float sum is this may be better than the incumbent."""
        return fitness > self.best.fitness - self.problem.scale.rounding

    def offer(
        self, solution: np.ndarray, fitness: float = math.inf, method: str | None = None
    ) -> bool:
        """Keep a solution if its exact value is the best. An estimate spares hopeless ones."""
        best = self.best
        if not self.is_promising(fitness):
            return False
        is_first = best.fitness == -math.inf
        if not is_first and np.array_equal(solution, best.solution):
            return False
        solution = solution.astype(self._kind)
        standing = self._standing(solution)
        if not is_first and standing <= self._best_standing():
            return False
        fitness = float(standing[1]) + standing[0] * self.problem.scale.penalty
        self.best = Incumbent(solution, fitness, method or self.method)
        self._exact = solution, standing
        if not standing[0]:
            self.elites.add(solution, fitness)
        return True

    def offer_summed(self, solution: np.ndarray, fitness: float, method: str | None = None) -> bool:
        """`offer`, for a fitness that was just summed afresh: a clear gain is taken on trust."""
        floor, _, rounding = self.problem.scale
        self.meet(solution, fitness)
        is_clear = max(self.best.fitness + rounding, floor) < fitness
        if not is_clear or rounding > _TRUSTED_PRECISION * abs(fitness):
            return self.offer(solution, fitness, method)
        self.best = Incumbent(solution.astype(np.uint8), float(fitness), method or self.method)
        return True

    def prove(self, solution: np.ndarray | None = None, method: str | None = None) -> None:
        """This solution, or else the incumbent, is optimal. The run ends with this step."""
        if solution is not None:
            self.offer(solution, method=method)
        problem, self.proved = self.problem, True
        # A float sum may have fallen short of the true value.
        is_summed = problem.scale.rounding and self.has_valid
        self.bound = (
            problem.sign * problem.evaluate(self.best.solution) if is_summed else self.best.fitness
        )

    def _standing(self, solution: np.ndarray) -> tuple[int, Fraction]:
        """Greater for the better of two solutions, without rounding."""
        problem = self.problem
        parts = problem.tables, problem.clauses, problem.constraints
        reads = sum(len(part.variables) for part in parts)
        self.work += costs.EXACT_VALUE + costs.EXACT_VALUE_READ * reads
        evaluate = problem.exact_value if problem.scale.rounding else problem.evaluate
        return -problem.violations(solution), problem.sign * Fraction(evaluate(solution))

    def _best_standing(self) -> tuple[int, Fraction]:
        if not self._exact or self._exact[0] is not self.best.solution:
            self._exact = self.best.solution, self._standing(self.best.solution)
        return self._exact[1]


Search = Callable[[Arena], Steps]
