"""hBOA as the paper runs it, and as it runs with no settings."""

import numpy as np

from solver.experience.split_statistics import SplitStatistics
from solver.experience.splits import SplitCounts
from solver.hboa import sizing
from solver.hboa.climbers import climber_for
from solver.hboa.population import Population
from solver.hboa.prior import Candidates, biased_prior, plain_prior
from solver.hboa.scoring import Prior
from solver.problems.distances import interaction_graph
from solver.problems.problem import BlackBox
from solver.runtime.errors import InputError
from solver.runtime.random import random_state
from solver.search.model import Model
from solver.search.optimiser import Optimiser, Task

# The trees change slowly, so between structure searches only their counts are renewed.
_RELEARN_EVERY = 4
# Tournaments copy solutions, which makes chance patterns look surer than they are.
_CAUTION = 1.3
# A population has stalled when its best stands this long, or when this few offspring get in.
_PATIENCE = 10
_LEAST_TURNOVER = 0.02


def hboa_for(task: Task) -> Optimiser:
    population = task.settings.population
    return PaperHboa(task, population) if population else SelfSizingHboa(task)


class _Hboa(Optimiser):
    def __init__(self, task: Task, is_gray_box: bool) -> None:
        super().__init__(task)
        if cause := sizing.refusal(task.problem, is_paper=not is_gray_box):
            raise InputError(cause, task.problem.name)
        self._bias = task.experience(SplitStatistics)
        self._random = random_state(task.settings.seed)
        self._graph = interaction_graph(task.problem)
        self._climber = climber_for(task, self._graph if is_gray_box else None)
        self._current: Population | None = None
        self._last_to_learn: Population | None = None

    def _prior(self, candidates: Candidates, size: int, caution: float = 1.0) -> Prior:
        problem, settings, bias = self.task.problem, self.task.settings, self._bias
        if settings.max_distance:
            candidates = candidates.within(settings.max_distance, problem, bias)
        if not (bias and settings.kappa):
            return plain_prior(candidates, size, caution)
        categories = candidates.categories(bias.scheme, problem)
        return biased_prior(candidates, categories, bias, settings.kappa, settings.pruning)

    def _take_stock(self, population: Population) -> None:
        self.population = population.size
        self.evaluations, self.hc_steps = self._climber.evaluations, self._climber.steps
        # A user's function may give both infinities.
        with np.errstate(invalid="ignore", over="ignore"):
            self.mean_fitness = float(population.fitness.sum()) / population.size
        leader = int(population.fitness.argmax())
        if population.fitness[leader] > self.best_fitness:
            self.best_fitness = float(population.fitness[leader])
            self.best_solution = population.solution(leader)
        if population.splits:
            self._last_to_learn = population

    def model(self) -> Model | None:
        return self._current.model() if self._current else None

    def splits(self) -> SplitCounts:
        models = self._last_to_learn.splits if self._last_to_learn else []
        return SplitCounts.of_models(models, self.task.problem.size)


class PaperHboa(_Hboa):
    """One population, until it is uniform or has had a generation per variable."""

    def __init__(self, task: Task, population: int) -> None:
        super().__init__(task, is_gray_box=False)
        if population * task.problem.size > sizing.MOST_BITS:
            most = sizing.MOST_BITS // task.problem.size
            raise InputError(f"the population can be at most {most:,} here", task.problem.name)
        self.population = population

    def step(self) -> None:
        size, variables = self.population, self.task.problem.size
        if self._current:
            self._current.advance(self.task.should_stop)
        else:
            prior = self._prior(Candidates.all_pairs(variables), size)
            window = max(1, min(variables, size // 20))
            self._current = Population(size, prior, window, self._climber, self._random)
        self._take_stock(self._current)
        self.finished = self._current.generations >= variables or self._current.is_uniform()


class SelfSizingHboa(_Hboa):
    """Ever larger populations, each given up once it stalls."""

    def __init__(self, task: Task) -> None:
        self._is_function = isinstance(task.problem, BlackBox)
        super().__init__(task, is_gray_box=not self._is_function)
        self._has_stalled = False
        self._attempts_best, self._improved_at = 0.0, 0

    def step(self) -> None:
        should_stop = self.task.should_stop
        if self._current and not self._has_stalled:
            relearn = self._is_function or self._current.generations % _RELEARN_EVERY == 0
            self._judge(self._current, self._current.advance(should_stop, relearn))
        else:
            self._current = self._new_population(self._next_size())
            self._attempts_best, self._improved_at = self._current.fitness.max(), 0
            self._has_stalled = False
            if self._attempts_best >= self.task.goal:
                # Climbing alone solved it, yet the run should leave a model to see and learn from.
                self._current.learn(should_stop)
        self._take_stock(self._current)

    def _judge(self, population: Population, replaced: int) -> None:
        best = population.fitness.max()
        if best > self._attempts_best:
            self._attempts_best, self._improved_at = best, population.generations
        is_idle = population.generations - self._improved_at >= _PATIENCE
        self._has_stalled = is_idle or replaced < _LEAST_TURNOVER * population.size

    def _next_size(self) -> int:
        variables = self.task.problem.size
        if self._current:
            return min(2 * self._current.size, sizing.largest_population(variables))
        if self._bias:
            return sizing.predicted_population(self._bias, variables)
        return sizing.SMALLEST_POPULATION

    def _new_population(self, size: int) -> Population:
        variables = self.task.problem.size
        if self._is_function:
            candidates = Candidates.all_pairs(variables)
        else:
            candidates = Candidates.nearest(self._graph, sizing.candidate_count(size))
        prior = self._prior(candidates, size, _CAUTION)
        window = sizing.replacement_window(size, variables)
        return Population(size, prior, window, self._climber, self._random)
