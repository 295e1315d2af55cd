"""`anneal` and `ils` as algorithms of their own, on terms or on a user's function."""

from collections.abc import Callable, Iterator
from itertools import count

import numpy as np

from solver.portfolio.black_box import BlackBoxChain
from solver.portfolio.chains import QUENCH_SWEEPS, cooling, temperature_range
from solver.portfolio.solo import Solo
from solver.problems.problem import BlackBox
from solver.search.optimiser import Optimiser, Task

_FIRST_SWEEPS, _GROWTH = 32, 1.8


def annealing(task: Task) -> Optimiser:
    if isinstance(task.problem, BlackBox):
        return _OnFunction(task, _anneals)
    from solver.portfolio.anneal import search

    return Solo(task, search, heuristic=search)


def local_search(task: Task) -> Optimiser:
    if isinstance(task.problem, BlackBox):
        return _OnFunction(task, BlackBoxChain.kicks_and_climbs)
    from solver.portfolio.ils import search

    return Solo(task, search, heuristic=search)


def _anneals(chain: BlackBoxChain) -> Iterator[int]:
    yield chain.sweep(np.zeros(QUENCH_SWEEPS + 1))
    hot, cold = temperature_range(chain.barriers(), 0.0)
    for anneal in count():
        chain.restart(hot)
        for temperatures in cooling(hot, cold, int(_FIRST_SWEEPS * _GROWTH**anneal), 1):
            yield chain.sweep(temperatures)


class _OnFunction(Optimiser):
    """`moves` drives a chain, and yields the calls that each step made."""

    def __init__(self, task: Task, moves: Callable[[BlackBoxChain], Iterator[int]]) -> None:
        super().__init__(task)
        self._chain = BlackBoxChain(task)
        self._steps = moves(self._chain)

    def step(self) -> None:
        chain = self._chain
        self.evaluations += next(self._steps)
        self.mean_fitness = chain.mean_fitness
        self.best_solution, self.best_fitness = chain.best_solution, chain.best_fitness
