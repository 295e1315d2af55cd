import pytest

from solver import InputError, Problem, Tables, solve
from solver.portfolio import specialists
from solver.problems.constraints import Constraints


def test_too_many_terms_under_constraints_are_refused(monkeypatch):
    problem = Problem(
        size=3,
        tables=Tables.of([([0, 1], [0, 1, 1, 5]), ([1, 2], [0, 2, 1, 4])]),
        constraints=Constraints.of([({0: 1, 1: 2, 2: 1}, None, 2)]),
    )
    assert solve(problem).best == 3
    monkeypatch.setattr(specialists, "MOST_TABLES", 1)
    with pytest.raises(InputError, match="limit for a model with constraints"):
        solve(problem)
