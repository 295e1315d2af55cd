"""Every algorithm against brute force, with weights across 18 orders of magnitude."""

import pytest
from hypothesis import assume, given, settings

from solver.problems.problem import BlackBox
from solver.runtime.errors import InputError
from solver.search.algorithms import ALGORITHMS
from solver.search.run import solve
from solver.search.settings import Settings
from tests.constrained.cases import optimum, problems, value


@pytest.mark.parametrize("name", ALGORITHMS)
@settings(max_examples=30)
@given(problem=problems())
def test_no_algorithm_claims_more_than_is_true(name, problem):
    algorithm, best, given_problem = ALGORITHMS[name], optimum(problem), problem
    if "terms" not in algorithm.takes:
        assume(not (problem.clauses.hard.any() or len(problem.constraints)))
        given_problem = BlackBox(size=problem.size, sense=problem.sense, function=problem.evaluate)
    must_prove = name in ("hybrid", "exact")
    chosen = Settings(algorithm=name, generations=2000 if must_prove else 6, time_limit=None)
    if algorithm.refusal(given_problem) or (algorithm.is_exact and best is None):
        with pytest.raises(InputError, match=r"cannot take|no solution satisfies"):
            solve(given_problem, chosen)
        return
    result = solve(given_problem, chosen)
    found = value(problem, result.solution)
    assert (result.best is None) == (found is None)
    assert result.best in (found, found and float(found))
    assert result.ending in ("proved", "infeasible") or not must_prove
    assert best is None or result.ending != "infeasible"
    assert found == best or not result.proved
