"""hBOA as the paper runs it, and as it runs with no settings."""

from abc import abstractmethod
from collections.abc import Callable, Iterator

import numpy as np

from solver.experience.split_statistics import SplitStatistics
from solver.experience.splits import SplitCounts
from solver.hboa import sizing
from solver.hboa.climbers import AdditiveClimber, Climber, climber_for
from solver.hboa.population import Population
from solver.hboa.prior import Candidates, biased_prior, plain_prior
from solver.hboa.scoring import Prior
from solver.problems.distances import Graph
from solver.problems.landscape import Landscape
from solver.runtime.errors import InputError
from solver.runtime.random import random_state
from solver.search.algorithms import ALGORITHMS
from solver.search.model import Model
from solver.search.optimiser import Optimiser, Task

# In generations. The trees change slowly, so in between only their counts are renewed.
_RELEARN_EVERY = 4
# Times the paper's cost of a split: tournaments copy solutions, so chance patterns look surer.
_CAUTION = 1.3
# A population has stalled, and a larger one would do better, when its best stands this long,
_IDLE_GENERATIONS = 10
# or when offspring replace less than this share of it.
_LEAST_TURNOVER = 0.02
# In nominal nanoseconds: a shorter run would not repay preparing a bias's prior.
_BIAS_DELAY = 5e6


def _check_size(task: Task, is_paper: bool) -> None:
    if cause := sizing.refusal(task.problem, is_paper):
        raise InputError(cause, task.problem.name)


class _Hboa(Optimiser):
    """Ever larger populations, each given up once it stalls."""

    def __init__(
        self, task: Task, climber: Climber, graph: Graph | None, should_stop: Callable[[], bool]
    ) -> None:
        super().__init__(task)
        self._bias = task.experience(SplitStatistics)
        self._random = random_state(task.settings.seed)
        self._climber, self._graph, self._should_stop = climber, graph, should_stop
        self._model_work = 0.0
        self._current: Population | None = None
        self._last_to_learn: Population | None = None
        self._has_stalled = False
        self._attempts_best, self._improved_at = 0.0, 0

    def step(self) -> None:
        if self._current and not self._has_stalled:
            relearn = not self._graph or self._current.generations % _RELEARN_EVERY == 0
            self._judge(self._current, self._current.advance(self._should_stop, relearn))
        else:
            size = 2 * self._current.size if self._current else sizing.SMALLEST_POPULATION
            size = min(size, sizing.largest_population(self.task.problem.size))
            self._current = self._new_population(size)
            self._attempts_best, self._improved_at = self._current.fitness.max(), 0
            self._has_stalled = False
        self._take_stock(self._current)

    @abstractmethod
    def _new_population(self, size: int) -> Population:
        """Of `size`, unless it knows better."""

    def _judge(self, population: Population, replaced: int) -> None:
        best = population.fitness.max()
        if best > self._attempts_best:
            self._attempts_best, self._improved_at = best, population.generations
        is_idle = population.generations - self._improved_at >= _IDLE_GENERATIONS
        self._has_stalled = is_idle or replaced < _LEAST_TURNOVER * population.size

    def _populate(self, size: int, prior: Prior, window: int) -> Population:
        """With a graph, starts are the business of the incumbent."""
        starts = [] if self._current or self._graph else self.task.starts
        return Population(size, prior, window, self._climber, self._random, starts)

    def _prior(
        self, candidates: Candidates, size: int, caution: float = 1.0, is_biased: bool = True
    ) -> Prior:
        problem, settings, bias = self.task.problem, self.task.settings, self._bias
        if settings.max_distance:
            candidates = candidates.within(settings.max_distance, problem, bias)
        if not (bias and settings.kappa and is_biased):
            return plain_prior(candidates, size, caution)
        categories = candidates.categories(bias.scheme, problem)
        pruning = settings.pruning and not ALGORITHMS[settings.algorithm].is_paper
        return biased_prior(candidates, categories, bias, settings.kappa, pruning)

    def _take_stock(self, population: Population) -> None:
        self.population = population.size
        self._model_work += population.take_work()
        self.work = self._climber.work + self._model_work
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
    """The paper's generations.

    A given population runs once, until it is uniform or has had a generation per variable.
    """

    def __init__(self, task: Task, population: int | None) -> None:
        _check_size(task, is_paper=True)
        super().__init__(task, climber_for(task), None, task.should_stop)
        if population and population > (most := sizing.MOST_BITS // task.problem.size):
            raise InputError(f"the population can be at most {most:,} here", task.problem.name)
        self._fixed = population
        self._last_prior: Prior | None = None

    def step(self) -> None:
        super().step()
        if self._fixed and (population := self._current):
            is_spent = population.generations >= self.task.problem.size
            self._has_stalled, self.finished = False, is_spent or population.is_uniform()

    def _new_population(self, size: int) -> Population:
        size, variables = self._fixed or size, self.task.problem.size
        # Only the plain cost of a split depends on the population.
        if not (self._last_prior and self.task.settings.kappa):
            self._last_prior = self._prior(Candidates.all_pairs(variables), size)
        return self._populate(size, self._last_prior, sizing.paper_window(size, variables))


def as_in_paper(task: Task) -> PaperHboa:
    return PaperHboa(task, task.settings.population)


class SelfSizingHboa(_Hboa):
    """With a graph, trees test only near variables; without, any pair may link."""

    def __init__(
        self,
        task: Task,
        land: Landscape | None = None,
        graph: Graph | None = None,
        should_stop: Callable[[], bool] | None = None,
    ) -> None:
        _check_size(task, is_paper=False)
        should_stop = should_stop or task.should_stop
        climber = AdditiveClimber(task, land, graph, should_stop) if land else climber_for(task)
        super().__init__(task, climber, graph, should_stop)

    def newcomers(self, count: int) -> Iterator[np.ndarray]:
        """The members that the last step brought in, best first and a few at a time."""
        assert self._current
        members = self._current.newcomers()
        for first in range(0, len(members), count):
            yield self._current.solution(members[first : first + count])

    def model(self) -> Model | None:
        self._ensure_model()
        return super().model()

    def splits(self) -> SplitCounts:
        self._ensure_model()
        return super().splits()

    def _ensure_model(self) -> None:
        """Climbing alone may end a run, which should still leave a model to see and learn from."""
        if self._current and not self._last_to_learn:
            self._current.preview()
            self._last_to_learn = self._current

    def _new_population(self, size: int) -> Population:
        variables = self.task.problem.size
        # Calls of a function are always dear enough.
        is_biased = not self._graph or self.work >= _BIAS_DELAY
        if self._bias and is_biased:
            size = max(size, sizing.predicted_population(self._bias, variables))
        if self._graph:
            candidates = Candidates.nearest(self._graph, sizing.candidate_count(size))
        else:
            candidates = Candidates.all_pairs(variables)
        if is_ordered := variables > sizing.MOST_UNORDERED:
            ranks = np.random.default_rng(self._random).permutation(variables)
            candidates = candidates.only(ranks[candidates.variables] < ranks[candidates.trees])
        prior = self._prior(candidates, size, _CAUTION, is_biased)._replace(is_acyclic=is_ordered)
        return self._populate(size, prior, sizing.replacement_window(size, variables))
