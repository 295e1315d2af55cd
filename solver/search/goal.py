"""When a run has what it was asked for, and what may be claimed for its result."""

import math

import numpy as np

from solver.problems.problem import AnyProblem, Problem
from solver.search.result import Claim, Ending

# Files print their optima to about ten digits.
_STATED_PRECISION = 1e-9


def shortfall(problem: AnyProblem, value: float, stated: float) -> int:
    """1 if a value is worse than a stated one, -1 if it is better, and 0 if they are equal.

    Whole numbers are compared exactly, and others to nine digits.
    """
    is_whole = math.isfinite(value) and value == round(value) and stated == round(stated)
    gap = problem.sign * (round(stated) - round(value) if is_whole else stated - value)
    slack = 0.0 if is_whole else _slack(problem, stated)
    return int(gap > slack) - int(gap < -slack)


def _slack(problem: AnyProblem, stated: float) -> float:
    # Near zero, terms that cancel leave a remainder of their own rounding.
    return max(_STATED_PRECISION * abs(stated), min(problem.scale.rounding, _STATED_PRECISION))


def claim_for(problem: AnyProblem, value: float, is_proved: bool) -> Claim:
    behind = None if problem.optimum is None else shortfall(problem, value, problem.optimum)
    if behind == -1:
        return "beats"
    if is_proved:
        return "refutes" if behind == 1 else "proved"
    return "matches" if behind == 0 else ""


class Goal:
    """Fitness is rounded, so it only says when to look; the solution's own value decides."""

    def __init__(self, problem: AnyProblem, target: float | None) -> None:
        self._problem, self._target = problem, target
        floor, ceiling, rounding = problem.scale[:3]
        wanted = ceiling - min(rounding, _slack(problem, ceiling))
        if target is not None:
            is_exact = not rounding and target == round(target)
            wanted = min(wanted, problem.sign * target - (not is_exact) * _slack(problem, target))
        # Where an optimiser may cut its step short.
        self.fitness = max(floor - rounding, wanted)
        self._worth_a_look = self.fitness - rounding
        self._refused: np.ndarray | None = None

    def ending(self, solution: np.ndarray, fitness: float) -> Ending | None:
        problem = self._problem
        if fitness < self._worth_a_look:
            return None
        if problem.counts_calls:
            return "target"
        if self._refused is not None and np.array_equal(solution, self._refused):
            return None
        if not problem.violations(solution):
            is_at_ceiling = fitness >= problem.scale.ceiling - problem.scale.rounding
            if is_at_ceiling and _has_every_term_at_its_best(problem.known_terms, solution):
                return "proved"
            target = self._target
            if target is not None and shortfall(problem, problem.evaluate(solution), target) <= 0:
                return "target"
        self._refused = solution.copy()
        return None


def _has_every_term_at_its_best(problem: Problem, solution: np.ndarray) -> bool:
    clauses, sign = problem.clauses, problem.sign
    gains = np.where(clauses.broken(solution), -sign, sign) * np.sign(clauses.weights)
    # Whole values past 2^53 may differ though their floats do not.
    if (gains[~clauses.hard] > 0).any() or problem.tables.remainders is not None:
        return False
    return all(
        np.array_equal(
            sign * block.look_up(solution),
            np.maximum.reduceat(sign * block.values, block.value_starts[:-1]),
        )
        for block in problem.tables.blocks()
    )
