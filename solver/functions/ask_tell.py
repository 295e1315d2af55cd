"""The search for those who make the calls themselves."""

import math
from collections.abc import Sequence
from typing import overload

import numpy as np

from solver.experience.bias import Bias, Experience
from solver.functions.archive import bits_of, point_of
from solver.functions.surrogate import findings_of, leader_of, planner_for, refusal, splits_of
from solver.problems.problem import BlackBox, Sense
from solver.problems.walsh import Terms
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress
from solver.search.optimiser import Task
from solver.search.run import completed
from solver.search.settings import Settings

Bits = np.ndarray | Sequence[int] | str


class AskTell:
    """Ask for solutions, evaluate them however you like, and tell the values in any order.

    Parameters:
        variables: how many bits there are, or their names.
        sense: "max" or "min".
        seed: decides the search.
        noisy: whether one solution may give different values; otherwise none is asked for twice.
        bias: experience from related functions.
        start: a solution to begin with.

    Example:
        >>> search = AskTell(20)
        >>> while not search.finished:
        ...     bits = search.ask()
        ...     search.tell(bits, bits.sum())
        >>> search.best
        20.0
    """

    def __init__(
        self,
        variables: int | Sequence[str],
        sense: Sense = "max",
        *,
        seed: int = 0,
        noisy: bool = False,
        bias: Bias | None = None,
        start: Bits | None = None,
    ) -> None:
        names = () if isinstance(variables, int | np.integer) else tuple(variables)
        size = int(variables) if isinstance(variables, int | np.integer) else len(names)
        self._problem = problem = BlackBox(
            size=size, names=names, sense=sense, noisy=noisy, function=sum
        )
        if cause := refusal(problem):
            raise InputError(cause)
        first = None if start is None else "".join(map(str, self._checked(start)))
        settings = completed(Settings(algorithm="surrogate", seed=seed, start=first), problem, bias)
        self._planner = planner_for(Task(problem, settings, bias, Progress(), math.inf))

    @overload
    def ask(self) -> np.ndarray: ...
    @overload
    def ask(self, count: int) -> list[np.ndarray]: ...
    def ask(self, count: int | None = None) -> np.ndarray | list[np.ndarray]:
        """One array of bits, or a list of `count`, which is shorter only if no more exist."""
        points = self._planner.ask(1 if count is None else count)
        solutions = [bits_of(point, self._problem.size).astype(np.int64) for point in points]
        if count is None and not solutions:
            raise InputError("every solution has been asked for")
        return solutions[0] if count is None else solutions

    def tell(self, solution: Bits, value: float | None) -> None:
        """Any solution will do, asked for or not. None or NaN means that its call failed."""
        has_failed = value is None or math.isnan(value)
        fitness = -math.inf if value is None or has_failed else self._problem.sign * float(value)
        self._planner.tell(point_of(self._checked(solution)), fitness)

    @property
    def calls(self) -> int:
        return len(self._planner.archive)

    @property
    def best(self) -> float | None:
        """For a noisy function, the mean of the leading solution's calls."""
        leader = leader_of(self._planner)
        return self._problem.sign * leader[1] + 0.0 if leader else None

    @property
    def solution(self) -> np.ndarray | None:
        leader = leader_of(self._planner)
        return leader[0].astype(np.int64) if leader else None

    @property
    def finished(self) -> bool:
        """An exact model has been found and solved, or no solution is left. It may never be so."""
        return self._planner.is_exhausted or self._planner.strategy.has_converged

    def terms(self) -> dict[tuple[str, ...], float]:
        """The model so far: each term's variables and the weight of their ±1 product."""
        terms, problem = self._planner.strategy.terms() or Terms(0, [], np.zeros(0)), self._problem
        return {
            tuple(problem.variable_names[variable] for variable in scope): problem.sign * weight
            for scope, weight in zip(terms.scopes, terms.weights.tolist(), strict=True)
        }

    def experience(self) -> Experience:
        """What this search has to teach, for `learn_bias`."""
        terms, leader = self._planner.strategy.terms(), leader_of(self._planner)
        solution = leader[0] if leader else None
        splits = None if terms is None else splits_of(terms)
        return Experience(self._problem, splits, None, solution, findings_of(self._planner))

    def _checked(self, solution: Bits) -> np.ndarray:
        bits = np.array([*solution]).astype(str if isinstance(solution, str) else float)
        zero, one = ("0", "1") if isinstance(solution, str) else (0, 1)
        if bits.shape != (self._problem.size,) or not np.isin(bits, [zero, one]).all():
            raise InputError(f"a solution must be {self._problem.size:,} bits, each 0 or 1")
        return (bits == one).astype(np.uint8)
