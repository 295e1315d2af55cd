"""`anneal` and `ils` as algorithms of their own, on terms or on a user's function."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from solver.portfolio.base import SingleSearch
from solver.portfolio.black_box import BlackBoxChain
from solver.portfolio.chains import QUENCH_SWEEPS, cooling, temperature_range
from solver.portfolio.solo import Solo
from solver.problems.problem import BlackBox
from solver.search.optimiser import Optimiser, Task

_FIRST_SWEEPS, _GROWTH = 32, 1.8


def annealing(task: Task) -> Optimiser:
    if isinstance(task.problem, BlackBox):
        return FunctionAnnealing(task)
    from solver.portfolio.anneal import search

    return Solo(task, search, heuristic=search)


def local_search(task: Task) -> Optimiser:
    if isinstance(task.problem, BlackBox):
        return FunctionLocalSearch(task)
    from solver.portfolio.ils import search

    return Solo(task, search, heuristic=search)


class FunctionAnnealing(SingleSearch):
    def steps(self) -> Iterator[None]:
        chain = BlackBoxChain(self.task)
        self._take_stock(chain, chain.sweep(np.zeros(QUENCH_SWEEPS + 1)))
        yield
        hot, cold = temperature_range(chain.barriers(), 0.0)
        for anneal in count():
            chain.restart(hot)
            for temperatures in cooling(hot, cold, int(_FIRST_SWEEPS * _GROWTH**anneal), 1):
                self._take_stock(chain, chain.sweep(temperatures))
                yield

    def _take_stock(self, chain: BlackBoxChain, evaluations: int) -> None:
        self.evaluations += evaluations
        self.mean_fitness = chain.mean_fitness
        self.offer(chain.best_solution, chain.best_fitness)


class FunctionLocalSearch(FunctionAnnealing):
    def steps(self) -> Iterator[None]:
        chain = BlackBoxChain(self.task)
        for evaluations in chain.kicks_and_climbs():
            self._take_stock(chain, evaluations)
            yield
