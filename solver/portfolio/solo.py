"""Members of the portfolio as optimisers."""

import math
from typing import cast

import numpy as np

from solver.experience.kind import Findings
from solver.portfolio.arena import START, Arena, Search
from solver.portfolio.members import FIND_CONFLICT
from solver.portfolio.recombination import is_sparse
from solver.portfolio.small_weights import refine
from solver.portfolio.turns import Runner, Share, Turns
from solver.runtime.clock import imported
from solver.runtime.progress import Cancelled
from solver.search.optimiser import Optimiser, Task
from solver.search.result import Conflict
from solver.search.scheduler import Contribution, Steps

# The nanoseconds after which a run may look into what seldom applies.
HEAD_START = 2e6
# The first step takes in any set-up, up to these nanoseconds, so as to show a real solution.
_FIRST_WORK = 2e7


class ArenaOptimiser(Optimiser):
    """Shows an arena's incumbent after each whole step of its members."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self.arena = Arena(task)
        self.turns = Turns(self.arena)

    def run_alone(self, steps: Steps, heuristic: Search | None) -> None:
        """A heuristic is also run on the weights that floats would lose."""
        arena, name = self.arena, self.task.settings.algorithm
        for start in self.task.starts:
            arena.offer(start.solution, method=START)
        self.turns.add(Runner(name, steps))
        if heuristic:
            self.turns.add(Runner(name, refine(arena, heuristic), Share(1, delay=HEAD_START)))

    def advance(self) -> None:
        self.finished = not self.turns.advance()

    def step(self) -> None:
        arena, is_first = self.arena, self.best_fitness == -math.inf
        self.advance()
        while (
            arena.best_fitness == -math.inf and self.turns.work < _FIRST_WORK and not self.finished
        ):
            self.advance()
        if arena.best_fitness == -math.inf:
            # A run that is stopped at once still has an answer.
            arena.offer(arena.best_solution)
        if arena.was_interrupted and not is_first:
            raise Cancelled
        self._show()

    def take(self, solution: np.ndarray, method: str, proved: bool) -> None:
        arena = self.arena
        parents = [arena.best_solution, solution]
        if arena.offer(solution, method=method):
            parents.reverse()
        if proved:
            arena.prove()
        elif "constraints" not in arena.problem.needs and is_sparse(arena.graph):
            child = arena.recombiner.child(parents)
            arena.offer(child, arena.recombiner.fitness(child), method)
            arena.work += arena.recombiner.take_work()
        self._show()

    def close(self) -> bool:
        self.turns.close()
        return False

    def conflict(self) -> Conflict:
        find_conflict = imported(FIND_CONFLICT)
        return cast(Conflict, find_conflict(self.arena.problem, self.task.should_stop))

    def findings(self) -> Findings:
        found = dict(self.arena.elites.findings())
        if parts := self.arena.parts:
            sizes = np.array([_paying_size(*np.transpose(own)) for own in parts.values()])
            found["sizes"] = {"names": np.array([*parts]), "values": sizes}
        if self.arena.basis:
            is_closed = self.proved or self.arena.claim is not None
            found["basis"] = self.arena.basis | {"closed": np.array([is_closed])}
        return found

    def contributions(self) -> list[Contribution]:
        return self.turns.scheduler.contributions()

    def _show(self) -> None:
        arena = self.arena
        self.turns.credit()
        self.work = self.turns.work
        self.best_solution, self.best_fitness, self.method = arena.best
        self.evaluations, self.hc_steps = arena.evaluations, arena.hc_steps
        self.population, self.mean_fitness = arena.population, arena.mean_fitness
        self.proved = arena.proved
        self.bound = arena.bound
        least = min(self.bound, arena.estimated_bound, arena.relaxed_bound)
        self.estimated_bound = max(least, self.best_fitness)
        claim = arena.claim if arena.claim and arena.claim.incumbent is arena.best else None
        is_over = claim and (claim.is_due or self.task.deadline.has_passed())
        self.ending = claim.ending if claim and is_over else None


def _paying_size(sizes: np.ndarray, gains: np.ndarray) -> float:
    """Weighted by gain: small parts gain often, but it is the large ones that move far."""
    return max(1.0, np.exp(np.average(np.log(sizes), weights=gains if gains.any() else None)))


class Solo(ArenaOptimiser):
    """One member alone."""

    def __init__(self, task: Task, search: Search, heuristic: Search | None = None) -> None:
        super().__init__(task)
        self.run_alone(search(self.arena), heuristic)
