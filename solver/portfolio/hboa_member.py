"""Self-sizing hBOA on an arena, whose incumbent is recombined with every generation's best."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from solver.experience.splits import SplitCounts
from solver.hboa import sizing
from solver.hboa.optimisers import PaperHboa, SelfSizingHboa
from solver.portfolio.arena import Arena
from solver.portfolio.recombination import is_sparse
from solver.portfolio.solo import ArenaOptimiser
from solver.problems.problem import Problem
from solver.runtime.errors import InputError
from solver.runtime.progress import Cancelled, Progress
from solver.search import costs
from solver.search.model import Model
from solver.search.optimiser import Optimiser, Task
from solver.search.scheduler import Steps

# The solutions in a knock-out: two rounds of four parents.
_ENTRANTS = 16
# The earlier champions that join each crossing with the incumbent, which makes four parents.
_KEPT_CHAMPIONS = 2
# Recombination may take this share of hBOA's own work, and a gain earns its work once more.
_RECOMBINING_SHARE = 0.7
# From this many entries a variable, the climbers scan all variables for each flip.
_STEEP_READS = 100
# A model that is wanted before hBOA has had a turn is learned without climbing, past these ns.
_QUICK_SKETCH = 2e7


def on_terms(task: Task) -> Optimiser:
    population = task.settings.population
    return PaperHboa(task, population) if population else HboaAlone(task)


def on_function(task: Task) -> Optimiser:
    population = task.settings.population
    return PaperHboa(task, population) if population else SelfSizingHboa(task)


def first_step_work(problem: Problem) -> float:
    """Roughly, the nominal nanoseconds of preparing and climbing the first population."""
    reads = len(problem.tables.variables) + len(problem.clauses.variables)
    is_steep = reads > _STEEP_READS * problem.size or bool(problem.clauses.hard.any())
    climbing = costs.FIRST_CLIMB_VARIABLE * problem.size + costs.FIRST_CLIMB_READ * reads
    return costs.FIRST_POPULATION + climbing + costs.STEEP_CLIMB_PAIR * is_steep * problem.size**2


class HboaMember:
    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        self._hboa: SelfSizingHboa | None = None
        self._stand_in: SelfSizingHboa | None = None
        self._shown = 1, np.nan
        self._allowance = 0.0
        self._champions: list[np.ndarray] = []

    @property
    def has_begun(self) -> bool:
        return self._hboa is not None

    def steps(self) -> Steps:
        """A generation, then each recombination, as a step of its own."""
        for work in self._generations():
            yield work
            yield from self._recombinations(work)

    def whole_steps(self) -> Steps:
        for work in self._generations():
            yield work + sum(self._recombinations(work))

    def _generations(self) -> Steps:
        arena = self._arena
        hboa = SelfSizingHboa(arena.task, arena.land, arena.graph, arena.should_stop)
        while True:
            evaluations, hc_steps, work = hboa.evaluations, hboa.hc_steps, hboa.work
            with suppress(Cancelled):
                hboa.step()
            self._hboa, self._shown = hboa, (hboa.population, hboa.mean_fitness)
            self.show()
            arena.count(hboa.evaluations - evaluations, hboa.hc_steps - hc_steps)
            arena.offer_summed(hboa.best_solution, hboa.best_fitness)
            yield hboa.work - work

    def _recombinations(self, generation_work: float) -> Steps:
        """The best newcomers' champion is crossed with the incumbent, as often as that pays."""
        arena = self._arena
        if not (self._hboa and arena.task.settings.hill_climbing and is_sparse(arena.graph)):
            return
        recombiner = arena.recombiner
        self._allowance += _RECOMBINING_SHARE * generation_work
        for entrants in self._hboa.newcomers(_ENTRANTS):
            if self._allowance <= 0 or arena.best_fitness >= arena.goal or arena.should_stop():
                return
            before, champion = recombiner.total_work, (yield from recombiner.knock_out(entrants))
            has_gained = arena.offer_summed(champion, recombiner.fitness(champion))
            child = recombiner.child([arena.best_solution, champion, *self._champions])
            has_gained |= arena.offer_summed(child, recombiner.fitness(child))
            self._champions = [champion, *self._champions][:_KEPT_CHAMPIONS]
            work = recombiner.take_work()
            self._allowance += (recombiner.total_work - before) * (1 if has_gained else -1)
            yield work

    def show(self) -> None:
        self._arena.population, self._arena.mean_fitness = self._shown

    def model(self) -> Model | None:
        return self._learner().model()

    def splits(self) -> SplitCounts:
        return self._learner().splits()

    def _learner(self) -> SelfSizingHboa:
        """A run that ends before hBOA's first turn still has a model to see and learn from."""
        if self._hboa:
            return self._hboa
        if not self._stand_in:
            arena, settings = self._arena, self._arena.task.settings
            climbs = first_step_work(arena.problem) <= _QUICK_SKETCH
            settings = replace(settings, hill_climbing=climbs)
            task = Task(arena.problem, settings, None, Progress(), np.inf)
            self._stand_in = SelfSizingHboa(task, arena.land, arena.graph)
            self._stand_in.step()
        return self._stand_in


def _search(arena: Arena) -> Steps:
    return HboaMember(arena).steps()


class HboaAlone(ArenaOptimiser):
    def __init__(self, task: Task) -> None:
        if cause := sizing.refusal(task.problem):
            raise InputError(cause, task.problem.name)
        super().__init__(task)
        self._member = HboaMember(self.arena)
        self.run_alone(self._member.whole_steps(), heuristic=_search)

    def model(self) -> Model | None:
        return self._member.model()

    def splits(self) -> SplitCounts:
        return self._member.splits()
