"""The search for those who make the calls themselves."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, overload

import numpy as np

from solver.experience.bias import Bias, Experience
from solver.functions.search import CallSearch
from solver.functions.surrogate import refusal, splits_of
from solver.problems.problem import BlackBox, Sense
from solver.problems.space import Space, Values, Variable
from solver.problems.walsh import Terms
from solver.runtime.errors import InputError
from solver.runtime.progress import Progress
from solver.search.optimiser import Task
from solver.search.run import completed
from solver.search.settings import Settings


class AskTell:
    """Ask for solutions, evaluate them however you like, and tell the values in any order.

    Parameters:
        variables: how many bits there are, or their names; or `Variable`s, and then a solution
            is a dict by name.
        sense: "max" or "min".
        constraints: linear ones that every solution asked for meets, such as "a + 2 b <= 6".
        budget: how many calls you expect to make; a search of bits plans for a small one.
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
        variables: int | Sequence[str] | Sequence[Variable] | Space,
        sense: Sense = "max",
        *,
        constraints: Sequence[str] = (),
        budget: int | None = None,
        seed: int = 0,
        noisy: bool = False,
        bias: Bias | None = None,
        start: Values | None = None,
    ) -> None:
        given: dict[str, Any]
        if isinstance(variables, int | np.integer):
            given = {"size": int(variables)}
        elif isinstance(variables, Space) or any(isinstance(one, Variable) for one in variables):
            given = {"variables": variables}
        else:
            given = {"size": len(variables), "names": tuple(variables)}
        self._problem = problem = BlackBox(
            sense=sense, noisy=noisy, constraints=constraints, function=sum, **given
        )
        if cause := refusal(problem):
            raise InputError(cause)
        settings = Settings(algorithm="surrogate", seed=seed, start=start, max_calls=budget)
        task = Task(problem, completed(settings, problem, bias), bias, Progress(), math.inf)
        self._search = CallSearch(task)

    @overload
    def ask(self) -> Any: ...
    @overload
    def ask(self, count: int) -> list[Any]: ...
    def ask(self, count: int | None = None) -> Any:
        """One solution, or a list of `count`, which is shorter only if no more exist."""
        points = self._search.ask(1 if count is None else count)
        solutions = list(map(self._problem.space.argument, points))
        if count is None and not solutions:
            raise InputError("every solution has been asked for")
        return solutions[0] if count is None else solutions

    def tell(self, solution: Values, value: float | None) -> None:
        """Any solution will do, asked for or not. None or NaN means that it has no value."""
        problem, point = self._problem, self._point(solution)
        is_allowed = not problem.region or problem.region.holds(point)
        if value is None or math.isnan(value) or not is_allowed:
            self._search.tell(point, -math.inf)
        else:
            self._search.tell(point, problem.sign * float(value))

    @property
    def calls(self) -> int:
        return self._search.calls

    @property
    def best(self) -> float | None:
        """For a noisy function, the mean of the leading solution's calls."""
        leader = self._search.leader()
        return self._problem.sign * leader[1] + 0.0 if leader else None

    @property
    def solution(self) -> Any:
        leader = self._search.leader()
        return self._problem.space.argument(leader[0]) if leader else None

    @property
    def finished(self) -> bool:
        """An exact model has been found and solved, or no solution is left. It may never be so."""
        return self._search.is_exhausted or self._search.has_converged

    def terms(self) -> dict[tuple[str, ...], float]:
        """The model of bits so far: each term's variables and the weight of their ±1 product."""
        terms, problem = self._search.terms() or Terms(0, [], np.zeros(0)), self._problem
        return {
            tuple(problem.variable_names[variable] for variable in scope): problem.sign * weight
            for scope, weight in zip(terms.scopes, terms.weights.tolist(), strict=True)
        }

    def experience(self) -> Experience:
        """What this search has to teach, for `learn_bias`."""
        terms, leader = self._search.terms(), self._search.leader()
        splits = None if terms is None else splits_of(terms)
        solution = leader[0] if leader else None
        return Experience(self._problem, splits, None, solution, self._search.findings())

    def _point(self, solution: Values) -> np.ndarray:
        space = self._problem.space
        if space.variables:
            point = space.point(solution)
            needed = space.values(point) if isinstance(solution, Mapping) else {}
            if missing := [name for name in needed if name not in solution]:
                raise InputError(f"the solution has no value for {missing[0]!r}")
            return point
        bits = np.array([*solution]).astype(str if isinstance(solution, str) else float)
        zero, one = ("0", "1") if isinstance(solution, str) else (0, 1)
        if bits.shape != (len(space),) or not np.isin(bits, [zero, one]).all():
            raise InputError(f"a solution must be {len(space):,} bits, each 0 or 1")
        return (bits == one).astype(np.uint8)
