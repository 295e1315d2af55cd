"""hBOA as the paper runs it, and as it runs with no settings."""

from solver.experience.splits import SplitCounts
from solver.hboa.climbers import climber_for
from solver.hboa.model import Model
from solver.hboa.population import Population
from solver.hboa.prior import Candidates, biased_prior, candidates_of, plain_prior
from solver.hboa.scoring import Prior
from solver.hboa.sizing import TUNE, first_population, largest_population
from solver.problems.problem import BlackBox
from solver.runtime.errors import InputError
from solver.runtime.random import random_state
from solver.search.optimiser import Optimiser, Task

MAX_VARIABLES = 50_000
# Where every variable is a candidate for every tree, memory grows with their square.
MAX_VARIABLES_UNRESTRICTED = 5_000


def hboa_for(task: Task) -> Optimiser:
    return PaperHboa(task) if task.settings.population else SelfSizingHboa(task)


class _Hboa(Optimiser):
    def __init__(self, task: Task, sweeps: int) -> None:
        super().__init__(task)
        self._random = random_state(task.settings.seed)
        self._climber = climber_for(task, sweeps)
        self._current: Population | None = None
        self._splits = []

    def _candidates(self, nearest: int | None) -> Candidates:
        task = self.task
        limit = MAX_VARIABLES if nearest else MAX_VARIABLES_UNRESTRICTED
        if task.problem.size > limit:
            how = "" if nearest else " at a fixed population or on a Python function"
            raise InputError(f"hBOA{how} takes at most {limit:,} variables", task.problem.name)
        return candidates_of(task.problem, nearest, task.settings.max_distance, task.bias)

    def _prior(self, candidates: Candidates, size: int, caution: float = 1.0) -> Prior:
        task = self.task
        if task.bias and task.settings.kappa:
            return biased_prior(candidates, task.problem, task.bias, task.settings.kappa)
        return plain_prior(candidates, size, caution)

    def _take_stock(self, population: Population) -> None:
        self.population = population.size
        self.evaluations, self.hc_steps = self._climber.evaluations, self._climber.steps
        self.mean_fitness = float(population.fitness.sum()) / population.size
        leader = int(population.fitness.argmax())
        if population.fitness[leader] > self.best_fitness:
            self.best_fitness = float(population.fitness[leader])
            self.best_solution = population.solution(leader)
        if population.splits:
            self._splits = population.splits

    def model(self) -> Model | None:
        return self._current.model() if self._current else None

    def splits(self) -> SplitCounts:
        return SplitCounts.of_models(self._splits, self.task.problem.size)


class PaperHboa(_Hboa):
    """One population, until it is uniform or has had a generation per variable."""

    def __init__(self, task: Task) -> None:
        super().__init__(task, sweeps=0)

    def step(self) -> None:
        variables = self.task.problem.size
        if self._current:
            self._current.advance(self.task.progress.cancel_flag)
        else:
            size = self.task.settings.population
            prior = self._prior(self._candidates(None), size)
            window = max(1, min(variables, size // 20))
            self._current = Population(size, prior, window, self._climber, self._random)
        self._take_stock(self._current)
        self.finished = self._current.generations >= variables or self._current.is_uniform()


class SelfSizingHboa(_Hboa):
    """Ever larger populations, each given up once it stalls."""

    def __init__(self, task: Task) -> None:
        super().__init__(task, sweeps=TUNE["sweeps"])
        self._has_stalled = True
        self._best_of_attempt = self._improved_at = 0.0
        self._attempts = 0

    def step(self) -> None:
        if self._current and not self._has_stalled:
            relearn = self._current.generations % TUNE["every"] == 0
            replaced = self._current.advance(self.task.progress.cancel_flag, relearn)
            best = self._current.fitness.max()
            if best > self._best_of_attempt:
                self._best_of_attempt, self._improved_at = best, self._current.generations
            idle = self._current.generations - self._improved_at
            self._has_stalled = idle >= TUNE["pat"] or replaced < TUNE["stall"] * self._current.size
        else:
            self._current = self._next_population()
            self._best_of_attempt, self._improved_at = self._current.fitness.max(), 0
            self._has_stalled = False
        self._take_stock(self._current)

    def _next_population(self) -> Population:
        problem = self.task.problem
        if self._current:
            size = min(int(TUNE["grow"] * self._current.size), largest_population(problem.size))
        else:
            size = first_population(problem, self.task.bias)
        nearest = None if isinstance(problem, BlackBox) else TUNE["near"]
        prior = self._prior(self._candidates(nearest), size, TUNE["weight"])
        return Population(size, prior, min(size, TUNE["window"]), self._climber, self._random)
